from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from rtk.commands import shared
from rtk.commands.base import ParallelFilter, Replying
from rtk.commands.options import File, Option, Setting
from rtk.core.choices import Combine, Ranking
from rtk.errors import UsageError


class SelectFeatures(Replying, ParallelFilter):
    """Keep only the most telling terms, or columns of a table.

    Terms are ranked against the labels (chi2-star, chi2, nmifs, ig), by document frequency (df), or by a
    word-frequency dictionary. Ties fall in code point order. A reduct is a set of columns that tells the classes
    apart as well as all columns do, and from which none can be dropped.

    Reads: `tokens`, or for a reduct `values` and their `columns`; to learn, also `label`, except for df and dictionary.

    Adds: `tokens`, reduced to the chosen terms; or `values` and `columns`, reduced to the chosen columns.

    Streams: with --load or --method dictionary. Otherwise it reads its whole input first.
    """

    examples = """
    rtk segment examples/train.jsonl | rtk select-features --top 10 --list
    rtk segment examples/train.jsonl | rtk select-features --method nmifs --top 200 --save features.rtk >/dev/null
    rtk segment examples/test.jsonl | rtk select-features --load features.rtk | rtk weight
    rtk import examples/loans.csv | rtk select-features --method reduct --list
    """

    method: Annotated[
        Literal[Ranking, "dictionary", "reduct"] | None,
        Setting("How to choose. Default: chi2-star, or reduct for `values`."),
    ] = None
    top: Annotated[int | None, Setting("Terms to keep. Default: 2800, or a whole dictionary.", least=1)] = None
    combine: Annotated[
        Combine | None,
        Setting("For χ²: a term's best class, its mean, or an equal share for each class. Default: max."),
    ] = None
    synonyms: Annotated[File, Option("A group of words a line; each counts as the first.")] = None
    dictionary: Annotated[File, Option("The words for --method dictionary. Default: jieba's.")] = None
    delta: Annotated[
        float | None,
        Setting("For a reduct: records this near count as alike. Default: 0, or chosen if there are numbers."),
    ] = None
    scale: shared.Scale = None
    listing: Annotated[
        bool,
        Option(
            "Write what was chosen instead, best first: `term`, `score` and `class`; or `attribute`, its `gain`, "
            "the `dependency` so far, and whether it is in the `core`.",
            flags=("--list",),
        ),
    ] = False
    save: shared.Save = None
    load: shared.Load = None
    shard: shared.Shard = False

    def run(self) -> Iterator[bytes]:
        from rtk.io import wordlists
        from rtk.runtime.model import Model
        from rtk.runtime.preparing import prepare
        from rtk.runtime.registry import stage_class
        from rtk.selection.base import Selection

        settings = self.settings()
        if self.synonyms:
            settings["synonyms"] = wordlists.read_synonyms(Path(self.synonyms))
        if self.dictionary:
            entries = wordlists.read_dictionary(Path(self.dictionary))
            settings["dictionary"] = {entry.word: entry.frequency or 1 for entry in entries}
            settings.setdefault("method", "dictionary")
        storage = self.storage()
        with storage.opened(Selection, settings) as model:
            if not model:
                method = settings.get("method") or self._default_method()
                if self.combine and not method.startswith("chi2"):
                    raise UsageError(f"--combine does not go with --method {method}")
                kind = stage_class(method if method in ("dictionary", "reduct") else "select-features", Selection)
                if self.shard and method == "reduct":
                    raise UsageError("--shard does not go with --method reduct, whose models do not merge")
                model = Model.of(kind.configured(settings | {"method": method}), whole=True)
                model.stage.shard = self.shard
            yield from prepare(self.source, storage, model, self.listing)
        if self.delta is None and not self.load and (radius := getattr(model.stage, "radius", 0)):
            self.source.notify(f"chose the radius --delta {radius}")

    def _default_method(self) -> str:
        first = self.source.first("tokens", "values")
        return "reduct" if "values" in first and "tokens" not in first else "chi2-star"
