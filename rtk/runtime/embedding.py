"""Adding each record's embedding, and the name of the model that made it."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from rtk.embedding.encoder import Encoder
from rtk.errors import DataError
from rtk.io.readers import readers_for
from rtk.io.records import amend
from rtk.runtime.source import Source

_MODEL_FILES = (".json", ".txt", ".model", ".safetensors", ".bin")
"""Settings, vocabularies and weights."""


def embedded(source: Source, model: str) -> Iterator[bytes]:
    if model.startswith((".", "/", "~")) and not Path(model).is_dir():
        raise DataError(f"{model}: no such folder")
    encoder = Encoder(model)
    name = folder_name(Path(model)) if Path(model).is_dir() else model
    for documents in source.batches(readers_for({"text"})):
        vectors = encoder.vectors(documents.titles, documents.texts)
        yield source.encode(amend(documents.records, {"embedding_model": [name] * len(vectors), "embedding": vectors}))


def folder_name(folder: Path) -> str:
    """By its content: a model that was moved is the same one, and one that was trained further is not."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.is_file() and path.suffix in _MODEL_FILES and not is_hidden:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"folder:{digest.hexdigest()[:16]}"
