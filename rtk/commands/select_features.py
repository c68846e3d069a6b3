from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from rtk.commands import shared
from rtk.commands.base import ParallelFilter, Replying
from rtk.commands.options import File, Option, Setting
from rtk.core.choices import Combine, Ranking
from rtk.errors import UsageError


class SelectFeatures(Replying, ParallelFilter):
    """Keep only the most telling terms.

    Terms are ranked against the labels (chi2-star, chi2, nmifs, ig), by document frequency (df), or by a
    word-frequency dictionary. Ties fall in code point order.

    Reads: `tokens`; to learn, also `label`, except for df and dictionary.

    Adds: `tokens`, reduced to the chosen terms.

    Streams: with --load or --method dictionary. Otherwise it reads its whole input first.
    """

    examples = """
    rtk segment examples/train.jsonl | rtk select-features --top 10 --list
    rtk segment examples/train.jsonl | rtk select-features --method nmifs --top 200 --save features.rtk >/dev/null
    rtk segment examples/test.jsonl | rtk select-features --load features.rtk | rtk weight
    """

    method: Annotated[Literal[Ranking, "dictionary"] | None, Setting("How to rank terms. Default: chi2-star.")] = None
    top: Annotated[int | None, Setting("Terms to keep. Default: 2800, or a whole dictionary.", least=1)] = None
    combine: Annotated[
        Combine | None,
        Setting("For χ²: a term's best class, its mean, or an equal share for each class. Default: max."),
    ] = None
    synonyms: Annotated[File, Option("A group of words a line; each counts as the first.")] = None
    dictionary: Annotated[File, Option("The words for --method dictionary. Default: jieba's.")] = None
    listing: Annotated[
        bool, Option("Write the chosen terms instead, best first: `term`, `score` and `class`.", flags=("--list",))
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
                method = settings.get("method", "chi2-star")
                if self.combine and not method.startswith("chi2"):
                    raise UsageError(f"--combine does not go with --method {method}")
                kind = stage_class("dictionary" if method == "dictionary" else "select-features", Selection)
                model = Model.of(kind.configured(settings), whole=True)
                model.stage.shard = self.shard
            yield from prepare(self.source, storage, model, self.listing)
