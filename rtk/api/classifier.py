"""`rtk classify` as an estimator, by the conventions of scikit-learn and without depending on it."""

import inspect
import reprlib
from collections.abc import Sized
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from rtk.api import samples
from rtk.api.learnt import Learnt
from rtk.api.plain import as_json, refuse_codes_as_text, refuse_unnamed_text
from rtk.api.running import parameter_for
from rtk.commands import shared
from rtk.commands.base import Trainer
from rtk.commands.classify import Classify
from rtk.commands.options import PathLike
from rtk.core.arrays import DECIMALS, Array
from rtk.errors import DataError, UsageError
from rtk.io.fields import to_label
from rtk.runtime.guard import guard

_FOR_ANSWERS = {"runners_up", "explain", "alpha", "beta", "costs"}
_FOR_RUNS = {"folds", "seed", "shard", *(declared.name for declared in Trainer.options())}
_LEARNING = {one.name: one for one in Classify.options() if one.name not in _FOR_ANSWERS | _FOR_RUNS}
_LEAST_PROBABILITY = 10.0**-DECIMALS / 4
"""For one that was rounded to 0, which would claim a certainty that the model does not have."""


class Classifier:
    """Learns classes from texts, records, a DataFrame or an array. Its keywords are the learning options of `classify`.

    model = Classifier(method="knn").fit(texts, labels)
    model.predict(["央行宣布降息"])
    """

    classes_: Array
    """The labels in order, once it has learnt. They are the columns of `predict_proba`."""
    _is_indicator = False

    def __init__(self, **options: Any) -> None:
        defaults = {name: declared.default for name, declared in _LEARNING.items()}
        self.set_params(**(defaults | options))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _LEARNING}

    def set_params(self, **options: Any) -> Self:
        if unknown := options.keys() - _LEARNING.keys():
            raise UsageError(f"no option {min(unknown)}; there are {', '.join(_LEARNING)}")
        vars(self).update(options)
        return self

    def fit(self, X: Any, y: Any = None, unlabelled: Any = None) -> Self:
        """Without `y`, the labels are the `label` of each record. `unlabelled` is more samples, or a file of them."""
        refuse_unnamed_text(X)
        refuse_codes_as_text(X)
        records = samples.records_of(X)
        labels = samples.labels_of([record.get("label") for record in records] if y is None else y)
        _require_a_label_each(records, labels)
        if y is not None:
            records = [{**record, "label": label} for record, label in zip(records, labels)]
        options = self.get_params()
        if unlabelled is not None:
            options["unlabelled"] = unlabelled
        if not isinstance(options.get("unlabelled"), PathLike | None):
            options["unlabelled"] = samples.records_of(options["unlabelled"])
        learnt = Learnt.of(records, options)
        self._is_indicator = samples.is_indicator(y)
        if self._is_indicator:
            self._adopt(learnt, np.arange(y.shape[1]))
        elif _has_lists(labels) or not hasattr(y, "dtype"):
            self._adopt(learnt, _classes_of(learnt))
        else:
            self._adopt(learnt, np.unique(np.asarray(y)))
        return self

    def _adopt(self, learnt: Learnt, classes: Array) -> None:
        columns: dict[object, int] = {}
        for column, label in enumerate(classes.tolist()):
            if (first := columns.setdefault(_name(label), column)) != column:
                raise DataError(
                    f"the labels {classes.tolist()[first]!r} and {label!r} are one to rtk: spell them alike"
                )
        self._learnt, self.classes_, self._columns = learnt, classes, columns

    def answers(self, X: Any, **options: Any) -> list[dict[str, Any]]:
        """The records that `classify --load` gives, with its `alpha`, `beta`, `costs`, `explain` and `runners_up`."""
        if unknown := options.keys() - _FOR_ANSWERS - {"fields"}:
            raise UsageError(f"no option {min(unknown)}; there are {', '.join(sorted(_FOR_ANSWERS))} and fields")
        learnt = self._fitted()
        return learnt.answers(samples.records_of(X, is_table=learnt.model.stage.numeric), options)

    def predict(self, X: Any) -> Any:
        """An array of labels, in the form that `y` had. A sample with nothing that it knows gets the first class."""
        predicted = [answer["predicted"] for answer in self.answers(X, fields=["predicted"])]
        if not (self._is_indicator or _has_lists(predicted)):
            return self.classes_[[0 if label is None else self._column(label) for label in predicted]]
        marks = self._marks(predicted)
        return marks.astype(int) if self._is_indicator else [self.classes_[row].tolist() for row in marks]

    def predict_proba(self, X: Any) -> Array:
        """Samples × `classes_`. A row adds up to 1, except with lists of labels, which are each judged alone."""
        runners_up = len(self._fitted().model.stage.classes)
        answers = self.answers(X, fields=["predicted", "confidence", "runners_up"], runners_up=runners_up)
        has_lists = _has_lists([answer["predicted"] for answer in answers])
        shares = np.zeros((len(answers), len(self.classes_)))
        column_of = {label: self._column(label) for label in _classes_of(self._learnt).tolist()}
        for row, answer in zip(shares, answers):
            if has_lists:
                row[[self._columns[name] for name in answer["confidence"]]] = list(answer["confidence"].values())
            elif answer["predicted"] is not None:
                row[column_of[answer["predicted"]]] = answer["confidence"]
                for other in answer["runners_up"]:
                    row[column_of[other["label"]]] = other["confidence"]
        shares = np.maximum(shares, _LEAST_PROBABILITY)
        return shares if has_lists else shares / shares.sum(1, keepdims=True)

    def score(self, X: Any, y: Any) -> float:
        """The accuracy; with lists of labels, the share of exact matches."""
        predicted, labels = samples.labels_of(self.predict(X)), samples.labels_of(y)
        _require_a_label_each(predicted, labels)
        return float(np.mean([_names(ours) == _names(theirs) for ours, theirs in zip(predicted, labels)]))

    def save(self, path: PathLike) -> None:
        """Write the model file that `rtk classify --load` reads."""
        guard([], [(Path(path), shared.MODEL)])
        self._fitted().model.write(Path(path))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """From the file of `save`, or of `rtk classify`."""
        learnt = Learnt.read(Path(path))
        classifier = cls(**{name: value for name, value in learnt.settings().items() if name in _LEARNING})
        classifier._adopt(learnt, _classes_of(learnt))
        return classifier

    def _fitted(self) -> Learnt:
        if not self.__sklearn_is_fitted__():
            raise UsageError("this classifier has learnt nothing yet: call fit, or Classifier.load")
        return self._learnt

    def _column(self, label: object) -> int:
        return self._columns[_name(label)]

    def _marks(self, lists: list[Any]) -> Array:
        marks = np.zeros((len(lists), len(self.classes_)), bool)
        for row, labels in zip(marks, lists):
            row[list(map(self._column, labels or []))] = True
        return marks

    def __repr__(self) -> str:
        given = {name: value for name, value in self.get_params().items() if value is not _LEARNING[name].default}
        return f"Classifier({', '.join(f'{name}={reprlib.repr(value)}' for name, value in given.items())})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> object:
        """Only scikit-learn calls this."""
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(multi_label=True),
            input_tags=InputTags(one_d_array=True, sparse=True, string=True, dict=True),
        )


vars(Classifier.__init__)["__signature__"] = inspect.Signature(
    [
        inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY),
        *(parameter_for(declared) for declared in _LEARNING.values()),
    ]
)


def _require_a_label_each(X: Sized, y: Sized) -> None:
    if len(X) != len(y):
        raise DataError(f"X has {len(X)} samples, and y has {len(y)}")


def _has_lists(labels: list[Any]) -> bool:
    return any(isinstance(label, list) for label in labels)


def _name(label: object) -> str | None:
    return to_label(as_json(label))


def _names(labels: object) -> set[str | None]:
    return set(map(_name, labels if isinstance(labels, list) else [labels]))


def _classes_of(learnt: Learnt) -> Array:
    """Of the types that they were written in."""
    labels = [msgspec.json.decode(label.written) for label in learnt.model.stage.classes]
    is_mixed = len({isinstance(label, str) for label in labels}) > 1
    return np.array(labels, object) if is_mixed else np.sort(labels)
