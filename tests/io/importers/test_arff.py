"""ARFF files. The samples are model-written."""

from pathlib import Path

import pytest

from rtk import api
from tests.support import column

HEAD = """% It's a comment
@RELATION 'two words'
@attribute 'date'\t{april, may}
@attribute "grade, \\"final\\"" { 1,2,
   'x, y' }  % codes
@ATTRIBUTE legs INTEGER [0,9]
@attribute seen date "dd.MM.yyyy 'at' HH:mm"
@attribute kind{NA,'b%'}

@data
"""
TIME = "'01.02.2024 at 08:30'"


def test_dense_and_sparse_rows(read):
    rows = [
        f"may, 2, 4, {TIME}, NA",
        "?,'x, y',?,?,'b%' % a remark",
        "% none",
        "",
        "april\t1\t0\t?\t?",
        "{1 'x, y', 2 3}, {5}",
    ]
    records, notice = read(HEAD + "\r\n".join(rows), "a.txt")
    assert records[0]["columns"] == ["date", 'grade, "final"', "legs"] and records[0]["time"] == "2024-02-01T08:30:00"
    assert column(records, "values") == [["may", "2", 4], [None, "x, y", None], ["april", "1", 0], ["april", "x, y", 3]]
    assert [record.get("label") for record in records] == ["NA", "b%", None, "NA"] and "left out the weight" in notice


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEAD + "may,1,4,?", "line 11: 4 values for 5 attributes"),
        (HEAD + "june,1,4,?,NA", "line 11: column date: 'june' is not one of its declared values"),
        (HEAD + "may,1,four,?,NA", "line 11: column legs: 'four' is not a number"),
        (HEAD + "may,'1,4,?,NA", "line 11: broken quotes"),
        (HEAD + "may,1,4,2024,NA", "line 11: column seen: '2024' is not a date"),
        (HEAD + "{5 NA}", "line 11: '5 NA' is not the number of an attribute"),
        ("@attribute bag relational", "line 1: the type 'relational' of bag"),
        ("@attribute a real\n@attribute a real", "line 2: a second attribute"),
        ("@relation a\n@attribute a real", "needs a line @data"),
        ("".join(f"@attribute a{n} real\n" for n in range(5000)) + "@data\n" + "{}\n" * 5000, "limit of 20,000,000"),
    ],
    ids=range(10),
)
def test_faults_are_named(read, content, cause):
    with pytest.raises(api.DataError, match=f"a.arff: .*{cause}"):
        read(content, "a.arff")


def test_a_string_is_the_text_unless_there_is_a_table_beside_it(read):
    head = "@attribute story string\n@attribute source {a,b}\n{}@attribute topic {0,1}\n@data\n".replace("{}", "%s")
    (record,), _ = read(head % "" + "'It rained\\nall day, and all night',a,1", "a.arff")
    assert (record["text"], record["label"], record["source"]) == ("It rained\nall day, and all night", "1", "a")
    (record,), notice = read(head % "@attribute size real\n" + "'It rained all day and all night',a,2,1", "a.arff")
    assert record["values"] == ["a", 2] and "free text: story" in notice


def test_another_label(read):
    (record,), _ = read(HEAD + "may,2,4,?,NA", "a.arff", label="date")
    assert (record["label"], record["values"]) == ("may", ["2", 4, "NA"])


def test_a_nominal_attribute_named_id_names_no_record():
    Path("a.arff").write_text("@relation r\n@attribute id {p,q}\n@attribute class {x,y}\n@data\np,x\nq,y\np,x\n")
    records = list(api.read("a.arff"))
    assert column(records, "values") == [["p"], ["q"], ["p"]] and len(set(column(records, "id"))) == 3
