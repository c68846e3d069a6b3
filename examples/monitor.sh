#!/usr/bin/env bash
# Follows a growing feed, keeps every story with its event, and prints the stories that open one.
# Start it again after any stop or crash: it goes on from its last checkpoint.
#   monitor.sh FEED.jsonl
set -euo pipefail
feed=$1

# A crash can leave half a line at the end of the log.
if [ -s events.jsonl ] && [ -n "$(tail -c 1 events.jsonl)" ]; then sed -i '$d' events.jsonl; fi
touch events.jsonl
tail -n 0 -f --pid $$ events.jsonl | grep --line-buffered '"new":true' &

# rtk writes to the log itself: a story that the state has seen is then never only in a pipe.
exec rtk detect --state feed.rtk --resume --horizon 30d --rejects bad.jsonl \
  >>events.jsonl < <(tail -n +1 -F --pid $$ "$feed")
