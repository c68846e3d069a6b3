# Trains two classifiers, compares them, and fails unless the default one is good enough.
#   make -j -f train.mk TRAIN=train.jsonl TEST=test.jsonl
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
TRAIN ?= $(HERE)train.jsonl
TEST ?= $(HERE)test.jsonl
OUT ?= out
REQUIRE ?= macro_f1>=0.8

SHELL := bash
.SHELLFLAGS := -eo pipefail -c
.SECONDARY:
# A target gets its name only once it is whole. rtk does that for its models itself.
WHOLE = >$@.part && mv $@.part $@ || { rm -f $@.part; exit 1; }

$(OUT)/scores.txt: $(OUT)/linear.jsonl $(OUT)/knn.jsonl
	rtk evaluate $< --against $(OUT)/knn.jsonl --per-class --table --require '$(REQUIRE)' $(WHOLE)

$(OUT)/%.jsonl: $(OUT)/%.rtk $(TEST)
	rtk classify --load $< $(TEST) $(WHOLE)

$(OUT)/%.rtk: $(TRAIN) | $(OUT)
	rtk classify --method $* --save $@ $< >/dev/null

$(OUT):
	mkdir -p $@
