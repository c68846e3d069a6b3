"""What a user would write instead of rtk for a decision table, as whole processes to time it against.

    table_peers.py rules  FILE.csv      (two classes; the last column is the class)
    table_peers.py reduct FILE.csv

Needs wittgenstein, scikit-rough and scikit-learn below 1.7. They want numpy 1, so give them their own environment.
"""

import sys

import pandas as pd


def read(path):
    """A missing value, written ?, is a value of its own."""
    table = pd.read_csv(path, keep_default_na=False)
    return table.iloc[:, :-1], table.iloc[:, -1]


def rules(path):
    from wittgenstein import RIPPER

    attributes, classes = read(path)
    model = RIPPER(random_state=0)
    model.fit(attributes, classes, pos_class=classes.value_counts().index[-1])
    print(*model.ruleset_.rules, sep="\n")


def reduct(path):
    from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic
    from skrough.disorder_measures import entropy

    attributes, classes = read(path)
    codes = attributes.apply(lambda column: pd.factorize(column)[0]).to_numpy()
    (found,) = get_approx_reduct_greedy_heuristic(codes, pd.factorize(classes)[0], entropy, epsilon=0.0, seed=0)
    print(*attributes.columns[found.attrs], sep="\n")


if __name__ == "__main__":
    {"rules": rules, "reduct": reduct}[sys.argv[1]](sys.argv[2])
