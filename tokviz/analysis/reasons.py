"""Why two tokenizers part, read from their records."""

from collections.abc import Sequence
from typing import NamedTuple

from ..labels import number, plural, quote, visible
from ..lexicon import Memo
from ..record import Record
from ..schemes.merge_steps import Lookup, MergeStep, worth
from ..tokens import Tokenization
from .alignment import Item, Segment


def cut_label(items: Sequence[Item]) -> str:
    return "|".join("(lost)" if item.role == "gap" else item.token.label for item in items)


class Side(NamedTuple):
    tokens: Tokenization
    items: list[Item]
    name: str

    @property
    def scheme(self) -> str:
        return self.tokens._encoder.scheme.name

    @property
    def cut(self) -> str:
        return quote(cut_label(self.items[:40])) if self.items else "nothing"

    @property
    def first(self) -> str:
        return quote(self.items[0].token.label)

    @property
    def reach(self) -> int:
        """The length of its first token, in symbols."""
        return self.items[0].match[2] - self.items[0].match[1]


class Reasons:
    def __init__(self, rows: Sequence[Tokenization], names: Sequence[str]) -> None:
        self.rows, self.names = rows, names
        lexicons = [row._encoder.lexicon for row in rows]
        self.one_vocabulary: Memo[tuple[int, int], bool] = Memo(
            lambda pair: lexicons[pair[0]] is lexicons[pair[1]] or lexicons[pair[0]].ids == lexicons[pair[1]].ids
        )
        self.merge_across: Memo[Record, dict[int, MergeStep]] = Memo(
            lambda record: {step._right[1]: step for step in record.steps if isinstance(step, MergeStep)}
        )

    def explain(self, segment: Segment, first: int, second: int) -> str:
        a, b = (Side(self.rows[at], segment.rows[at], self.names[at]) for at in (first, second))
        plain = f"{a.name} has {a.cut} where {b.name} has {b.cut}."
        if losses := [loss for side in (a, b) if (loss := _loss(side))]:
            return " ".join([plain, *losses])
        if not (a.items and b.items):
            return plain
        if not self.one_vocabulary[first, second]:
            return " ".join([plain, *_missing(a, b), *_missing(b, a)])
        if cut_label(a.items) == cut_label(b.items):
            return f"{a.name} gives {a.first} the id {a.items[0].token.id}, and {b.name} {b.items[0].token.id}."
        if len({b"".join(item.token.bytes for item in side.items) for side in (a, b)}) > 1:
            return f"{plain} Their schemes were handed different text."
        return self._decisive(a, b) or self._decisive(b, a) or plain

    def _decisive(self, own: Side, other: Side) -> str | None:
        """What in `own` kept it from making the token that `other` starts with."""
        piece, (_, start, _) = own.items[0].piece, own.items[0].match
        if piece is None or other.items[0].piece is None:
            return None
        if other.items[0].piece._scheme is None:
            return f"{other.name} recognises the special token {other.first}; {own.name} reads it as text, {own.cut}."
        if piece._scheme is None:
            return None
        record = piece._record
        if start + other.reach > len(record.piece):
            return (
                f"{other.name} makes {other.first}. In {own.name} the split ends a piece after "
                f"{record.quoted(start, len(record.piece))}, and no token may reach across that."
            )
        if own.scheme == other.scheme:
            return None
        takes = _takes(other)
        if own.scheme == "rank-merge":
            if record.steps and isinstance(record.steps[0], Lookup):
                return f"{takes} Rank-merge finds the whole piece, {own.first}, in the vocabulary."
            if step := self.merge_across[record].get(start + other.reach):
                outcome = f"{other.first} can never form" if other.reach > 1 else "the cut is gone for good"
                return (
                    f"{takes} Rank-merge first joins {step._pair(step._left, step._right)} "
                    f"({worth(record.lexicon, step.rank)}) across that cut, so {outcome}."
                )
            return f"{takes} Rank-merge never builds that longer token: it gets to {own.cut}, and no merge joins those."
        if own.scheme == "unigram":
            ours, theirs = (sum(record.lexicon.scores.get(i.match[0], 0) for i in s.items) for s in (own, other))
            return f"{takes} Unigram weighs whole paths: {own.cut} totals {number(ours)}, {other.cut} {number(theirs)}."
        if own.scheme == "fewest-tokens" and other.scheme not in ("rank-merge", "unigram"):
            count = plural(len(own.items), "token")
            return f"{takes} That makes {len(other.items)} in all, where the shortest path, {own.cut}, has {count}."
        return None


def _takes(side: Side) -> str:
    if side.scheme in ("greedy-trie", "wordpiece"):
        return (
            f"{'Greedy' if side.scheme == 'greedy-trie' else 'WordPiece'} takes {side.first}, the longest token here."
        )
    return f"{side.scheme.capitalize()} starts with {side.first}."


def _loss(side: Side) -> str | None:
    for item in side.items:
        if item.role in ("gap", "unknown"):
            text = quote(visible(side.tokens.text[item.token.start : item.token.end][:100]))
            return f"{side.name} cannot cover {text}, so it {'is lost' if item.role == 'gap' else 'is unknown'}."
    return None


def _missing(own: Side, other: Side) -> list[str]:
    """The first of `own`'s tokens that the other vocabulary lacks, however it marks a word's start."""
    vocabulary = other.tokens._encoder.lexicon.by_bytes
    for token in (item.token for item in own.items):
        if token.bytes.strip() and not any(
            form in vocabulary for form in (token.bytes, token.bytes.lstrip(b" "), b" " + token.bytes)
        ):
            return [f"The vocabulary of {other.name} has no {quote(token.label)}."]
    return []
