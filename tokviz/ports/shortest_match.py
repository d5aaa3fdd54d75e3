"""A WordPiece that takes the first token it finds, on text that is neither normalized nor split."""

from dataclasses import dataclass, replace

from ..encoder import Encoder
from ..labels import quote
from ..lexicon import Match
from ..record import Record
from ..schemes import Scheme, WordPiece
from ..switches import Inapplicable, Switch
from .wrapping import Told

MAX_BYTES = 20


@dataclass(frozen=True, eq=False, repr=False)
class ShortestMatch(Scheme):
    name = "shortest-match"

    def _first_hit(self, piece: str, start: int) -> Match | None:
        ids = self.lexicon.ids
        if piece[start] in ids:
            return ids[piece[start]], start, start + 1
        for end in range(start + 1, min(len(piece), start + MAX_BYTES) + 1):
            if (token := self.lexicon.prefix + piece[start:end]) in ids and len(piece[start:end].encode()) <= MAX_BYTES:
                return ids[token], start, end
        return None

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        matches: list[Match] = []
        while (start := matches[-1][2] if matches else 0) < len(piece):
            hit = self._first_hit(piece, start)
            made = [hit] if hit else self.lexicon.cover(piece, start, start + 1)
            matches += made
            if record:
                outcome = f"Take {quote(record.name(made[0]))}, the first hit; nothing longer is tried."
                if not hit:
                    outcome = f"No token starts with {record.quoted(start, start + 1)}, so {record.fate(made)}."
                record.steps.append(Told(record, made, start, made[-1][2], outcome))
        return matches


def _change(encoder: Encoder) -> Encoder:
    if objection := WordPiece.objection(encoder.lexicon):
        raise Inapplicable(objection)
    return replace(encoder, added=(), normalizers=(), splitters=(), scheme=ShortestMatch(encoder.lexicon))


SWITCH = Switch(
    "shortest-match",
    ("special tokens", "normalizer", "split", "scheme"),
    _change,
    "Words are spelled out letter by letter, and spaces and capitals are unknown.",
    "Normalize, split into words, and try the longest candidate first, with ## only inside a word.",
    ("bert", "in"),
)
