"""The figures of man/tables.md.

    decision_tables.py FOLDER [accuracy] [reducts] [gaps] [speed] [--peers PYTHON]

FOLDER holds ARFF files, or JSON Lines with `values`. PYTHON is an interpreter that can run table_peers.py.
"""

import argparse
import csv
import os
import statistics
import sys
import tempfile
from pathlib import Path

import corpora
import numpy as np
from jobs import Job
from run import HERE, compare
from tables import header, row

from rtk import api
from rtk.classifiers.calibration import stratified_folds
from rtk.core.attributes import Attributes
from rtk.core.distance import Scale
from rtk.core.documents import Documents
from rtk.core.euclidean import GAP

METHODS = ("rules", "knn", "neighborhood", "linear")
LARGEST_FOR_GAPS = 1000


def tables_in(folder):
    for path in sorted(folder.rglob("*.arff")):
        yield path.stem, list(api.read(path))
    for name, kind, (path, *_) in corpora.find(folder):
        if kind == "values":
            yield name, corpora.read(path)


def score(records, **options):
    return next(api.evaluate(api.classify(records, folds=10, **options), bootstrap=0))["accuracy"]


def accuracy(tables, options):
    header("Table", *METHODS, "Rules")
    for name, records in tables.items():
        list(api.classify(records, method="rules", save="m.rtk"))
        count = next(api.inspect("m.rtk"))["rules"]
        row(name, *(f"{score(records, method=method):.3f}" for method in METHODS), count)


def reducts(tables, options):
    header("Table", "Columns", "Reduct", "Core", "Dependency", "knn", "knn on the reduct")
    for name, records in tables.items():
        lines = list(api.select_features(records, listing=True))
        sizes = len(records[0]["values"]), len(lines), sum(line["core"] for line in lines)
        figures = lines[-1]["dependency"], score(records), score(records, select="reduct")
        row(name, *sizes, *(f"{figure:.3f}" for figure in figures))


def gaps(tables, options):
    """5-NN under each treatment of missing values. A table that has none loses a tenth of its cells."""
    treatments = {"Like every value": (0, 0), "1 from every other value": (1, 1), "As in rtk": (1, GAP)}
    header("Table", "Gaps", *treatments)
    for name, records in tables.items():
        if len(records) <= LARGEST_FOR_GAPS:
            attributes, table = Attributes.of(Documents(values=[record["values"] for record in records]))
            own = np.isnan(table).any()
            if not own:
                table[np.random.default_rng(0).random(table.shape) < 0.1] = np.nan
            classes = np.unique([record["label"] for record in records], return_inverse=True)[1]
            scores = (neighbours_score(table, attributes.nominal, classes, *apart) for apart in treatments.values())
            row(name, "its own" if own else "made", *(f"{figure:.3f}" for figure in scores))


def neighbours_score(table, nominal, classes, from_nominal, from_number):
    squares = np.zeros((len(table), len(table)))
    for cells, is_nominal in zip(Scale.fit(table)(table, nominal).T, nominal):
        apart = np.subtract.outer(cells, cells)
        one_missing = np.not_equal.outer(np.isnan(cells), np.isnan(cells))
        gap = from_nominal if is_nominal else from_number
        squares += np.where(np.isnan(apart), one_missing * gap, apart != 0 if is_nominal else apart) ** 2
    folds = stratified_folds(classes, 10)
    distances = np.where(np.equal.outer(folds, folds), np.inf, np.sqrt(squares))
    is_near = distances <= np.sort(distances)[:, 4:5] + 1e-9
    votes = is_near / (distances + 1e-12) @ np.eye(classes.max() + 1)[classes]
    return statistics.fmean(votes.argmax(1) == classes)


def speed(tables, options):
    """On mushroom. The peers read CSV, and rtk is timed both from records and from that CSV."""
    peers = f"{options.peers} {HERE / 'table_peers.py'}"
    learn, reduce = "rtk classify --method rules --save m.rtk", "rtk select-features --method reduct --list"
    jobs = [
        Job("wittgenstein", f"{peers} rules a.csv"),
        Job("rules", f"{learn} a >/dev/null", "wittgenstein", before="rtk import a.csv >a"),
        Job("import, rules", f"rtk import a.csv | {learn} >/dev/null", "wittgenstein"),
        Job("scikit-rough", f"{peers} reduct a.csv"),
        Job("reduct", f"{reduce} a", "scikit-rough"),
        Job("import, reduct", f"rtk import a.csv | {reduce}", "scikit-rough"),
    ]
    header("Table", "Size", "Job", "Seconds", "MB", "Peer / rtk", "")
    records = tables["mushroom"]
    rows = [[*(value or "?" for value in record["values"]), record["label"]] for record in records]
    for times in (1, 10):
        with open("a.csv", "w", newline="") as file:
            csv.writer(file).writerows([[*records[0]["columns"], "class"], *rows * times])
        compare("mushroom", f"{times}x", jobs, options.repeats)


def main():
    parts = {part.__name__: part for part in (accuracy, reducts, gaps, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=["accuracy"])
    parser.add_argument("--peers", type=os.path.abspath, default=sys.executable)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_intermixed_args()
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    tables = dict(tables_in(options.folder.resolve()))
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in options.parts:
            parts[part](tables, options)


if __name__ == "__main__":
    main()
