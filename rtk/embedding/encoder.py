"""Texts to vectors of unit length, by a pretrained model."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from logging.handlers import BufferingHandler
from pathlib import Path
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
        with _quietly() as log:
            # Half precision, which many models are saved in, has too few digits and is slow without a GPU.
            model = SentenceTransformer(name, trust_remote_code=False).float()
    except Exception as error:  # The libraries raise errors of many kinds, and have no base class for them.
        raise DataError(f"{name}: cannot load this model: {_cause(name, error)}") from None
    # transformers fills in missing weights at random, and only logs that. Those of the pooler are never used.
    lines = (line for record in log for line in record.getMessage().splitlines())
    if any("|" in line and "MISSING" in line and "pooler" not in line for line in lines):
        raise DataError(f"{name}: cannot load this model: some of its weights are missing")
    return model


def _cause(name: str, error: Exception) -> str:
    if "trust_remote_code" in str(error):
        return "it needs code of its own, which rtk does not run"
    said = str(error).strip().partition("\n")[0] or type(error).__name__
    if isinstance(error, OSError) and not Path(name).is_dir():
        return f"no folder has that name, and the Hugging Face Hub did not give it ({said})"
    return said


@contextmanager
def _quietly() -> Iterator[list[logging.LogRecord]]:
    """Gives what the libraries would have logged. The bars of a download stay: they show only on a terminal."""
    from transformers.utils.logging import set_tqdm_hook

    log = BufferingHandler(sys.maxsize)
    with ExitStack() as restoring:
        for logger in map(logging.getLogger, ("huggingface_hub", "sentence_transformers", "transformers")):
            restoring.callback(setattr, logger, "handlers", logger.handlers)
            logger.handlers = [log]
        hook = set_tqdm_hook(lambda bar, args, settings: bar(*args, **settings | {"disable": True}))
        restoring.callback(set_tqdm_hook, hook)
        yield log.buffer
