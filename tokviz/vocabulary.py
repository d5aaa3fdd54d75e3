"""A tokenizer's vocabulary, to look things up in."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from .errors import TokvizError
from .lexicon import Lexicon
from .result import Shown

if TYPE_CHECKING:
    import pandas as pd

    from .analysis.family import Family


class Entry(NamedTuple):
    id: int
    bytes: bytes
    label: str


class NoSuchToken(TokvizError, LookupError):
    pass


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary(Shown):
    """Index it by id, bytes or text; iterate over it in order of id.

    >>> import tokviz
    >>> tokviz.load("gpt2").vocabulary[" the"]
    Entry(id=262, bytes=b' the', label='·the')
    """

    _lexicon: Lexicon

    def _find(self, key: object) -> int | None:
        if isinstance(key, str):
            key = key.encode(errors="surrogatepass")
        if isinstance(key, bytes):
            if key not in self._lexicon.by_bytes and self._lexicon.prefix:
                return self._lexicon.ids.get(key.decode(errors="replace"))
            return self._lexicon.by_bytes.get(key)
        return (
            int(key.__index__()) if hasattr(key, "__index__") and key.__index__() in self._lexicon.spellings else None
        )

    def __getitem__(self, key: int | bytes | str) -> Entry:
        if (id := self._find(key)) is None:
            raise NoSuchToken(f"The vocabulary has no token {key!r:.100}.")
        return Entry(id, self._lexicon.bytes_of[id], self._lexicon.label_of[id])

    def __contains__(self, key: object) -> bool:
        return self._find(key) is not None

    def __iter__(self) -> Iterator[Entry]:
        return map(self.__getitem__, sorted(self._lexicon.spellings))

    def __len__(self) -> int:
        return len(self._lexicon.spellings)

    def family(self, token: int | bytes | str) -> "Family":
        """The merges that built a token, and the tokens built from it."""
        from .analysis.family import Family

        return Family(self, self[token])

    def to_frame(self) -> "pd.DataFrame":
        """A row per token: id, label, bytes, length, kind, script, rank, score and depth."""
        from .analysis.vocabularies import token_frame

        return token_frame(self._lexicon)

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} tokens>"
