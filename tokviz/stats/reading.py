"""`read_corpus`: from wherever rows of text are kept to a corpus."""

import glob
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import TokvizError, checked_path, checked_text, is_on_disk
from ..labels import plural, shorten
from .datasets import KINDS, UNPACKERS, Columns, Dataset, is_frame, kind_of
from .documents import codec, files_of, warn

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
    elif is_frame(source):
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
        next(dataset.passages())  # a wrong column is refused here, not in a later cell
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
