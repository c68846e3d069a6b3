"""The files that a folder holds, and their labels."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rtk.errors import DataError
from rtk.io.encodings import encoding_of, to_text
from rtk.io.files import read_bytes
from rtk.io.importers.rows import Options

_SPLITS = {"train", "training", "test", "testing", "dev", "val", "valid", "训练集", "测试集", "验证集"}
_CLUTTER = re.compile(r"\.DS_Store|\._.*|\.~lock\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini", re.IGNORECASE)
_UNDECODED = re.compile("[\udc80-\udcff]")


class _SureEncodings:
    """Those of a folder's files. It reads them only when asked, and no further than the answer needs."""

    def __init__(self, paths: list[Path]) -> None:
        self._unread = filter(os.path.isfile, paths)  # A pipe can be read only once.
        self._found: set[str] = set()

    def __contains__(self, encoding: object) -> bool:
        while encoding not in self._found and (path := next(self._unread, None)):
            with suppress(DataError):  # It is reported when the file's own turn comes.
                self._found.add(encoding_of(read_bytes(path)))
        return encoding in self._found


def readable(name: Path | str, encoding: str | None) -> str:
    """A file name as text. Archives made on Chinese Windows leave names in GB18030."""

    def decoded(part: str) -> str:
        try:
            return to_text(os.fsencode(part), encoding) if _UNDECODED.search(part) else part
        except DataError:
            raise DataError(
                f"the name {os.fsencode(part)!r} is not UTF-8: rename it, or name its encoding with --encoding"
            ) from None

    return os.sep.join(map(decoded, str(name).split(os.sep)))


def files_under(path: Path, options: Options) -> list[tuple[Path, str | None]]:
    """Each file with its label: the outermost folder below `path` that is not a split such as train or test.

    Loose files have the name of `path` itself, or none if class folders stand beside them.
    It also sets `options.folder_encodings`.
    """

    def shown(folder: str, names: list[str]) -> Iterator[str]:
        for name in sorted(names):
            if _CLUTTER.fullmatch(name):
                continue
            if name.startswith("."):
                options.notices.add("skipped a hidden file or folder", os.path.relpath(Path(folder, name), path))
            else:
                yield name

    def unvisited(folder: str, names: Iterator[str]) -> Iterator[str]:
        for name in names:
            if (place := Path(folder, name).resolve()) in visited:
                options.notices.add("skipped a second way to one folder", os.path.relpath(Path(folder, name), path))
            else:
                visited.add(place)
                yield name

    found, visited = [], {path.resolve()}
    for folder, folders, names in os.walk(path, onerror=_unreadable, followlinks=True):
        folders[:] = unvisited(folder, shown(folder, folders))
        below = Path(folder).relative_to(path).parts
        if not below and not folders:
            below = (Path(os.path.abspath(path)).name,)
        label = next((readable(name, options.encoding) for name in below if name.lower() not in _SPLITS), None)
        found += [(Path(folder, name), label) for name in shown(folder, names)]
    options.folder_encodings = _SureEncodings([file for file, _ in found])
    return found


def _unreadable(error: OSError) -> None:
    raise DataError(f"{error.filename}: {error.strerror}")
