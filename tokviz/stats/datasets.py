"""`read_corpus`: from wherever rows of text are kept to a corpus."""

import codecs
import glob
import io
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..display import DataFrame, HtmlRepr, table
from ..errors import TokvizError, checked_path, checked_text, is_on_disk, warn
from ..files import check_input
from ..labels import plural, shorten
from .rows import KINDS, UNPACKERS, USUAL_COLUMN, Columns, Row, file_rows, frame_cells, kind_of, record_cells, rows_of

# Whose text it is, the text, and whether it begins a text or goes on with the last one.
Chunk = tuple[str, str, bool]


def is_dataframe(source: object) -> bool:
    """Looping over a table gives its columns or their names, so none may pass for a list of texts."""
    if not hasattr(type(source), "columns"):
        return False
    if not hasattr(type(source), "iloc"):
        kind = f"{type(source).__module__.partition('.')[0]}'s {type(source).__name__}"
        raise TokvizError(f"tokviz reads the DataFrames of pandas and Dask, not {kind}. Pass its rows as dicts.")
    return True


@dataclass(eq=False, repr=False)
class Dataset(HtmlRepr):
    """It holds no rows of its own, and reads them again each time that it is used."""

    name: str
    columns: Columns
    files: tuple[Path, ...] = ()
    codec: str = "utf-8-sig"
    records: Any = None  # in place of files: a DataFrame, or an iterable of records or strings
    used: bool = False

    size = 0  # in bytes of text, which is not known beforehand

    @property
    def single_use(self) -> bool:
        return isinstance(self.records, Iterator)

    def rows(self) -> Iterator[Row]:
        if self.files:
            return chain.from_iterable(file_rows(path, self.columns, self.codec) for path in self.files)
        if is_dataframe(self.records):
            return rows_of(frame_cells(self.records, self.columns), self.columns, "The DataFrame, row")
        if self.single_use and self.used:
            raise TokvizError("This corpus came from an iterator, which is used up. Give read_corpus a list or a file.")
        self.used = True
        records = self.records
        if self.columns == (None, None):  # a string has no columns
            records = ({USUAL_COLUMN: each} if isinstance(each, str) else each for each in records)
        cells = record_cells(enumerate(records, 1), self.columns, "the corpus", "row")
        return rows_of(cells, self.columns, "The corpus, row")

    def chunks(self, cut: object = None) -> Iterator[Chunk]:
        """Each row whole, under its `by` value or else the corpus's name."""
        text = None
        for group, text in self.rows():
            yield group or self.name, text, True
        if text is None:
            raise TokvizError(f"There is no row with a text in {self.name!r}.")

    def to_frame(self) -> DataFrame:
        """A row per text, with the name that it is pooled under. This does hold them all."""
        return table(((name, text) for name, text, _ in self.chunks()), ["document", "text"])

    def __repr__(self) -> str:
        by = "" if self.columns.by is None else f", by {self.columns.by!r:.40}"
        return f"<Dataset {shorten(Path(self.name).name or self.name)!r}{by}>"


_LOOKED_AT = 100  # items of a list, to tell names from texts
_PLAIN_NAME = re.compile(r"[\w.~*/\\:-]+", re.ASCII)


def read_corpus(source: Any, column: str | None = None, by: str | None = None, encoding: str = "utf-8") -> Dataset:
    """Rows of text, as a corpus that every function takes. Each row is encoded alone.

    `source` is a JSONL, CSV, TSV or Parquet file, a folder, glob or list of them, a DataFrame, or an iterable of
    records. `column` holds the text: by default the one called "text".
    The rows of each value in the column `by` are pooled under that value.

    >>> read_corpus([{"lang": "en", "text": "otter"}, {"lang": "de", "text": "Otter"}], by="lang").to_frame()
      document   text
    0       en  otter
    1       de  Otter
    """
    for name, given in (("column", column), ("by", by)):
        if given is not None:
            checked_text(given, name)
    columns = Columns(column, by)
    if isinstance(source, str | os.PathLike):
        dataset = _from_paths([source], columns, encoding)
    elif is_dataframe(source):
        dataset = Dataset("rows", columns, records=source)
    elif isinstance(source, Mapping):
        raise TokvizError("read_corpus takes no dict. Pick one split, as in data['train'], or make it a DataFrame.")
    elif isinstance(source, io.IOBase):
        raise TokvizError("read_corpus takes a file's name, and not the open file, whose lines may be more than texts.")
    elif isinstance(source, Iterable) and not isinstance(source, bytes):
        dataset = _from_items(source, columns, encoding)
    else:
        raise TokvizError(f"read_corpus takes a path, a DataFrame or an iterable of records, not {source!r:.60}.")
    if not dataset.single_use:
        next(dataset.chunks())  # a wrong column is refused here, not in a later cell
    return dataset


