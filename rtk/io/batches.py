"""From the columns that readers gave to a batch of documents, and from a prepared batch back to its records."""

import numpy as np

from rtk.core.documents import Documents
from rtk.core.stage import Stage
from rtk.core.terms import Terms
from rtk.io.records import Record, Table, amend, encoded
from rtk.io.term_columns import written_weights


def to_documents(table: Table) -> Documents:
    """Columns that Documents has no place for become answers."""
    documents, columns = Documents(table.records), dict(table.columns)
    if "tokens" in columns:
        read = columns.pop("tokens")
        tokens = read if isinstance(read, Terms) else Terms.from_joined(read)
        titles = np.array([min(max(size, 0), 2**31) for size in columns.pop("title_length")], np.int64)
        documents.tokens = tokens.with_data(tokens.positions() < tokens.spread(titles))
    for name, column in columns.items():
        if name in ("upper", "weights") and not isinstance(column, Terms):
            terms, numbers = zip(*column)
            setattr(documents, name, Terms.from_joined(terms).with_data(np.frombuffer(b"".join(numbers))))
        elif hasattr(documents, name):
            setattr(documents, name, column)
        else:
            documents.answers[name] = column
    return documents


def write_prepared(documents: Documents, stage: Stage) -> list[Record]:
    """The records, with the field that a stage made and its answers, and without the stale fields."""
    name, stale = stage.makes, stage.invalidates
    if name == "tokens":
        records = amend(documents.records, {name: documents.tokens.lists()}, [*stale, "title_length"])
        for record, length in zip(records, documents.tokens.row_sums(documents.tokens.data).tolist()):
            if length:
                record["title_length"] = int(length)
        return records
    numbers: Terms = getattr(documents, name)
    written = written_weights(numbers) if stage.rounds_weights() else map(encoded, numbers.dicts())
    return amend(documents.records, {name: written, **documents.answers}, stale)
