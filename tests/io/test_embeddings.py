import json

import pytest

from rtk.core.documents import EmbeddingKind
from rtk.io.fields import embedding_reader
from rtk.io.records import parse_record


def read(kind, **record):
    return list(embedding_reader(kind)(parse_record(json.dumps(record).encode())))


def test_the_first_good_record_settles_the_kind():
    kind = EmbeddingKind()
    with pytest.raises(ValueError, match="at least one number"):
        read(kind, embedding=[], embedding_model="other")
    assert read(kind, embedding=[1, 0.5], embedding_model="small") == [1, 0.5]
    assert kind == EmbeddingKind(2, "small")
    assert read(kind, embedding=[0, 2]) == [0, 2]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"text": "好"}, "no `embedding` field .*`rtk embed` adds it"),
        ({"embedding": None}, "must be a list of numbers"),
        ({"embedding": [1, "2"]}, "must be a list of numbers"),
        ({"embedding": [1, 1e300]}, "none beyond"),
        ({"embedding": [1, 2, 3]}, "has 3 numbers where 2 were expected"),
        ({"embedding": [1, 2], "embedding_model": "large"}, "is 'large' where 'small' was expected"),
    ],
)
def test_an_embedding_of_another_kind_is_refused(record, cause):
    with pytest.raises(ValueError, match=cause):
        read(EmbeddingKind(2, "small"), **record)
