"""From a grid of cells to rows with named cells: finding the header, and leaving out what is not data."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from rtk.io.importers.rows import Options, Row, column_named

HEADER_WITHIN = 30

_FOOTER = re.compile(r"(?i)(grand )?total|合计|总计|(制表人?|填表人|审核人?|数据来源|注)[:：].*")
_FIGURE = re.compile(r"[-\d.,]+")


class Line(NamedTuple):
    place: str
    cells: list[Any]
    text: str
    fault: str = ""

    @property
    def filled(self) -> list[str]:
        return [text for cell in self.cells if (text := str(cell).strip())]


def top_of(lines: Iterable[Line]) -> list[Line]:
    """Where the header may be."""
    return list(islice((line for line in lines if line.filled), HEADER_WITHIN))


def find_header(top: list[Line], options: Options) -> tuple[int, int]:
    """The line with the most known column names, and how many. Titles and notes may stand above it."""

    def rank(place: int) -> tuple[int, int]:
        line = top[place]
        names = [name for name in line.filled if len(name) < 40]
        words = set(options.match(names).values())
        count = len(words) + sum(bool(column_named(name, names)) for name in options.values)
        # One known word is data if it stands under rows as wide as its own, or comes again as a label would.
        buried = any(len(other.filled) >= max(len(line.filled), 2) for other in top[:place])
        again = any(words & set(other.filled) and other.cells != line.cells for other in top[place:])
        return (0 if count == 1 and (buried or again) else count), len(line.filled)

    best = max(range(len(top)), key=rank, default=0)
    return best, rank(best)[0] if top else 0


def table_rows(lines: Iterable[Line], options: Options) -> Iterator[Row]:
    filled = (line for line in lines if line.filled)
    top = top_of(filled)
    if not top:
        return
    place = find_header(top, options)[0] if options.header else -1
    header = [str(cell).strip() for cell in top[place].cells] if options.header else [""] * len(top[0].cells)
    names: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        names[f"{name}_{number}" if name in names else name or str(number)] = None
    for line in chain(top[place + 1 :], filled):
        cells = line.cells
        if line.fault or any(str(cell).strip() for cell in cells[len(names) :]):
            cause = f"{len(cells)} cells under a header of {len(names)}: a cell that holds the separator needs quotes"
            yield Row(line.place, {}, line.text, line.fault or cause)
        elif not _is_footer(line) and [str(cell).strip().lstrip("\ufeff") for cell in cells] != header:
            padded = zip(names, header, chain(cells, [""] * len(names)))
            kept = {name: cell for name, headed, cell in padded if headed or cell != "" or not options.header}
            yield Row(line.place, kept, line.text)


def _is_footer(line: Line) -> bool:
    first, *others = line.filled
    return "" in line.cells and bool(_FOOTER.fullmatch(first)) and all(map(_FIGURE.fullmatch, others))
