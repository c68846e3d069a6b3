#!/usr/bin/env bash
# Groups bare headlines, with and without tolerance classes from an archive of whole articles.
#   background.sh ARCHIVE.jsonl HEADLINES.jsonl
set -euo pipefail

rtk segment "$1" | rtk tolerance --save classes.rtk >/dev/null
rtk detect "$2" | rtk evaluate --fields events,cost,bcubed_f1
rtk detect --background classes.rtk "$2" | rtk evaluate --fields events,cost,bcubed_f1
