"""Dealing records into the folds of a cross-validation, so that none is predicted from a copy of itself."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rtk.classifiers.calibration import stratified_folds
from rtk.copies.comparison import is_alike
from rtk.copies.finder import CopyFinder
from rtk.copies.sketches import Sketch, sketch
from rtk.copies.tables import repeat_keys, weight_keys
from rtk.core.arrays import Array
from rtk.core.attributes import Attributes
from rtk.core.documents import Documents
from rtk.errors import DataError
from rtk.io.readers import readers_for
from rtk.io.records import Reader, Record

LARGEST_FAMILY = 5
"""So many texts that are nearly alike are versions of one. More are a kind of text, which is there to be learnt."""


class Deal(NamedTuple):
    folds: Array
    is_copy: Array
    """Marks each record that repeats an earlier one, label and all. It is neither learnt from nor scored."""


def copy_readers(numeric: bool) -> dict[str, Reader]:
    """For the fields that help to tell copies. Where nothing else needs them, one of another type is passed over."""

    def if_readable(read: Reader) -> Reader:
        def lenient(record: Record) -> object:
            try:
                return read(record)
            except ValueError:
                return ""

        return lenient

    return {name: if_readable(read) for name, read in readers_for({"id" if numeric else "wording"}).items()}


def deal(documents: Documents, count: int, seed: int) -> Deal:
    """The first copies fall as they would without the others, and the others follow them."""
    firsts, sketches = _copies(documents)
    families = _families(sketches, firsts) if sketches else firsts
    originals = np.unique(firsts)
    if len(originals) < count:
        kind = "records" if len(originals) == len(documents) else "distinct records"
        raise DataError(f"nothing to cross-validate: {len(originals)} {kind} cannot fill {count} folds")
    classes = documents.classes()[1]
    folds = stratified_folds(classes[originals], count, seed)[np.searchsorted(originals, families)]
    for fold in range(count):
        if classes.any() and not np.ptp(classes[folds != fold]):
            raise DataError(
                f"without fold {fold + 1} only one class is left: give two classes two distinct records each"
            )
    first_with_its_label = _first_equal(zip(firsts.tolist(), classes.tolist()))
    return Deal(folds, is_copy=first_with_its_label != np.arange(len(documents)))


def without_copies(unlabelled: Documents, labelled: Documents) -> Documents:
    """A record that is held out must be as new to a model as any other, so its copies do not teach either."""
    if not len(unlabelled):
        return unlabelled
    firsts, _ = _copies(Documents.join([replace(labelled, answers={}), unlabelled]))
    return unlabelled.take(np.flatnonzero(firsts[len(labelled) :] >= len(labelled)))


def _copies(documents: Documents) -> tuple[Array, list[Sketch]]:
    """For each record its first copy; and the sketches, if they are texts."""
    if documents.values:
        attributes, table = Attributes.of(documents)
        return _first_equal(repeat_keys(table, list(documents.ids), attributes.nominal)), []
    unread = [""] * len(documents)
    titles, texts = documents.titles or unread, list(documents.texts or unread)
    if wordless := [row for row, (title, text) in enumerate(zip(titles, texts)) if not title and not text]:
        if not len(documents.tokens) and not any(documents.stamps):
            return _first_equal(weight_keys(documents.weights)), []
        terms = documents.tokens if len(documents.tokens) else documents.weights
        for row, words in zip(wordless, terms.take(np.array(wordless)).lists()):
            texts[row] = ",".join(words)
    sketches = sketch(titles, texts)
    return np.array(CopyFinder().add(sketches), np.int64), sketches


def _families(sketches: list[Sketch], firsts: Array) -> Array:
    """For each record, the first of those that must share its fold.

    A text with a word changed may be no copy, and yet gives away the label of the other.
    """
    originals, places = np.unique(firsts, return_inverse=True)
    heads = np.array(CopyFinder(is_alike).add(sketches[row] for row in originals.tolist()), np.int64)
    is_family = np.bincount(heads)[heads] <= LARGEST_FAMILY
    families: Array = np.where(is_family, originals[heads], originals)[places]
    return families


def _first_equal(keys: Iterable[object]) -> Array:
    firsts: dict[object, int] = {}
    return np.array([firsts.setdefault(key, row) for row, key in enumerate(keys)], np.int64)