def _from_items(items: Iterable[Any], columns: Columns, encoding: str) -> Dataset:
    """Strings are texts only if they cannot be names. So a wrong name is an error, and is never counted."""
    rest = iter(items)
    first = list(islice(rest, _LOOKED_AT))
    everything = chain(first, rest)
    are_strings = bool(first) and all(isinstance(each, str | os.PathLike) for each in first)
    if not (are_strings and (any(map(_is_a_path, first)) or all(map(_PLAIN_NAME.fullmatch, first)))):
        return Dataset("rows", columns, records=everything if isinstance(items, Iterator) else items)
    return _from_paths(list(everything), columns, encoding)


def _is_a_path(item: str | os.PathLike[str]) -> bool:
    if not isinstance(item, str):
        return True
    if " " not in item and kind_of(Path(item)):
        return True
    return any(map(str.isalnum, item)) and is_on_disk(item)


def _from_paths(names: Sequence[object], columns: Columns, encoding: str) -> Dataset:
    paths = list(map(checked_path, names))
    if "" in names:
        raise TokvizError("read_corpus was given an empty name.")
    found = [file for path in paths for file in _files_for(path)]
    files = tuple(filter(kind_of, found))
    if not files:
        raise TokvizError(
            f"{paths[0]} is no data file, and holds none. Their names end in {', '.join(KINDS)}, and then perhaps in "
            f"{', '.join(UNPACKERS)}. Plain text needs no read_corpus: pass its Path as the corpus."
        )
    if others := [file.name for file in found if not kind_of(file)]:
        warn(f"Skipped {shorten(', '.join(others), 200)}: not a supported file type.")
    return Dataset(str(paths[0]) if len(paths) == 1 else plural(len(files), "file"), columns, files, codec(encoding))


def _files_for(path: Path) -> list[Path]:
    roots = [path] if os.path.lexists(path) else sorted(map(Path, glob.glob(str(path), recursive=True)))
    if not roots:
        raise TokvizError(
            f"{path!s:.200}: there is no such file or folder, and none matches it. "
            'If it is a text, give it as a record: {"text": "…"}.'
        )
    return list(dict.fromkeys(file for root in roots for file in files_of(root)))  # ** finds a file and its folder


def codec(encoding: str) -> str:
    """The codec to read with: UTF-8 drops a byte order mark."""
    try:
        "".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise TokvizError(f"There is no text encoding {encoding!r:.60}.") from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


def _files_in(folder: Path) -> list[Path]:
    def fail(error: OSError) -> None:
        raise TokvizError(f"{error.filename}: {error.strerror}.")

    found: list[Path] = []
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        if os.path.realpath(parent) in seen:  # a link led back up
            folders.clear()
            continue
        seen.add(os.path.realpath(parent))
        folders[:] = [name for name in sorted(folders) if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    if not found:
        raise TokvizError(f"{folder} holds no files, hidden ones aside.")
    return sorted(found)


def files_of(root: Path) -> list[Path]:
    """A file, or all those under a folder."""
    paths = _files_in(root) if os.path.isdir(root) else [root]
    for path in paths:
        check_input(path)
        try:
            mode = path.stat().st_mode
        except OSError as error:
            raise TokvizError(f"{path}: {error.strerror}.") from None
        if path != root and not stat.S_ISREG(mode):
            raise TokvizError(f"{path} is not an ordinary file.")
    return paths
