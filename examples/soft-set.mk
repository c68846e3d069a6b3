# The soft set paper's experiment, on any corpus: a Markdown table of macro-F1.
#   make -j -f soft-set.mk TRAIN=train.jsonl TEST=test.jsonl
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
TRAIN ?= $(HERE)train.jsonl
TEST ?= $(HERE)test.jsonl
OUT ?= out
SELECTORS ?= chi2-star chi2 nmifs ig df
FEATURES ?= 400 800 1200 1600 2000 2400 2800

SHELL := bash
.SHELLFLAGS := -eo pipefail -c
.SECONDARY:
WHOLE = >$@.part && mv $@.part $@ || { rm -f $@.part; exit 1; }

$(OUT)/table.md: $(foreach s,$(SELECTORS),$(foreach n,$(FEATURES),$(OUT)/$(s).$(n).row))
	{ echo '| Selector | Features | Soft set | As published | kNN | Linear |'; \
	  echo '| --- | --- | --- | --- | --- | --- |'; cat $^; } $(WHOLE)
	@cat $@

# The stem is SELECTOR.FEATURES.
$(OUT)/%.row: $(OUT)/train.tokens $(OUT)/test.tokens
	rtk select-features --method $(basename $*) --top $(subst .,,$(suffix $*)) --save $@.rtk $< >$@.train
	rtk select-features --load $@.rtk $(OUT)/test.tokens >$@.test
	row='| $(subst ., | ,$*) |'; \
	for method in soft-set 'soft-set --paper' knn linear; do \
	  rtk classify --method $$method --save $@.rtk $@.train >/dev/null; \
	  score=$$(rtk classify --load $@.rtk $@.test | rtk evaluate --table --fields macro_f1); \
	  row+=$$(LC_ALL=C printf ' %.3f |' $${score##* }); \
	done; echo "$$row" $(WHOLE)
	rm $@.rtk $@.train $@.test

$(OUT)/train.tokens: $(TRAIN) | $(OUT)
	rtk segment --fields id,label,tokens,title_length,prepared $< $(WHOLE)

$(OUT)/test.tokens: $(TEST) | $(OUT)
	rtk segment --fields id,label,tokens,title_length,prepared $< $(WHOLE)

$(OUT):
	mkdir -p $@
