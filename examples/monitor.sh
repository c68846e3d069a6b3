#!/usr/bin/env bash
# Follows a growing feed, logs every story once with its event, and prints the stories that open one.
# Start it again after any stop or crash. It reads FEED.1, FEED.2.gz, FEED-20240501 and FEED.old first, oldest first.
#   monitor.sh FEED.jsonl
feed=${1:?give the feed}
rotated() { ls -tr -- "$feed"[.-][0-9]* "$feed".old 2>/dev/null | while read -r old; do zcat -f -- "$old"; echo; done; }

exec < <(rotated; exec tail -n +1 -F --pid $$ -- "$feed")
{ : >>events.jsonl; tail -n 0 -F --pid $! events.jsonl 2>/dev/null | grep --line-buffered '"new":true'; } </dev/null &
exec rtk detect --state feed.rtk --resume --output events.jsonl --horizon 30d --rejects bad.jsonl
