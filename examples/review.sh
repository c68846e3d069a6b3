#!/usr/bin/env bash
# Prints the predictions that can be accepted, and leaves the others in review.jsonl for a person.
#   review.sh MODEL.rtk DOCUMENTS.jsonl
set -euo pipefail

: >review.jsonl
rtk classify --load "$1" --alpha 0.9 --beta 0.3 --runners-up 2 --explain "$2" |
  awk '/"region":"positive"/ { print; next } { print >"review.jsonl" }'
