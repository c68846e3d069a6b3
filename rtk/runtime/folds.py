"""Dealing records into the folds of a cross-validation, so that none is predicted from a copy of itself."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rtk.classifiers.calibration import stratified_folds
from rtk.copies.finder import CopyFinder
from rtk.copies.sketches import sketch
from rtk.copies.tables import repeat_keys
from rtk.core.arrays import Array
from rtk.core.documents import Documents
from rtk.errors import DataError


class Deal(NamedTuple):
    folds: Array
    is_copy: Array
    """Marks each record that repeats an earlier one, label and all. It is neither learnt from nor scored."""


def deal(documents: Documents, count: int) -> Deal:
    """The first copies fall as they would without the others, and the others follow them."""
    firsts = _first_copies(documents)
    originals = np.unique(firsts)
    if len(originals) < count:
        kind = "records" if len(originals) == len(documents) else "distinct records"
        raise DataError(f"nothing to cross-validate: {len(originals)} {kind} cannot fill {count} folds")
    classes = documents.classes()[1]
    folds = stratified_folds(classes[originals], count, seed=1)[np.searchsorted(originals, firsts)]
    for fold in range(count):
        if classes.any() and not np.ptp(classes[folds != fold]):
            raise DataError(
                f"without fold {fold + 1} only one class is left: give two classes two distinct records each"
            )
    return Deal(folds, _first_equal(zip(firsts.tolist(), classes.tolist())) != np.arange(len(firsts)))


def _first_copies(documents: Documents) -> Array:
    if documents.values:
        return _first_equal(repeat_keys(np.array(documents.values, float), list(documents.ids)))
    titles, texts = documents.titles, documents.texts
    wordless = [row for row, (title, text) in enumerate(zip(titles, texts)) if not title and not text]
    if wordless and not len(documents.tokens) and not any(documents.stamps):
        # The user's own weights may have the same terms in every record.
        return _first_equal(documents.weights.row_keys(by_data=True).tolist())
    if wordless:
        texts = list(texts)
        terms = documents.tokens if len(documents.tokens) else documents.weights
        for row, words in zip(wordless, terms.take(np.array(wordless)).lists()):
            texts[row] = ",".join(words)
    return np.array(CopyFinder().add(sketch(titles, texts)), np.int64)


def _first_equal(keys: Iterable[object]) -> Array:
    firsts: dict[object, int] = {}
    return np.array([firsts.setdefault(key, row) for row, key in enumerate(keys)], np.int64)
