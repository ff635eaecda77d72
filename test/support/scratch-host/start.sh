#!/usr/bin/env bash
# Opens a root shell on a throwaway copy of this machine, with the package installed. Run it in new mount, network and
# PID namespaces: every write then goes to memory, and only the copy's own loopback can be reached.
# Usage: start.sh EMPTY_FOLDER NODE
set -euo pipefail
scratch=$1 node=$2 root=$1/root
package=$root/usr/local/lib/node_modules/hermes-fleet-exporter

mount -t tmpfs none "$scratch"
mkdir "$scratch"/{changes,work,root}
mount -t overlay overlay -o "lowerdir=/,upperdir=$scratch/changes,workdir=$scratch/work" "$root"
mount -t proc proc "$root/proc"
mount --bind /dev "$root/dev"
ip link set lo up

mount -t tmpfs -o mode=755 none "$root/usr/local"
mkdir -p "$root/usr/local/bin" "$package"/{dist,node_modules}
cp -r --parents package.json alerts deploy src/web/assets "$package"
for folder in dist node_modules; do mount --bind -o ro "$folder" "$package/$folder"; done
cp "$(dirname "$0")"/bin/* "$root/usr/local/bin/"
touch "$root/usr/local/bin/node"
mount --bind -o ro "$node" "$root/usr/local/bin/node"
ln -s ../lib/node_modules/hermes-fleet-exporter/dist/main.js "$root/usr/local/bin/hermes-fleet-exporter"

exec chroot "$root" env -i HOME=/root PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin bash
