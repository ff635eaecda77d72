#!/usr/bin/env bash
# Installs the package outside the checkout from its tarball, and runs it from the git URL of the last commit. It does so
# on this Node, and on each whose folder NODES names. On Node 20 that compiles SQLite, which takes minutes. Run `npm ci` first.
set -euo pipefail
cd "$(dirname "$0")/../.."
checkout=$PWD
scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$scratch"' EXIT

# Usage: expect WHAT PATTERN COMMAND...
expect() {
  local output
  if output=$("${@:3}") && grep -qE "$2" <<< "$output"; then
    echo "ok: $1"
  else
    printf 'FAILED: %s. It printed:\n%s\n' "$1" "$(head -n 20 <<< "$output")" >&2
    exit 1
  fi
}

# Usage: check_install COMMAND PACKAGE_FOLDER
check_install() {
  local exporter=$1 package=$2 url=
  local messages='^hermes_fleet_messages\{profile="default"\} 58471$'

  expect 'it is a copy, and no link to the checkout' "^$(realpath "$scratch")/" realpath "$exporter"
  expect 'it knows its version' "$version" "$exporter" --version
  expect 'once samples the demo' "$messages" "$exporter" once --demo
  expect 'report gives findings' '"alert": ?"Hermes' "$exporter" report --demo --json
  expect 'explain has the runbooks' HermesWalPinned "$exporter" explain HermesWalPinned

  "$exporter" --demo --web.listen-address 127.0.0.1:0 > server.log 2>&1 &
  server=$!
  for _ in {1..120}; do
    url=$(grep -om1 'http://127.0.0.1:[0-9]*' server.log | head -n 1) && break
    sleep 1
  done
  expect 'it serves metrics' "$messages" curl --silent --fail "$url/metrics"
  expect 'it serves the status page' '<table' curl --silent --fail "$url/"
  kill "$server"
  wait "$server"
  server=

  for file in $shipped; do
    [ -f "$package/$file" ] || { echo "FAILED: the package lacks $file" >&2; exit 1; }
  done
  echo 'ok: it has the rules, dashboards, deployment files and docs'
}

version=$(node -p 'require("./package.json").version')
shipped=$(git ls-files alerts deploy docs ':(glob)dashboards/*.json' LICENSE README.md)
npm pack --silent --pack-destination "$scratch"
commit=$(git rev-parse HEAD)
own=$(dirname "$(dirname "$(realpath "$(command -v node)")")")
unset "${!npm_@}"
export XDG_STATE_HOME=$scratch/state XDG_CONFIG_HOME=$scratch/config
tested=

for prefix in "$own" ${NODES:-}; do
  export PATH=$prefix/bin:$PATH npm_config_nodedir=$prefix
  major=$(node -p 'parseInt(process.versions.node)')
  echo "Node $(node --version), npm $(npm --version):"
  mkdir "$scratch/$major"
  cd "$scratch/$major"
  # npx would otherwise run what it installed under the last Node.
  export npm_config_cache=$PWD/cache
  scripts=--ignore-scripts=$([ "$major" -ge 22 ] && echo true || echo false)
  # From Node 22 on, all of it must work with no compiler.
  if [ "$major" -ge 22 ]; then export CC=false CXX=false; else unset CC CXX; fi
  npm install --silent --global --prefix "$PWD/global" "$scripts" ../hermes-fleet-exporter-*.tgz
  check_install global/bin/hermes-fleet-exporter global/lib/node_modules/hermes-fleet-exporter
  expect 'npx runs a report from the git URL' '^URGENT: ' npx --yes --allow-git=root "git+file://$checkout#$commit" report --demo

  driver=$(cd "$checkout" && node --input-type=module -e "console.log((await import('./dist/sqlite/driver.js')).DRIVER)")
  [ "$driver" != "$tested" ] || continue
  tested=$driver
  git clone --quiet "$checkout" clone
  cp -r "$checkout/node_modules" "$checkout/dist" clone/
  cp -r "global/lib/node_modules/hermes-fleet-exporter/node_modules/$driver" clone/node_modules/
  (cd clone && npx vitest run integration/safety safety-rules identities soak standing-back)
  echo "ok: the safety tests pass on $driver"
done
