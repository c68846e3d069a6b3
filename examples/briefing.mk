# A daily briefing from a folder of crawls: a spreadsheet and a page of what is new and growing.
#   make -f briefing.mk CRAWLS=crawls SINCE=24h TOP=20
# Name the crawls so that they sort by date, since events are found in the order of the files.
# To join two events, add a line such as {"op":"merge","events":[3,7]} to corrections.jsonl.
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
CRAWLS ?= $(HERE)crawls
CORRECTIONS ?= $(wildcard corrections.jsonl)
SINCE ?= 24h
TOP ?= 20
OUT ?= out

SHELL := bash
.SHELLFLAGS := -eo pipefail -c
# A target gets its name only once it is whole. rtk does that for the page and the spreadsheet itself.
WHOLE = >$@.part && mv $@.part $@ || { rm -f $@.part; exit 1; }

.PHONY: briefing always
briefing: $(OUT)/events.jsonl
	rtk report $< $(CORRECTIONS) --since '$(SINCE)' --sort growth --top $(TOP) --html $(OUT)/briefing.html \
		| rtk export --fields event,new,growth,recent,size,distinct,headline,terms,first_time,last_time \
			--output $(OUT)/briefing.xlsx

# A later crawl leaves the numbers of earlier events as they are, so corrections stay true.
$(OUT)/events.jsonl: $(OUT)/crawls.txt
	rtk import '$(CRAWLS)' | rtk dedup | rtk detect $(WHOLE)

# This list changes only when a crawl comes, changes or goes, whatever its name and its date.
$(OUT)/crawls.txt: always
	@mkdir -p $(OUT)
	@find -L '$(CRAWLS)' -type f -printf '%p %s %T@\n' | sort >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
