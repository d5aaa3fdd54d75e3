"""Rows of text, as `read_corpus` returns them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.display import Shown, table
from ..core.errors import TokvizError
from ..core.labels import shorten
from .records import USUAL_COLUMN, Columns, Row, frame_cells, record_cells, rows_of
from .tables import file_rows

if TYPE_CHECKING:
    import pandas as pd

# Whose text it is, the text, and whether it begins a text or goes on with the last one.
Passage = tuple[str, str, bool]


def is_frame(source: object) -> bool:
    """Looping over a table gives its columns or their names, so none may pass for a list of texts."""
    if not hasattr(type(source), "columns"):
        return False
    if not hasattr(type(source), "iloc"):
        kind = f"{type(source).__module__.partition('.')[0]}'s {type(source).__name__}"
        raise TokvizError(f"tokviz reads the DataFrames of pandas and Dask, not {kind}. Pass its rows as dicts.")
    return True


@dataclass(eq=False, repr=False)
class Dataset(Shown):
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
        if is_frame(self.records):
            return rows_of(frame_cells(self.records, self.columns), self.columns, "The DataFrame, row")
        if self.single_use and self.used:
            raise TokvizError("This corpus came from an iterator, which is used up. Give read_corpus a list or a file.")
        self.used = True
        records = self.records
        if self.columns == (None, None):  # a string has no columns
            records = ({USUAL_COLUMN: each} if isinstance(each, str) else each for each in records)
        cells = record_cells(enumerate(records, 1), self.columns, "the corpus", "row")
        return rows_of(cells, self.columns, "The corpus, row")

    def passages(self, cut: object = None) -> Iterator[Passage]:
        """Each row whole, under its `by` value or else the corpus's name."""
        text = None
        for group, text in self.rows():
            yield group or self.name, text, True
        if text is None:
            raise TokvizError(f"There is no row with a text in {self.name!r}.")

    def to_frame(self) -> "pd.DataFrame":
        """A row per text, with the name that it is pooled under. This does hold them all."""
        return table(((name, text) for name, text, _ in self.passages()), ["document", "text"])

    def __repr__(self) -> str:
        by = "" if self.columns.by is None else f", by {self.columns.by!r:.40}"
        return f"<Dataset {shorten(Path(self.name).name or self.name)!r}{by}>"
