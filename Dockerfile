# Any Debian image with Node 20.19 or later, npm and a `node` user will do.
ARG BASE=node:24-bookworm-slim

FROM ${BASE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
# Only on Node 20 must SQLite be compiled.
RUN [ -d node_modules/better-sqlite3-13 ] || { apt-get update \
  && apt-get install -y --no-install-recommends g++ make python3 && npm rebuild better-sqlite3; }
COPY tsconfig.json ./
COPY scripts/bundle.js scripts/
COPY src src
RUN npm run build \
  && npm prune --omit=dev --ignore-scripts \
  && find node_modules/better-sqlite3/ -type f \( -name '*.[cho]' -o -name '*.a' \) -delete

FROM ${BASE}
WORKDIR /app
COPY package.json LICENSE deploy/health-check.mjs ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY src/web/assets src/web/assets
# Any user may keep a history here, since the container runs as the owner of the home. The file itself is private.
# A home is mounted at its own path, which may be below /root.
RUN install -d -m 1777 /state && chmod 711 /root
VOLUME /state
ENV XDG_STATE_HOME=/state HERMES_EXPORTER_HERMES_HOME=/hermes HERMES_EXPORTER_WEB_LISTEN_ADDRESS=:19742
USER node
EXPOSE 19742
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s CMD ["node", "/app/health-check.mjs"]
# No shell in between, so SIGTERM reaches the exporter, which stops its own children.
ENTRYPOINT ["node", "/app/dist/main.js"]
