from collections.abc import Iterator
from typing import Annotated

from rtk.commands.base import Replying
from rtk.commands.options import File, Option
from rtk.errors import UsageError


class Embed(Replying):
    """Add what a pretrained model makes of the text.

    Such a model knows words that a few labelled records never show, so `classify` learns more from them. It needs
    the `embed` extra, and is slow without a GPU, so keep its output. A named model is downloaded once, from the
    Hugging Face Hub; code that comes with a model is never run. See `man rtk-embeddings`.

    Reads: `title` and `text`, less HTML markup, and only as far as the model reads: 512 tokens for BERT.

    Adds: `embedding_model`, the model's name, or a digest of its folder; `embedding`, a list of numbers of unit length.

    Streams: yes.
    """

    examples = """
    rtk embed --model google-bert/bert-base-chinese examples/train.jsonl >embedded.jsonl
    rtk classify --folds 5 embedded.jsonl | rtk evaluate --table
    """
    is_slow = True

    model: Annotated[
        File, Option("A model of the Hugging Face Hub, or a folder that holds one. Required.", "NAME|FOLDER")
    ] = None

    def run(self) -> Iterator[bytes]:
        from rtk.runtime.embedding import embedded

        if not self.model:
            raise UsageError("give --model, such as google-bert/bert-base-chinese")
        return embedded(self.source, str(self.model))
