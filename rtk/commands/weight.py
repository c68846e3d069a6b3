from collections.abc import Iterator

from rtk.commands import shared
from rtk.commands.base import Learner


class Weight(Learner):
    """Weigh terms by incremental TF-IDF.

    Document frequencies are updated record by record. By default, terms in the title and the lead weigh more.

    Reads: `tokens`, and `title_length` and `upper` where present; `time` for a --window of time.

    Adds: `weights`, from term to weight, of unit length.

    Streams: yes. --window holds back a window; --save, and --paper with no window, the whole input.
    """

    examples = """
    rtk segment examples/news.jsonl | rtk weight | rtk detect
    rtk segment examples/train.jsonl | rtk weight --save idf.rtk >/dev/null
    rtk segment examples/test.jsonl | rtk weight --load idf.rtk
    """

    paper: shared.Paper = False
    window: shared.Window = None

    def run(self) -> Iterator[bytes]:
        from rtk.runtime.model import Model
        from rtk.runtime.preparing import prepare
        from rtk.weighting.tfidf import Weighter

        storage, settings = self.storage(), self.settings()
        with storage.opened(Weighter, settings) as saved:
            model = saved or Model.of(Weighter(**settings), whole=bool(self.save))
            yield from prepare(self.source, storage, model)
