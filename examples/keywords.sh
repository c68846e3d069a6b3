#!/usr/bin/env bash
# Starts a classifier from one line of keywords a class, and scores it without and with an archive of unlabelled text.
# Any labels in the archive are ignored. The second model is left in keywords.rtk.
#   keywords.sh KEYWORDS.jsonl ARCHIVE.jsonl TEST.jsonl
set -euo pipefail

rtk classify --save keywords.rtk "$1" >/dev/null
rtk classify --load keywords.rtk "$3" | rtk evaluate --fields macro_f1
rtk classify --save keywords.rtk --unlabelled "$2" "$1" >/dev/null
rtk classify --load keywords.rtk "$3" | rtk evaluate --fields macro_f1
