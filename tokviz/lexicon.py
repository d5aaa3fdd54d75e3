"""A vocabulary as the schemes see it: tokens spelled the way their file spells them (`Ġthe`, `▁the`, `##s`).

Users see it through `vocabulary.Vocabulary`, free of those markers.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar

from .byte_table import read_bytes
from .labels import label

Pair = tuple[int, int]
Merge = tuple[float, int]  # a pair's rank, and the id it joins into
Match = tuple[int, int, int]  # a token's id, and its start and end in the piece
GAP = -1  # the id in a Match over text that no token covers

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V], Generic[K, V]):
    """Computes a value on first use. Unlike lru_cache, a hit costs no more than a dict lookup."""

    def __init__(self, compute: Callable[[K], V]) -> None:
        self.compute = compute

    def __missing__(self, key: K) -> V:
        value = self[key] = self.compute(key)
        return value


class Rebuilt:
    """A dataclass that pickles as its fields alone: its indexes and caches are rebuilt on first use."""

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}  # type: ignore[arg-type]


class Merges(Protocol):
    def get(self, pair: Pair, /) -> Merge | None: ...


@dataclass(frozen=True)
class JoinedRanks:
    """Ranks with no list of merges: any two tokens may join into a third, at that token's rank.

    The rank is the id (tiktoken), or minus the score (SentencePiece).
    """

    ids: Mapping[str, int]
    spellings: Mapping[int, str]
    scores: Mapping[int, float] | None = None

    def get(self, pair: Pair, /) -> Merge | None:
        joined = self.ids.get(self.spellings[pair[0]] + self.spellings[pair[1]])
        if joined is None:
            return None
        return (-self.scores[joined] if self.scores else joined), joined


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon(Rebuilt):
    spellings: dict[int, str]  # every token
    ids: dict[str, int]  # those that a scheme may produce
    special: frozenset[int] = frozenset()
    added: frozenset[int] = frozenset()  # found in the text as written, before any scheme runs
    byte_level: bool = False  # spelled with the byte table
    space: str = ""  # stands for a space: ▁
    prefix: str = ""  # marks a token inside a word: ##
    suffix: str = ""  # marks the end of a word: </w>
    unknown: int | None = None
    fuse_unknown: bool = False
    byte_tokens: dict[int, int] = field(default_factory=dict)  # byte fallback: each byte's <0xXX> token
    merges: Merges | None = None
    whole_piece: bool = False  # a piece that is a token needs no merging
    scores: dict[int, float] = field(default_factory=dict)

    @cached_property
    def bytes_of(self) -> Mapping[int, bytes]:
        return Memo(self._bytes)

    @cached_property
    def label_of(self) -> Mapping[int, str]:
        return Memo(self._label)

    @cached_property
    def fallback_bytes(self) -> dict[int, bytes]:
        return {id: bytes([byte]) for byte, id in self.byte_tokens.items()}

    @cached_property
    def ordinary(self) -> dict[str, int]:
        """The tokens that are spelled as the text they stand for."""
        others = {*self.special, *self.fallback_bytes, self.unknown}
        return {spelling: id for spelling, id in self.ids.items() if id not in others}

    @cached_property
    def by_bytes(self) -> dict[bytes, int]:
        """Where two tokens stand for one text (`s` and `##s`, `a` and `<0x61>`), the plain one is meant."""
        order = sorted(self.spellings, key=lambda id: (self.continues(id) or id in self.fallback_bytes, id))
        return {self.bytes_of[id]: id for id in reversed(order)}

    @cached_property
    def longest(self) -> int:
        return max(map(len, self.ids), default=0)

    def read(self, spelling: str) -> bytes:
        """The text behind a stretch of a piece."""
        if self.byte_level:
            return read_bytes(spelling)
        return (spelling.replace(self.space, " ") if self.space else spelling).encode()

    def continues(self, id: int) -> bool:
        spelling = self.spellings[id]
        return bool(self.prefix) and spelling.startswith(self.prefix) and spelling != self.prefix

    def role(self, id: int) -> str:
        """One of unknown, special, fallback and ordinary."""
        if id == self.unknown:
            return "unknown"
        return "special" if id in self.special else "fallback" if id in self.fallback_bytes else "ordinary"

    @cached_property
    def alphabet(self) -> frozenset[str]:
        return frozenset(spelling for spelling in self.ids if len(spelling) == 1)

    def starts_plainly(self, piece: str) -> bool:
        """Whether a piece needs only ranks: it has no marks or unknown symbols, is not looked up, and cannot tie."""
        odd = self.prefix or self.suffix or self.scores or (self.whole_piece and piece in self.ids)
        return not odd and self.alphabet.issuperset(piece)

    def symbols(self, piece: str) -> list[Match]:
        """A token for each byte or character of a piece: where merging starts."""
        matches: list[Match] = []
        for at, symbol in enumerate(piece):
            if self.prefix or self.suffix:
                symbol = self.prefix * (at > 0) + symbol + self.suffix * (at == len(piece) - 1)
            if symbol in self.ids:
                matches.append((self.ids[symbol], at, at + 1))
            else:
                matches += self.cover(piece, at, at + 1)
        return self.fuse(matches)

    def cover(self, piece: str, start: int, end: int) -> list[Match]:
        """What stands in for text that is no token: its bytes, else the unknown token, else a gap."""
        stand_ins = [
            (self.byte_tokens.get(byte, GAP), at, at + 1)
            for at in range(start, end if self.byte_tokens else start)
            for byte in piece[at].encode()
        ]
        if stand_ins and all(id != GAP for id, _, _ in stand_ins):
            return stand_ins
        return [(GAP if self.unknown is None else self.unknown, start, end)]

    def fuse(self, matches: list[Match]) -> list[Match]:
        """Join neighbouring unknown tokens into one, if this vocabulary's library does."""
        if not self.fuse_unknown or len(matches) < 2:
            return matches
        fused: list[Match] = []
        for match in matches:
            if fused and match[0] == fused[-1][0] == self.unknown:
                match = (match[0], fused.pop()[1], match[2])
            fused.append(match)
        return fused

    def _bytes(self, id: int) -> bytes:
        spelling = self.spellings[id]
        if id in self.fallback_bytes:
            return self.fallback_bytes[id]
        if id in self.special or (id in self.added and self.byte_level and spelling not in self.ids):
            return spelling.encode()
        if self.continues(id):
            spelling = spelling.removeprefix(self.prefix)
        return self.read(spelling.removesuffix(self.suffix) or spelling)

    def _label(self, id: int) -> str:
        if id in self.fallback_bytes:
            return self.spellings[id]
        prefix = self.prefix if self.continues(id) else ""
        suffix = self.suffix if self.spellings[id][1:].endswith(self.suffix) else ""
        return prefix + label(self.bytes_of[id]) + suffix
