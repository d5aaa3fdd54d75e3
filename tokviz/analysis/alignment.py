"""Lining several tokenizations of one text up against each other."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..lexicon import GAP, Match
from ..tokens import Piece, Token, Tokenization

Position = tuple[int, float]  # a character, and how many of its bytes lie before the cut
_INSERTED = 1 / 64  # the width given to a token that stands for no text, such as a prefix space
_LAST_CHARACTER = re.compile(rb"(?s)[^\x80-\xbf][\x80-\xbf]*\Z|\Z")


class Item(NamedTuple):
    """A token or a gap, with exact ends."""

    low: Position
    high: Position
    role: str  # gap, or the token's role in its vocabulary
    token: Token
    piece: Piece | None = None
    match: Match = (GAP, 0, 0)

    @property
    def characters(self) -> range:
        return range(self.low[0], self.high[0] + (self.high[1] >= 1))


class Segment(NamedTuple):
    """A smallest stretch whose ends are cuts in every row."""

    low: Position
    high: Position
    rows: list[list[Item]]

    @property
    def start(self) -> int:
        return self.low[0]

    @property
    def end(self) -> int:
        return self.high[0] + (self.high[1] >= 1)


def items_of(tokens: Tokenization) -> list[Item]:
    items, reached, placed = [], (0, 0.0), tokens._placed
    for at, (token, piece, match) in enumerate(placed):
        low, high = max(reached, (token.start, 0)), (token.end, 0.0)
        if token.start == token.end:
            if piece and reached < low and tokens.text[token.start - 1].isspace():
                low = token.start - 1, 0  # a marker put back for a space that the split took out
            else:
                high = low[0], low[1] + _INSERTED
        elif at + 1 < len(placed) and placed[at + 1][0].start < token.end:
            shared = max(low[0], placed[at + 1][0].start)
            if shared == low[0]:
                own = token.bytes if tokens.text[shared] == " " else token.bytes.lstrip(b" ")
                high = shared, int(low[1]) + max(1, len(own))
            else:
                high = shared, max(1, len(_LAST_CHARACTER.findall(token.bytes[-4:])[0]))
        reached = max(high, (low[0], low[1] + _INSERTED))
        items.append(Item(low, reached, tokens._role(token), token, piece, match))
    gaps = [Item((start, 0), (end, 0), "gap", Token(GAP, b"", "", start, end)) for start, end in tokens.gaps]
    return sorted(items + gaps, key=lambda item: item.low) if gaps else items


def align(rows: Sequence[Tokenization]) -> list[Segment]:
    """Text that a row removes by design is in none of its items, so that row may be cut anywhere in it."""
    everything = [(item, row) for row, tokens in enumerate(rows) for item in items_of(tokens)]
    segments: list[Segment] = []
    for item, row in sorted(everything, key=lambda each: each[0].low):
        if not segments or item.low >= segments[-1].high:
            segments.append(Segment(item.low, item.high, [[] for _ in rows]))
        elif item.high > segments[-1].high:
            segments[-1] = segments[-1]._replace(high=item.high)
        segments[-1].rows[row].append(item)
    return segments
