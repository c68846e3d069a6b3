"""What the classifiers share that first bring their input to a common range."""

from dataclasses import dataclass
from typing import ClassVar

from rtk.classifiers.base import Classifier
from rtk.core.arrays import Array, require
from rtk.core.choices import ScaleName
from rtk.core.distance import Scale
from rtk.core.documents import Documents
from rtk.core.sparse import Sparse


@dataclass
class ScaledClassifier(Classifier):
    """It scales each column of `values`, and gives each row of weights the length 1."""

    settings: ClassVar[tuple[str, ...]] = (*Classifier.settings, "scale")

    scale: ScaleName = "minmax"
    scaling: Scale | None = None

    def validate(self) -> None:
        super().validate()
        require(len(self.scaling.low) == len(self.vocabulary) if self.scaling else not self.numeric, "scale")

    def _matrix(self, documents: Documents) -> Sparse:
        """Unknown terms count towards a record's length, as they do for the held-out records of calibration."""
        return super()._matrix(documents) if self.numeric else self.vocabulary.known(documents.weights.unit())

    def scaled(self, table: Array, nominal: Array | None = None) -> Array:
        """The first call, which is in training, fixes the scale."""
        self.scaling = self.scaling or Scale.fit(table, self.scale)
        return self.scaling(table, nominal)
