#!/bin/bash
# A Hermes script job that sends the fleet's news to your chat. Copy it to ~/.hermes/scripts/, and run:
#   hermes cron create "0 7 * * *" --name fleet-audit --script fleet-audit.sh --no-agent --deliver telegram
# The gateway runs it, so it cannot tell you that this gateway has died.

# A gateway's PATH is not your shell's. It must hold both node and hermes-fleet-exporter.
PATH="$PATH:/usr/local/bin:/opt/homebrew/bin"
saved="$HOME/.hermes-audit-chat.json"

# Hermes drops stderr, and cuts what a failed script says to 180 characters. So errors go to stdout, and the exit is 0.
hermes-fleet-exporter report --quiet --format markdown --compare "$saved" --save "$saved" 2>&1 ||
  echo "The fleet audit could not run (exit $?)."
