"""From records to texts: which column holds the text, and what counts as one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

from ..core.errors import TokvizError

USUAL_COLUMN = "text"
NO_GROUP = "(none)"

Row = tuple[str | None, str]  # its value in the column `by`, if one was asked for, and its text
Cells = tuple[int, object, object]  # a row as it was found: its number, its cell in `by`, and its text cell


def folded(name: object) -> str:
    return str(name).strip().casefold()


class Columns(NamedTuple):
    """What the user asked for. In each method, `where` names the table in messages."""

    text: str | None
    by: str | None

    def places(self, names: Sequence[object], where: str) -> tuple[int, int | None]:
        """The places of the text column and of `by` among `names`."""
        if self.text is None and USUAL_COLUMN not in map(folded, names):
            raise TokvizError(
                f"Which column of {where} holds the text? None is called {USUAL_COLUMN!r}, so name it with "
                f"read_corpus(…, column=), or --column on the command line. {_listed(names)}"
            )
        by = None if self.by is None else _place(self.by, names, where)
        return _place(USUAL_COLUMN if self.text is None else self.text, names, where), by


def _listed(names: Sequence[object]) -> str:
    listed = ", ".join(f"{str(name)!r:.40}" for name in names[:30])
    return f"Its columns are: {listed or 'none'}."


def _place(wanted: str, names: Sequence[object], where: str) -> int:
    exact = [at for at, name in enumerate(names) if str(name) == wanted]
    found = exact or [at for at, name in enumerate(names) if folded(name) == folded(wanted)]
    if not found:
        raise TokvizError(f"{where} has no column {wanted!r:.60}. {_listed(names)}")
    if len(found) > 1:
        raise TokvizError(f"{where} has {len(found)} columns called {wanted!r:.60}. Rename all but one.")
    return found[0]


def _is_missing(cell: Any) -> bool:
    import pandas as pd

    return pd.api.types.is_scalar(cell) and bool(pd.isna(cell))


def _group_name(cell: object, place: str) -> str:
    if _is_missing(cell):
        return NO_GROUP
    if isinstance(cell, Iterable):
        raise TokvizError(f"{place}: by= needs one value in each row, not {cell!r:.60}.")
    if isinstance(cell, float) and cell.is_integer():  # pandas makes floats of whole numbers with a hole among them
        return str(int(cell))
    return str(cell)


def rows_of(found: Iterable[Cells], columns: Columns, place: str) -> Iterator[Row]:
    """The rows that have a text. `place` comes before a row's number in messages, as in "a.csv, line"."""
    for number, group, text in found:
        if not isinstance(text, str):
            if _is_missing(text):
                continue
            raise TokvizError(f"{place} {number:,}: the text must be a string, not {text!r:.60}.")
        if not text:
            continue
        if columns.by is None:
            yield None, text
        elif isinstance(group, str):
            yield group.strip() or NO_GROUP, text
        else:
            yield _group_name(group, f"{place} {number:,}"), text


def record_cells(records: Iterator[tuple[int, Any]], columns: Columns, where: str, unit: str) -> Iterator[Cells]:
    """The cells of numbered records. The first record decides which keys are meant."""
    first = next(records, None)
    if first is None:
        return
    number, record = first
    if not isinstance(record, Mapping):
        raise _no_record(f"{where}, {unit} {number:,}", record)
    names = list(record)
    text, by = columns.places(names, where)
    for number, record in chain([first], records):
        if not isinstance(record, dict | Mapping):  # the test for dict is the quicker
            raise _no_record(f"{where}, {unit} {number:,}", record)
        try:
            yield number, None if by is None else record[names[by]], record[names[text]]
        except KeyError as error:
            raise TokvizError(f"{where}, {unit} {number:,} has no {error.args[0]!r:.60}.") from None


def _no_record(place: str, found: object) -> TokvizError:
    return TokvizError(f'{place} must be one record, such as {{"text": "…"}}, not {found!r:.60}.')


def frame_cells(frame: Any, columns: Columns) -> Iterator[Cells]:
    """Of pandas' DataFrame, or of Dask's, whose columns are computed a partition at a time."""
    text, by = columns.places(list(frame.columns), "the DataFrame")
    wanted = frame.iloc[:, [text] if by in (None, text) else [by, text]]
    parts = (each.compute() for each in wanted.partitions) if hasattr(type(frame), "partitions") else [wanted]
    numbers = count(1)
    for part in parts:
        for group, cell, number in zip(part.iloc[:, 0], part.iloc[:, -1], numbers):
            yield number, group, cell
