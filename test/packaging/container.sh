#!/usr/bin/env bash
# Builds the Dockerfile with buildah on a stand-in base, and runs the image. Needs root, buildah and debootstrap.
set -euo pipefail
cd "$(dirname "$0")/../.."
export STORAGE_DRIVER=vfs BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker
base=localhost/hermes-fleet-stand-in image=localhost/hermes-fleet-exporter owner=61001

expect() {
  [ "$2" = "$3" ] || { echo "FAILED: $1: expected '$3', got '$2'" >&2; exit 1; }
  echo "ok: $1"
}

buildah inspect --type image "$base" > /dev/null 2>&1 || bash test/packaging/stand-in-base.sh "$base"
buildah build --pull-never --build-arg "BASE=$base" --tag "$image" .

container=$(buildah from --pull-never "$image")
home=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; buildah rm "$container" > /dev/null; rm -rf "$home"' EXIT
setting() { buildah inspect --type image --format "{{range .Docker.Config.$1}}{{.}} {{end}}" "$image"; }
read -ra entrypoint <<< "$(setting Entrypoint)"
read -ra health_check <<< "$(setting Healthcheck.Test | cut -d ' ' -f 2-)"

expect 'it runs as a user other than root' "$(buildah run "$container" id -u)" 1000
expect 'it has no compiler or development dependency' \
  "$(buildah run "$container" sh -c 'command -v g++; ls node_modules | grep -xE "typescript|vitest|eslint"; echo none')" none
expect 'the demo runs' "$(buildah run "$container" "${entrypoint[@]}" once --demo | grep -c '^hermes_fleet_messages{')" 15

node --input-type=module -e "(await import('./dist/demo/home.js')).buildCensusHome(process.argv[1])" "$home"
chown -R "$owner:$owner" "$home"
address=$(node --input-type=module -e "
  const probe = (await import('node:net')).createServer().listen(0, '127.0.0.1', () => {
    console.log('127.0.0.1:' + probe.address().port);
    probe.close();
  })")
run=(buildah run --env "HERMES_EXPORTER_WEB_LISTEN_ADDRESS=$address" --user "$owner:$owner" --volume "$home:/hermes:ro" "$container")
is_healthy() { "${run[@]}" "${health_check[@]}" 2> /dev/null && echo yes || echo no; }

expect 'the health check fails with no server' "$(is_healthy)" no
"${run[@]}" "${entrypoint[@]}" &
runner=$!
metrics=$(curl --silent --fail --retry 30 --retry-connrefused --retry-delay 1 "http://$address/metrics")
# buildah puts helpers of its own between us and the entry point.
server=$runner
until [ "$(cat "/proc/$server/comm")" = node ]; do server=$(pgrep --oldest --parent "$server"); done

expect 'the health check passes' "$(is_healthy)" yes
expect 'it reads a read-only home as its owner' "$(grep '^hermes_fleet_messages{profile="default"}' <<< "$metrics")" \
  'hermes_fleet_messages{profile="default"} 58471'
expect 'no collector fails' "$(grep -c '^hermes_fleet_collector_error' <<< "$metrics" || true)" 0

children=$(pgrep --delimiter , --parent "$server")
kill -TERM "$server"
server=
wait "$runner" && status=0 || status=$?
expect 'SIGTERM ends it cleanly' "$status" 0
# The shell that watches over the children ends just after the server.
for _ in {1..50}; do ps --pid "$children" > /dev/null || break; sleep 0.1; done
expect 'no child is left' "$(ps --no-headers --pid "$children" || true)" ''
