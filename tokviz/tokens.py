"""Tokens with their place in the text, and the pieces they were cut from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, overload

from .errors import whole_number
from .labels import plural, quote, shorten, visible
from .lexicon import GAP, Match
from .pipeline.stage import Range, Span
from .record import Record, Step, replay
from .result import Result, table
from .schemes.scheme import Scheme

if TYPE_CHECKING:
    import pandas as pd

    from .encoder import Encoder
    from .ports.targets import Targets

Recall = Callable[[tuple[str, Scheme]], Record]  # the record of a piece under a scheme


class Token(NamedTuple):
    id: int
    bytes: bytes  # the text it stands for, free of markers
    label: str  # for people to read
    start: int  # into the user's own string; tokens that share a character share its span
    end: int


@dataclass(slots=True, eq=False, repr=False)
class Piece:
    """What the split handed to the scheme, or a special token, which no scheme sees."""

    _encoder: "Encoder"
    _span: Span
    _matches: Sequence[Match]
    _scheme: Scheme | None = None
    _recall: Recall | None = None

    @property
    def text(self) -> str:
        """The piece as normalized."""
        return self._span.text

    @property
    def start(self) -> int:
        return self._span.starts[0]

    @property
    def end(self) -> int:
        return self._span.ends[-1]

    @property
    def symbols(self) -> list[str]:
        """Labels of the bytes or characters that the scheme worked on."""
        record = self._record
        return [record.text(at, at + 1) for at in range(len(record.piece))]

    @property
    def steps(self) -> list[Step]:
        return list(self._record.steps)

    def after(self, steps: int) -> list[Token]:
        """The tokens as they stood after that many steps, found by replaying them."""
        record = self._record
        done = record.steps[: whole_number(steps, "steps", 0, len(record.steps))]
        return [token for token, _, _ in self._place(replay(record.initial, done))]

    @property
    def _record(self) -> Record:
        if self._scheme and self._recall:
            return self._recall((self.text, self._scheme))
        return self._encoder.found(self.text, self._matches[0][0])

    @property
    def _units(self) -> Span:
        """The span that matches index."""
        spelling = self._encoder.spelling
        return spelling.follow(self._span) if spelling and self._scheme and not self.text.isascii() else self._span

    def _near(self, window: Range) -> "Piece":
        if self.start >= window[0] and self.end <= window[1]:
            return self
        _, starts, ends = self._units
        return replace(
            self, _matches=[m for m in self._matches if starts[m[1]] <= window[1] and ends[m[2] - 1] >= window[0]]
        )

    def _place(self, matches: Iterable[Match]) -> Iterator["Placed"]:
        lexicon, shift, (_, starts, ends) = self._encoder.lexicon, self._encoder.shift, self._units
        for match in matches:
            id, start, end = match
            if id != GAP:
                token = Token(id + shift, lexicon.bytes_of[id], lexicon.label_of[id], starts[start], ends[end - 1])
                yield token, self, match

    def __repr__(self) -> str:
        return f"<Piece {quote(visible(self.text[:50]))} at {self.start}:{self.end}>"


Placed = tuple[Token, Piece | None, Match]


@dataclass(frozen=True, eq=False, repr=False)
class Tokenization(Result, Sequence[Token]):
    """A text cut into tokens: a sequence of `Token`."""

    text: str
    _name: str
    _encoder: "Encoder"
    _pieces: list[Piece]
    _unmatched: list[Range]  # text that no piece took
    _frame: tuple[Sequence[int], Sequence[int]] = ((), ())
    _room: int | None = None  # how many tokens max_length leaves inside the frame

    @cached_property
    def _placed(self) -> list["Placed"]:
        """Each token with its piece and its match there. The frame's have no piece, and an empty span."""
        lexicon, shift = self._encoder.lexicon, self._encoder.shift
        before, after = (
            [(Token(id + shift, lexicon.bytes_of[id], lexicon.label_of[id], at, at), None, (id, 0, 0)) for id in ids]
            for ids, at in zip(self._frame, (0, len(self.text)))
        )
        body = [each for piece in self._pieces for each in piece._place(piece._matches)]
        return [*before, *body[: self._room], *after]

    @cached_property
    def _tokens(self) -> list[Token]:
        return [token for token, _, _ in self._placed]

    @property
    def ids(self) -> list[int]:
        return [token.id for token in self._tokens]

    @cached_property
    def gaps(self) -> list[Range]:
        """The (start, end) of each stretch of text that was lost because nothing matched it."""
        lost = list(self._unmatched)
        for piece in self._pieces:
            if missed := [match[1:] for match in piece._matches if match[0] == GAP]:
                units = piece._units
                lost += (units.origin(*each) for each in missed)
        gaps: list[Range] = []
        for start, end in sorted(lost):
            if gaps and start <= gaps[-1][1]:
                gaps[-1] = gaps[-1][0], max(end, gaps[-1][1])
            elif start < end:
                gaps.append((start, end))
        return gaps

    def _role(self, token: Token) -> str:
        return self._encoder.lexicon.role(token.id - self._encoder.shift)

    def targets(self) -> "Targets":
        """What a language model learns to predict at each token: the ids moved left by one, then EOS."""
        from .ports.targets import targets

        return targets(self)

    def _near(self, window: Range) -> "Tokenization":
        """Only the tokens in or next to a stretch of the text, so that drawing it costs no more than its size."""
        start, end = window
        if start <= 0 and end >= len(self.text):
            return self
        pieces = [piece._near(window) for piece in self._pieces if piece.start <= end and piece.end >= start]
        frame = self._frame[0] if start <= 0 else (), self._frame[1] if end >= len(self.text) else ()
        return replace(self, _pieces=pieces, _frame=frame)

    def _totals(self) -> str:
        return totals(len(self), sum(self._role(token) == "unknown" for token in self), len(self.gaps))

    def to_frame(self) -> "pd.DataFrame":
        """A row per token."""
        return table(self._tokens, Token._fields)

    @overload
    def __getitem__(self, index: int) -> Token: ...
    @overload
    def __getitem__(self, index: slice) -> list[Token]: ...
    def __getitem__(self, index: int | slice) -> Token | list[Token]:
        return self._tokens[index]

    def __iter__(self) -> Iterator[Token]:
        return iter(self._tokens)

    def __len__(self) -> int:
        return len(self._tokens)

    def __repr__(self) -> str:
        labels = "|".join(token.label for token in self._tokens[:80]) or "no tokens"
        notes = [plural(len(self), "token")] * (len(labels) > 80) + [plural(len(self.gaps), "gap")] * bool(self.gaps)
        return f"<Tokenization: {'; '.join([shorten(labels, 80), *notes])}>"


def totals(tokens: int, unknown: int, gaps: int = 0) -> str:
    """A count never stands without what it leaves out: a tokenizer that discards text looks cheap."""
    return plural(tokens, "token") + f", {unknown:,} unknown" * bool(unknown) + f", {plural(gaps, 'gap')}" * bool(gaps)
