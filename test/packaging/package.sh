#!/usr/bin/env bash
# Installs the package outside the checkout, from its tarball and from the git URL of the last commit, and runs it.
# Each install may compile SQLite, which takes minutes, so this is no part of `npm test`. Run `npm ci` first.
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
cd "$scratch"

echo 'From the tarball:'
npm install --global --prefix "$scratch/global" --allow-scripts=better-sqlite3 ./hermes-fleet-exporter-*.tgz
check_install global/bin/hermes-fleet-exporter "$(npm root --global --prefix "$scratch/global")/hermes-fleet-exporter"

echo 'From the git URL:'
mkdir project
echo '{ "private": true, "allowScripts": { "better-sqlite3": true } }' > project/package.json
(cd project && npm install "git+file://$checkout#$(git -C "$checkout" rev-parse HEAD)")
check_install project/node_modules/.bin/hermes-fleet-exporter project/node_modules/hermes-fleet-exporter
echo 'Both installs work.'
