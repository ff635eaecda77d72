#!/usr/bin/env bash
# Runs as root in the machine that systemd.sh boots, once at each of two boots. The user ada has a Hermes home.
set -uo pipefail
exec 2>&1
config=/home/ada/.config/hermes-fleet-exporter/config.yml unit=/home/ada/.config/systemd/user/hermes-fleet-exporter.service
url=ntfy+https://127.0.0.1:8443/topic

expect() {
  local what=$1
  shift
  "$@" && echo "ok: $what" && return
  echo "FAILED: $what"
  tail -n 20 /tmp/said /var/phone
  journalctl --no-pager -n 20 _UID=1000
  exit 1
}
within() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do ((SECONDS < deadline)) && sleep 2 || return 1; done
}
setup() { sudo -iu ada NODE_EXTRA_CA_CERTS=/etc/phone.crt hermes-fleet-exporter setup "$@" > /tmp/said 2>&1; }
said() { tr -s ' \n' ' ' < /tmp/said | grep -q "$1"; }
told() { grep -qs "$1" /var/phone; }
answers() { (: < /dev/tcp/127.0.0.1/19742) 2> /dev/null; }
service_pid() { pgrep --oldest --uid ada --full 'dist/main.js --config.file'; }
not() { ! "$@"; }

# A phone behind TLS with an authority of its own.
node -e "
  const fs = require('fs');
  require('https').createServer({ key: fs.readFileSync('/etc/phone.key'), cert: fs.readFileSync('/etc/phone.crt') }, (request, response) => {
    fs.appendFileSync('/var/phone', request.headers.title + '\n');
    request.resume().on('end', () => response.end());
  }).listen(8443, '127.0.0.1')" &

first() {
  setup
  expect 'under sudo -iu with no lingering, setup offers enable-linger' said 'enable-linger ada'
  loginctl enable-linger ada
  within 60 systemctl --quiet is-active user@1000.service

  sudo -u ada bash -c 'exec -a "hermes gateway run" sleep 9999' &
  within 30 pgrep --full '^hermes gateway run' > /dev/null
  local gateway
  gateway=$(pgrep --full '^hermes gateway run')
  echo "{\"gateway_state\": \"running\", \"pid\": $gateway, \"start_time\": $(awk '{ print $22 }' "/proc/$gateway/stat")}" |
    sudo -u ada tee /home/ada/.hermes/gateway_state.json > /dev/null

  expect 'setup succeeds' setup --notify.url "$url" --notify.command 'sudo -n tee -a /var/by-sudo'
  expect 'the service answers as soon as setup ends' answers
  expect 'the test message reaches the phone' told 'this is a test'

  local pid before
  pid=$(service_pid) before=$(cat "$config")
  expect 'setup with a taken port fails' not setup --web.listen-address 127.0.0.1:8443
  expect 'and leaves the monitor and its settings alone' test "$(service_pid) $(cat "$config")" = "$pid $before"

  kill -KILL "$gateway"
  expect 'a killed gateway is told, with the extra authority' within 300 told 'URGENT: default .* A gateway has died'
  expect 'and through a command that needs sudo' within 30 grep -q HermesGatewayDown /var/by-sudo

  echo 'basic_auth_users:' > /etc/web.yml
  expect 'setup fails where the new service does not start' not setup --no-notify.command --web.config.file /etc/web.yml
  expect 'and puts the old settings back' test "$(cat "$config")" = "$before"
  expect 'and the old service' within 120 answers
}

second() {
  expect 'the service is back after a reboot, with nobody logged in' within 240 answers
  expect '--no-notify.command removes that channel' setup --no-notify.command
  expect 'and keeps the other' test "$(grep -c ^notify "$config")" = 1
  expect 'nothing was told twice' test "$(grep -c 'A gateway has died' /var/phone)" = 1

  echo 'not: [yaml' >> "$config"
  XDG_RUNTIME_DIR=/run/user/0 DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/0/bus \
    su ada -c '/usr/local/bin/hermes-fleet-exporter setup --remove' > /tmp/said 2>&1
  expect 'under su, with a broken config, --remove removes the service' test ! -e "$unit"
  expect 'and stops it' not answers
}

boot=$(sed 's/.*check=//' /proc/cmdline)
"$boot"
echo "passed: the $boot boot"
