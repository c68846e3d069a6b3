#!/usr/bin/env bash
# Learns a soft set classifier on shards with GNU parallel, merging each stage's models, and predicts in shards.
#   parallel.sh TRAIN.jsonl TEST.jsonl [SHARDS]
set -euo pipefail
test=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

split --elide-empty-files --number "r/${3:-2}" "$1" "$work/shard."
each() { parallel --halt now,fail=1 --keep-order "$@"; }
each 'rtk segment --jobs 1 {} >{}.in' ::: "$work"/shard.??

# Each stage is learnt on the output of the merged stages before it. With --shard, one class in a shard is enough.
learn() {
  local name=$1
  shift
  each "rtk $* --save {}.rtk {}.in >/dev/null" ::: "$work"/shard.??
  rtk merge "$work"/shard.??.rtk --save "$name.rtk"
  each "rtk $1 --jobs 1 --load $name.rtk {}.in >{}.out && mv {}.out {}.in" ::: "$work"/shard.??
}
learn features select-features --top 2800 --shard
learn idf weight
learn model classify --method soft-set --shard

each --pipe --block 4M 'rtk segment --jobs 1 | rtk select-features --load features.rtk |
  rtk weight --load idf.rtk | rtk classify --load model.rtk' <"$test"
