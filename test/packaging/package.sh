#!/usr/bin/env bash
# Installs the package outside the checkout, from its tarball and from the git URL of the last commit, and runs it.
# Each install compiles SQLite, which takes minutes, so this is no part of `npm test`.
set -euo pipefail
cd "$(dirname "$0")/../.."
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

check() {
  "$1/hermes-fleet-exporter" once --demo | grep -x 'hermes_fleet_messages{profile="default"} 58471'
  (cd "$2/hermes-fleet-exporter" && ls alerts/*.rules.yml dashboards/{fleet,profile}.json docs/runbooks.md LICENSE)
}

npm pack --silent --pack-destination "$scratch"
cd "$scratch"
npm install --global --prefix "$scratch/global" --allow-scripts=better-sqlite3 ./hermes-fleet-exporter-*.tgz
check global/bin global/lib/node_modules

mkdir project
echo '{ "private": true, "allowScripts": { "better-sqlite3": true } }' > project/package.json
(cd project && npm install "git+file://$checkout")
check project/node_modules/.bin project/node_modules
echo 'Both installs work.'
