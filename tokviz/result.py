"""What all results share: they show as a cell's last line, and can be saved as a page."""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


class Shown:
    def _repr_html_(self) -> str:
        from .views.results import static_html

        return static_html(self)


class Result(Shown):
    def save_html(self, path: str | PathLike[str]) -> None:
        """Write one self-contained page, in which hovering and stepping work with no kernel or network."""
        from .views.results import save_page

        save_page(self, path)


def table(rows: Iterable[Sequence[object]], columns: Sequence[str]) -> "pd.DataFrame":
    import pandas as pd  # on first use: it takes longer to import than the rest of tokviz

    return pd.DataFrame(list(rows), columns=list(columns))
