#!/usr/bin/env bash
# Boots Debian with a real systemd in an emulated machine that has no network, where systemd-guest.sh tries `setup`.
# Needs root, debootstrap, qemu-system-x86 and e2fsprogs. The base system is kept in HERMES_SYSTEMD_BASE, if that is set.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
base=${HERMES_SYSTEMD_BASE:-$work/base} root=$work/root

if [ ! -e "$base/vmlinuz" ]; then
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p)
  debootstrap --variant=minbase bookworm "$base" "$mirror" > /dev/null
  cp -r /etc/apt/apt.conf.d "$base/etc/apt/"
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$base/usr/sbin/policy-rc.d"
  DEBIAN_FRONTEND=noninteractive chroot "$base" sh -ec 'apt-get update -qq; apt-get install -y -qq --no-install-recommends \
    systemd systemd-sysv udev dbus dbus-user-session libpam-systemd sudo procps kmod openssl linux-image-cloud-amd64' > /dev/null 2>&1
fi
cp -a "$base" "$root"

package=$root/usr/local/lib/hermes-fleet-exporter
install -D "$(node -p process.execPath)" "$root/usr/local/bin/node"
mkdir -p "$package"
cp -r --parents package.json dist src/web/assets "$package"
npm ls --omit=dev --all --parseable | sed -n "s|^$PWD/||p" | xargs cp -r --parents -t "$package"
ln -s ../lib/hermes-fleet-exporter/dist/main.js "$root/usr/local/bin/hermes-fleet-exporter"

echo "127.0.0.1 localhost $(cat "$root/etc/hostname")" > "$root/etc/hosts"
chroot "$root" useradd --create-home --shell /bin/bash ada
echo 'ada ALL=(root) NOPASSWD: /usr/bin/tee' > "$root/etc/sudoers.d/ada"
mkdir "$root/home/ada/.hermes"
node --input-type=module -e "(await import('./dist/demo/store.js')).buildStore(process.argv[1], { messages: 100 })" "$root/home/ada/.hermes/state.db"
chroot "$root" chown -R ada: /home/ada
chroot "$root" openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=phone \
  -addext subjectAltName=IP:127.0.0.1 -keyout /etc/phone.key -out /etc/phone.crt 2> /dev/null

install test/packaging/systemd-guest.sh "$root/usr/local/bin/check"
cat > "$root/etc/systemd/system/check.service" << 'END'
[Unit]
After=systemd-logind.service systemd-user-sessions.service
[Service]
ExecStart=/usr/local/bin/check
ExecStopPost=systemctl --no-block reboot
StandardOutput=file:/dev/ttyS1
[Install]
WantedBy=multi-user.target
END
chroot "$root" systemctl --quiet enable check.service
mke2fs -q -t ext4 -d "$root" "$work/disk" 2G

for boot in first second; do
  timeout 1500 qemu-system-x86_64 -nic none -accel tcg -cpu Nehalem -smp 1 -m 3072 -display none -no-reboot \
    -drive "file=$work/disk,format=raw,if=virtio" -kernel "$base/vmlinuz" -initrd "$base/initrd.img" \
    -append "root=/dev/vda rw console=ttyS0 quiet mitigations=off norandmaps check=$boot" \
    -serial null -serial stdio < /dev/null | tee "$work/said"
  grep -q "^passed: the $boot boot" "$work/said" || { echo "FAILED: the $boot boot" >&2; exit 1; }
done
