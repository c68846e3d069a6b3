from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rtk.commands.base import Learner
from rtk.commands.options import File, Option
from rtk.errors import UsageError

if TYPE_CHECKING:
    from rtk.core.documents import Documents
    from rtk.core.stage import Stage
    from rtk.events.tracker import Tracker
    from rtk.runtime.model import Model


class Track(Learner):
    """Follow chosen stories through a feed.

    A topic is given by seeds: one or more stories, or a few keywords as the text. A story that has all the
    keywords always matches. A topic learns from its sure matches, and so follows the story as it develops, while
    its seeds keep it from drifting. No topic affects another. With --state, give --seeds again only to change them.

    Reads: what detect reads. A seed also has a `label`, or else an `id`, which names its topic.

    Adds: `topics`, the name and the confidence of each topic that the record is about, the surest first; {} for none.

    Streams: yes.
    """

    examples = """
    rtk track --seeds examples/watchlist.jsonl --matching --fields title,topics examples/news.jsonl
    rtk track --seeds examples/watchlist.jsonl --state topics.rtk --resume examples/news.jsonl
    """

    seeds: Annotated[File, Option("The records that define the topics. Required, unless a model holds them.")] = None
    matching: Annotated[bool, Option("Write only the records that are about some topic.")] = False
    threshold: Annotated[float | None, Option("The confidence needed to match. Default: 0.3.", most=1)] = None

    def run(self) -> Iterator[bytes]:
        from rtk.events.tracker import Tracker
        from rtk.runtime import recipes
        from rtk.runtime.detecting import load_scorer
        from rtk.runtime.one_pass import one_pass
        from rtk.runtime.planner import TEXT_FIELDS, Planner
        from rtk.runtime.tracking import load_topic_scorer

        if str(self.seeds) == "-" and Path("-") in (self.source.paths or [Path("-")]):
            raise UsageError("the seeds and the feed cannot both be standard input: give one of them as a file")
        storage = self.storage()
        with storage.opened(Tracker, {}) as saved:
            if not saved and not self.seeds:
                raise UsageError("give --seeds, with the stories or keywords to follow")
            planner = Planner(self.source.first(*TEXT_FIELDS))
            tracker = saved.stage if saved else Tracker()
            tracker.builtin, tracker.topic_scorer = load_scorer(), load_topic_scorer()
            if self.threshold is not None:
                tracker.least_confidence = self.threshold
            model = saved or recipes.for_detector(tracker, planner, None)
            if self.seeds:
                self._watch(tracker, model, Path(self.seeds))
            yield from one_pass(self.source, storage, model, planner, self._written)

    def _watch(self, tracker: "Tracker", model: "Model[Stage]", path: Path) -> None:
        from rtk.runtime.tracking import marks_of, read_seeds

        before = _seeds_of(tracker)
        seeds = read_seeds(self.source.other(path), marks_of(model))
        tracker.watch(seeds)
        model.is_edited = bool(before) and _seeds_of(tracker) != before
        named = set(seeds.labels)
        if self.state and (dropped := [name for name, _ in before if name not in named]):
            self.source.notify(f"no longer following {', '.join(dropped)}: {path} has no seeds for it")

    def _written(self, documents: "Documents") -> bytes:
        from rtk.io.records import amend

        records = amend(documents.records, documents.answers)
        return self.source.encode([record for record in records if record["topics"] or not self.matching])


def _seeds_of(tracker: "Tracker") -> list[tuple[str, bytes]]:
    return [(topic.name, topic.digest) for topic in tracker.topics]
