"""Texts to vectors of unit length, by a pretrained model."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rtk.core.arrays import DECIMALS
from rtk.errors import DataError, UsageError
from rtk.text.markup import strip_markup

_GPU_BATCH = 32
_LONGEST_TEXT = 200_000
"""Characters. No model reads so far, but its tokenizer would cut up all the rest."""


class Encoder:
    def __init__(self, name: str) -> None:
        """`name` is a folder, or a model of the Hugging Face Hub."""
        self._model = _load(name)

    def vectors(self, titles: Sequence[str], texts: Sequence[str]) -> list[list[float]]:
        """On a CPU each text is worked alone: the size of a batch changes the order of sums, and so the digits."""
        vectors = self._model.encode(
            list(map(_passage, titles, texts)),
            batch_size=1 if self._model.device.type == "cpu" else _GPU_BATCH,
            normalize_embeddings=True,
            show_progress_bar=False,
        )
        rounded: list[list[float]] = vectors.astype(float).round(DECIMALS).tolist()
        return rounded


def _passage(title: str, text: str) -> dict[str, str]:
    """Marked as text, or a model that also takes pictures would fetch one that the text names."""
    return {"text": f"{strip_markup(title)}\n{strip_markup(text)}".strip()[:_LONGEST_TEXT]}


def _load(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise UsageError("this needs sentence-transformers: install rtk with its `embed` extra") from None
    try:
        with _quietly():
            # Half precision, which many models are saved in, has too few digits and is slow without a GPU.
            return SentenceTransformer(name, trust_remote_code=False).float()
    except Exception as error:  # The libraries raise errors of many kinds, and have no base class for them.
        raise DataError(f"{name}: cannot load this model: {_cause(error)}") from None


def _cause(error: Exception) -> str:
    if "trust_remote_code" in str(error):
        return "it needs code of its own, which rtk does not run"
    return str(error).strip().partition("\n")[0] or type(error).__name__


@contextmanager
def _quietly() -> Iterator[None]:
    """The bars of a download stay: they show only on a terminal."""
    from transformers.utils.logging import set_tqdm_hook

    disabled = logging.root.manager.disable
    logging.disable(logging.ERROR)
    hook = set_tqdm_hook(lambda bar, args, settings: bar(*args, **settings | {"disable": True}))
    try:
        yield
    finally:
        set_tqdm_hook(hook)
        logging.disable(disabled)
