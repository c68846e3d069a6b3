"""The commands that prepare records: segment, select-features, tolerance and weight."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from rtk.core.documents import Documents
from rtk.core.extent import Extent
from rtk.core.stage import Stage
from rtk.errors import UsageError
from rtk.io import wordlists
from rtk.io.fields import STAMP
from rtk.io.records import amend, encoded
from rtk.runtime import stamps
from rtk.runtime.model import Model, agree, given, stage_class
from rtk.runtime.source import Source
from rtk.runtime.steps import Step, flow, readers_of
from rtk.runtime.storage import PathLike, Storage
from rtk.text.segmenter import EngineName, Segmenter

SelectionMethod = Literal["chi2-star", "chi2", "nmifs", "ig", "df", "dictionary"]

_STALE = {
    "segment": ("title_length", "upper", "lower", "weights"),
    "select-features": ("title_length", "upper", "lower", "weights"),
    "tolerance": ("lower", "weights"),
    "weight": (),
}


def segment(
    source: Source,
    *,
    engine: EngineName = "rjieba",
    pos: Sequence[str] = (),
    stopwords: Sequence[PathLike] = (),
    builtin_stopwords: bool = True,
    dictionary: Sequence[PathLike] = (),
) -> Iterator[bytes]:
    """Add `tokens`. `pos` lists prefixes of tags; `stopwords` and `dictionary` list files."""
    listed = {word for path in stopwords for word in wordlists.read_stopwords(Path(path))}
    stage = Segmenter(
        engine,
        sorted({tag.strip().lower() for tag in pos} - {""}),
        sorted(listed.union(Segmenter().stopwords if builtin_stopwords else ())),
        [entry for path in dictionary for entry in wordlists.read_dictionary(Path(path))],
    )
    tags = [*wordlists.TAGS, *(entry.tag or "" for entry in stage.dictionary)]
    if unknown := [wanted for wanted in stage.pos if not any(tag.startswith(wanted) for tag in tags)]:
        raise UsageError(f"--pos: no tag starts with {unknown[0]!r}; jieba's are {' '.join(wordlists.TAGS)}")
    storage = Storage.of(source, None, None, None, False)
    storage.protect(*stopwords, *dictionary)
    yield from _run(storage, "segment", {}, lambda: stage)


def select_features(
    source: Source,
    *,
    method: SelectionMethod | None = None,
    top: int | None = None,
    combine: Literal["max", "mean", "quota"] | None = None,
    synonyms: PathLike | None = None,
    dictionary: PathLike | None = None,
    listing: bool = False,
    save: PathLike | None = None,
    load: PathLike | None = None,
) -> Iterator[bytes]:
    """Reduce `tokens` to the chosen terms, or with `listing` give those terms."""
    options = given(method=method, top=top, combine=combine)
    if synonyms:
        options["synonyms"] = wordlists.read_synonyms(Path(synonyms))
    if dictionary:
        entries = wordlists.read_dictionary(Path(dictionary))
        options = {"method": "dictionary"} | options | {"dictionary": {e.word: e.frequency or 1 for e in entries}}

    def make() -> Stage:
        name = options.get("method", "chi2-star")
        kind = stage_class("dictionary" if name == "dictionary" else "selection")
        for option in options:
            if option not in kind.settings or (option == "combine" and not name.startswith("chi2")):
                raise UsageError(f"--{option} does not go with --method {name}")
        stage: Stage = kind(**options)
        return stage

    storage = Storage.of(source, save, load, None, False)
    storage.protect(synonyms, dictionary)
    yield from _run(storage, "select-features", options, make, (lambda stage: stage.chosen()) if listing else None)


def tolerance(
    source: Source,
    *,
    paper: bool = False,
    theta: int | None = None,
    window: str | int | None = None,
    lower: bool = False,
    listing: bool = False,
    save: PathLike | None = None,
    load: PathLike | None = None,
    state: PathLike | None = None,
    resume: bool = False,
) -> Iterator[bytes]:
    """Add `upper`, and `lower` if asked; or with `listing` give the tolerance classes."""
    options = given(paper=paper, theta=theta, window=None if window is None else str(window))

    def classes(stage: Any) -> Iterator[dict[str, Any]]:
        for term, ties in stage.classes():
            strengths = {} if stage.paper else {"strengths": [1.0, *ties.values()]}
            yield {"term": term, "class": [term, *ties]} | strengths

    def adjust(stage: Any) -> None:
        stage.lower = stage.lower or lower

    kind = stage_class("published-tolerance" if paper else "tolerance")
    storage = Storage.of(source, save, load, state, resume)
    yield from _run(storage, "tolerance", options, lambda: kind(**options), classes if listing else None, adjust)


def weight(
    source: Source,
    *,
    paper: bool = False,
    window: str | int | None = None,
    save: PathLike | None = None,
    load: PathLike | None = None,
    state: PathLike | None = None,
    resume: bool = False,
) -> Iterator[bytes]:
    """Add `weights`."""
    options = given(paper=paper, window=None if window is None else str(window))
    storage = Storage.of(source, save, load, state, resume)
    yield from _run(storage, "weight", options, lambda: stage_class("weight")(**options))


def _run(
    storage: Storage,
    command: str,
    options: dict[str, Any],
    make: Callable[[], Stage],
    lines: Callable[[Any], Any] | None = None,
    adjust: Callable[[Any], None] = lambda stage: None,
) -> Iterator[bytes]:
    """`lines` makes a listing of the stage, to write in place of the records."""
    source = storage.source
    if "window" in options:
        Extent.parse(options["window"])
        if storage.save or lines:
            raise UsageError("--window does not go with --save or --list, which learn from the whole input")
    if lines and storage.state:
        raise UsageError("to list what a state has learnt, give it to --load")
    with storage.opened(command) as saved:
        if saved:
            agree(saved.stage, options, storage.path)
        whole = bool(storage.save or lines) or command == "select-features"
        model = saved or Model([], [Step.learning(make(), whole)])
        step = model.steps[-1]
        adjust(step.stage)
        with storage.keeping(model):
            if not lines or step.mode != "apply":
                if storage.path and not saved:
                    model.stamp = stamps.surviving(stamps.stamp_of(source.first("tokens")), command)
                expected = model.stamp if storage.path else None
                other = "the model's training data" if saved else "the first record"
                readers = readers_of([step]) | {"stamps": stamps.stamp_reader(command, expected, other)}
                if lines:
                    step.learn(Documents.join(list(source.batches(readers))))
                else:
                    yield from flow(source, readers, [step], lambda documents: _written(source, step, documents))
            if lines:
                yield from source.encode_all(lines(step.stage))


def _written(source: Source, step: Step, documents: Documents) -> bytes:
    command = step.stage.command
    added: dict[str, Any]
    if command == "tolerance":
        added = {"upper": documents.upper.dicts(), **documents.answers}
    elif command == "weight":
        added = {"weights": map(encoded, documents.weights.dicts())}
    else:
        added = {"tokens": documents.tokens.lists()}
    own_label = documents.learnt_from or [False] * len(documents)
    records = amend(documents.records, added, _STALE[command])
    if "tokens" in added:
        for record, length in zip(records, documents.tokens.row_sums(documents.tokens.data).tolist()):
            if length:
                record["title_length"] = int(length)
    marks = [stamps.restamp(stamp, step.mark, own) for stamp, own in zip(documents.stamps, own_label)]
    return source.encode(amend(records, {STAMP: marks}))
