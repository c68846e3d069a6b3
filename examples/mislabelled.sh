#!/usr/bin/env bash
# Lists the records whose neighbours contradict their label, and those that have no neighbours to ask.
#   mislabelled.sh RECORDS.jsonl [OPTIONS OF rtk regions]
set -euo pipefail

rtk regions "$@" --fields id,label,neighbours,isolated,probability,region,lower_of |
  awk '/"isolated":true/ { print "unsupported", $0; next } /"region":"negative"/ { print "suspect", $0 }'
