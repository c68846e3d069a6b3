"""Learning a scorer from labelled streams.

The scorer must judge the imperfect events that it makes itself, not the true ones. So it runs over the streams,
learns from the candidates that it met, and runs again.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from rtk.core.arrays import Array
from rtk.core.documents import Documents, Label
from rtk.errors import DataError
from rtk.events import fitting, retrospect
from rtk.events.detector import Detector
from rtk.events.fitting import Examples, Schedule
from rtk.events.placing import Placements
from rtk.events.scorer import Network, Scorer

ROUNDS = 3
SHATTERING, SHATTERED_WEIGHT = 1.0, 0.3
"""A run with this much caution leaves events in fragments. They look like a template that many events share, and
a scorer that has never met them goes on to make more."""
FULL_STREAM = 1000
"""Streams count alike, except that one with fewer labels than this counts less."""
LEAST_OF_A_KIND = 5
TEMPERING = 0.8
"""A scorer is surer on the streams that it learnt from than it should be on others."""


class Stream(NamedTuple):
    live: Documents
    """Weighted record by record."""
    whole: Documents
    """Weighted with all in view, and in the fixed order of retrospect."""

    @property
    def labelled(self) -> int:
        return sum(label is not None for label in self.live.labels)

    @property
    def weight(self) -> float:
        return min(self.labelled / FULL_STREAM, 1)


class Trial(NamedTuple):
    """One run over one stream."""

    examples: Examples
    answers: Array
    right: Array
    """1 or 0 for each answer; NaN without a label."""


class Run(NamedTuple):
    """A way to try a network on a stream, and how much the examples from it count."""

    trial: Callable[[Network, Stream], Trial]
    weight: float = 1.0
    must_teach: bool = False
    """Whether it is an error if its first examples are too few."""


Track = Callable[[range], Iterable[int]]


def tune(streams: Sequence[Stream], start: Scorer | None, track: Track = iter) -> Scorer:
    """From nothing, or by adapting `start`."""
    afresh, joining = start is None, start.joining if start else Network.by_cosine()
    runs = [Run(_run_live, must_teach=True), Run(_run_shattered, SHATTERED_WEIGHT)]
    joining = _learnt(streams, runs, joining, afresh, track)
    merging = start.merging if start else joining
    merging = _learnt(streams, [Run(partial(_run_in_retrospect, joining))], merging, afresh, track)
    return Scorer(joining=joining, merging=merging)


def _learnt(streams: Sequence[Stream], runs: list[Run], start: Network, afresh: bool, track: Track) -> Network:
    """Its confidence is fitted to the first of the runs."""
    network = start
    met: list[Examples] = []
    for turn in track(range(ROUNDS)):
        if turn == 1:  # What a network met before these lessons is too unlike what it meets after them.
            met = []
        for stream, run in product(streams, runs):
            met.append(_weighted(run.trial(network, stream).examples, stream.weight * run.weight))
        if turn == 0 and runs[0].must_teach:
            _require_both_kinds(np.concatenate([part.shares for part in met[:: len(runs)]]))
        examples = Examples(*map(np.concatenate, zip(*met)))
        if len(examples.shares):
            network = fitting.fit(examples, None if afresh else start, _schedule(streams, afresh, turn), seed=turn)
    return _calibrated(network, [runs[0].trial(network, stream) for stream in streams], streams)


def _schedule(streams: Sequence[Stream], afresh: bool, turn: int) -> Schedule:
    if afresh:
        return fitting.FINAL if turn == ROUNDS - 1 else fitting.ROUGH
    return fitting.adapting(sum(stream.labelled for stream in streams))


def _require_both_kinds(shares: Array) -> None:
    alike = int((shares > 0.5).sum())
    if min(alike, len(shares) - alike) < LEAST_OF_A_KIND:
        raise DataError(
            f"too little to learn from: labelled stories met their own event {alike} times and another one "
            f"{len(shares) - alike} times, and {LEAST_OF_A_KIND} of each are needed"
        )


def _weighted(examples: Examples, total: float) -> Examples:
    return examples._replace(weights=examples.weights * total / max(examples.weights.sum(), 1))


def _place(joining: Network, documents: Documents, caution: float) -> Trial:
    labels, detector = documents.labels, Detector()
    placed = detector.place(documents, detector.policy(joining, learn=True, caution=caution), with_evidence=True)
    return Trial(_examples(placed, np.arange(len(labels)), labels), placed.answers, _right(placed.answers, labels))


def _run_live(joining: Network, stream: Stream) -> Trial:
    return _place(joining, stream.live, caution=0.0)


def _run_shattered(joining: Network, stream: Stream) -> Trial:
    return _place(joining, stream.whole, SHATTERING)


def _run_in_retrospect(joining: Network, merging: Network, stream: Stream) -> Trial:
    labels, detector = stream.whole.labels, Detector(scorer=Scorer(joining=joining, merging=merging))
    passes = retrospect.passes(detector, stream.whole, with_evidence=True)
    parts = [_examples(later.placements, later.items, labels) for later in passes[1:]]
    answers = retrospect.outcome(passes)
    return Trial(Examples(*map(np.concatenate, zip(*parts))), answers, _right(answers, labels))


def _examples(placed: Placements, items: Array, labels: list[Label | None]) -> Examples:
    """The target is the chance that a labelled story of the one and a labelled story of the other share a label."""
    by_item: dict[int, Counter[Label]] = defaultdict(Counter)
    for item, label in zip(items.tolist(), labels):
        if item >= 0 and label is not None:
            by_item[item][label] += 1
    by_event: dict[int, Counter[Label]] = defaultdict(Counter)
    sizes: Counter[int] = Counter()
    found = []
    for item, ours in sorted(by_item.items()):
        size = ours.total()
        for rank, event in enumerate(placed.candidates[item].tolist()):
            if event and sizes[event]:
                shared = sum(count * by_event[event][label] for label, count in ours.items())
                found.append((item, rank, shared / size / sizes[event], min(size, sizes[event])))
        event = int(placed.answers["event"][item])
        by_event[event].update(ours)
        sizes[event] += size
    rows, ranks, shares, stakes = np.array(found).reshape(-1, 4).T
    return Examples(placed.evidence[rows.astype(int), ranks.astype(int)], shares.astype(np.float32), stakes**0.5)


def _right(answers: Array, labels: list[Label | None]) -> Array:
    return np.fromiter(verdicts(answers["event"].tolist(), answers["new"].tolist(), labels), float)


def verdicts(events: list[int], opens: list[bool], labels: list[Label | None]) -> Iterator[float]:
    """A new event is right for the first story of a label. A join is, if no label is commoner in the event so far."""
    by_event: dict[int, Counter[Label]] = defaultdict(Counter)
    known: set[Label] = set()
    for event, new, label in zip(events, opens, labels):
        members = by_event[event]
        if label is None or not event or not (new or members):
            yield np.nan
        else:
            yield label not in known if new else members[label] == max(members.values())
        if label is not None:
            members[label] += 1
            known.add(label)


def _calibrated(network: Network, trials: list[Trial], streams: Sequence[Stream]) -> Network:
    answers = np.concatenate([trial.answers for trial in trials])
    right = np.concatenate([trial.right for trial in trials])
    weights = np.concatenate([np.full(len(one.live), min(FULL_STREAM / len(one.live), 1)) for one in streams])
    lines = []
    for new, prior in zip((False, True), network.calibration / TEMPERING):
        rows = (answers["new"] == new) & ~np.isnan(right)
        lines.append(fitting.calibrated(answers["odds"][rows], right[rows], weights[rows], prior))
    return replace(network, calibration=TEMPERING * np.array(lines))
