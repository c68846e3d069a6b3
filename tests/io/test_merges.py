import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtk.core.merging import united
from rtk.io.merges import read_merge
from rtk.io.records import parse_record


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (b'{"op":"merge","events":[7,3]}', [7, 3]),
        (b'{"events": [3, 7, 9], "op": "merge", "event": 3}', [3, 7, 9]),
        (b'{"op":"insert","events":"any"}', None),
        (b'{"op":"merge","text":"a record of the feed"}', None),
        (b'{"events":[3,7]}', None),
    ],
)
def test_only_a_merge_is_read(line, expected):
    assert read_merge(parse_record(line)) == expected


@pytest.mark.parametrize("events", ["[3]", "[3,3]", "[]", "3", "null", '["3","7"]', "[3,true]", "[3,-1]", "[3,7.5]"])
def test_a_malformed_merge_names_its_cause(events):
    with pytest.raises(ValueError, match="`events`"):
        read_merge(parse_record(f'{{"op":"merge","events":{events}}}'.encode()))


@given(st.lists(st.lists(st.integers(0, 20), min_size=2, max_size=4)))
def test_united_is_the_smallest_of_each_connected_group(merges):
    groups = []
    for events in map(set, merges):
        touching = [group for group in groups if group & events]
        groups = [group for group in groups if not group & events] + [events.union(*touching)]
    assert united(merges) == {number: min(group) for group in groups for number in group}
