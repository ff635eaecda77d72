#!/usr/bin/env bash
# Makes an image like Node's official one with no image registry: a minimal Debian, and this machine's Node, npm,
# package settings and CA bundle. Usage: stand-in-base.sh IMAGE
set -euo pipefail

root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p)
debootstrap --variant=minbase bookworm "$root" "$mirror" > /dev/null

node_prefix=$(dirname "$(dirname "$(node -p process.execPath)")")
install -D "$node_prefix/bin/node" "$root/usr/local/bin/node"
mkdir -p "$root/usr/local/include" "$root/usr/local/lib/node_modules"
cp -rL "$node_prefix/include/node" "$root/usr/local/include/"
cp -rL "$(npm root --global)/npm" "$root/usr/local/lib/node_modules/"
ln -s ../lib/node_modules/npm/bin/npm-cli.js "$root/usr/local/bin/npm"

bundle=/etc/ssl/certs/ca-certificates.crt
install -D -m 644 "$bundle" "$root$bundle"
cp -r /etc/apt/apt.conf.d "$root/etc/apt/"
useradd --prefix "$root" --uid 1000 node

container=$(buildah from scratch)
buildah add --quiet "$container" "$root" /
buildah config --env PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin --env "NODE_EXTRA_CA_CERTS=$bundle" \
  --env npm_config_nodedir=/usr/local --env "npm_config_registry=$(npm config get registry)" "$container"
buildah commit --quiet --rm "$container" "$1"
