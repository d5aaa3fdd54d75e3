"""Encoding a long text in chunks, with no change to any token.

A place is a safe boundary if a piece ends there, or if it lies between two symbols that no token holds side by side.
The stages are run up to it from the boundary before, which is known to be safe, and again from just in front of it. If
both runs cut there, the text after it needs nothing of the text before.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from zlib import crc32

import regex

from ..caching import Memo, once_per_object
from ..formats.patterns import in_dialect
from ..pipeline.encoder import Encoder
from ..pipeline.normalizers import Replace
from ..pipeline.piece import Piece, Range
from ..pipeline.results import Tokenization
from ..pipeline.special_tokens import PostProcessor
from ..pipeline.splitters import Pattern, Splitter
from ..pipeline.trace import cut_pieces, kept_records
from ..schemes.lexicon import Lexicon
from ..schemes.scheme import Record

# After something visible, and not inside a glyph.
_CANDIDATE = regex.compile(
    r"(?V1)(?<=[[\p{L}\p{N}\p{P}\p{S}]--\p{RI}])(?=[[\s\p{L}\p{N}\p{P}\p{S}]--[\p{Sk}\p{GCB=V}\p{GCB=T}]])"
)
# A class, a dot or a group that may repeat without limit.
_REPEATED = regex.compile(r"(?:\\.(*SKIP)(*FAIL))|(\[(?:\\.|[^\]\\])*\]|[.)])(?:[*+]|\{\d*,\})")
SPREAD = 400


@once_per_object
def margin(encoder: Encoder) -> int:
    """How far the stages may look to either side of a chunk."""
    return 64 + max((len(token.content) for token in encoder.added), default=0)


def _split_around(
    encoder: Encoder, text: str, start: int, end: int, split_special_tokens: bool = False
) -> Tokenization:
    """The stages before the scheme, on a range of the text with its margins."""
    around = Piece.of(text).slice(max(0, start - margin(encoder)), end + margin(encoder))
    found = encoder.find_special_tokens(around, split_special_tokens)
    normalized = encoder.normalize(found, split_special_tokens)
    return Tokenization(encoder, "", text, found, normalized, *encoder.split(normalized))


def _within(tokens: Tokenization, start: int, end: int) -> Tokenization:
    """A piece that reaches across a boundary is cut off there."""
    pieces = []
    for piece in tokens.pieces:
        low = piece.first_from(start)
        high = piece.first_from(end) if end < len(tokens.text) else len(piece.text)
        if low < high:
            pieces.append(piece.slice(low, high, piece.added_id))
    unmatched = [(max(low, start), min(high, end)) for low, high in tokens.unmatched if low < end and high > start]
    return replace(tokens, pieces=pieces, unmatched=unmatched)


def at_the_ends(bos_and_eos: PostProcessor, text: str, start: int, end: int) -> PostProcessor:
    """Only the first range of a text has BOS, and only the last has EOS."""
    return PostProcessor(bos_and_eos.before if start <= 0 else (), bos_and_eos.after if end >= len(text) else ())


def trace_chunk(
    encoder: Encoder, name: str, text: str, chunk: Range, carry: float, records: dict[str, Record] | None
) -> tuple[Tokenization, float]:
    """The text between two boundaries, and the carry for the next chunk. It has steps if it is given `records`."""
    tokens = _within(_split_around(encoder, text, *chunk), *chunk)
    has_steps = records is not None
    carry = cut_pieces(encoder, tokens.pieces, has_steps, records if has_steps else kept_records(encoder), carry)
    bos_and_eos = at_the_ends(encoder.post_processor.when(add_special_tokens=False), text, *chunk)
    return replace(tokens, name=name, bos_and_eos=bos_and_eos, has_steps=has_steps), carry


def with_steps(tokens: Tokenization, end: int) -> Tokenization:
    """If it has no steps, it is traced again, as far as a boundary."""
    if tokens.has_steps:
        return tokens
    again = _within(_split_around(tokens.encoder, tokens.text, 0, end, tokens.split_special_tokens), 0, end)
    pieces = again.pieces[: len(tokens.pieces)]
    cut_pieces(tokens.encoder, pieces)
    return replace(tokens, pieces=pieces, unmatched=again.unmatched, has_steps=True)


@once_per_object
def _held_together(lexicon: Lexicon) -> Mapping[str, bool]:
    spellings = "\0".join(lexicon.ordinary)
    return Memo(spellings.__contains__)


def _looks_far(pattern: Pattern) -> bool:
    """Whether one match may depend on text many words away, as a quoted string does on its closing quote."""
    for repeated in _REPEATED.findall(pattern.source) if not pattern.trusted else ():
        if repeated.startswith(")") or repeated == ".":
            return True
        if repeated.startswith("["):
            with suppress(regex.error):  # the inner half of a nested class
                matches = in_dialect(repeated, pattern.dialect).compiled.fullmatch
                if matches(" ") and matches("e"):
                    return True
    return False


@once_per_object
def _has_boundaries(encoder: Encoder) -> bool:
    stages = (*encoder.normalizers, *encoder.splitters)
    return not any(_looks_far(stage.pattern) for stage in stages if isinstance(stage, Replace | Splitter))


class _Cuts:
    """Where one encoder's tokens are sure to end, in one range of a text."""

    def __init__(self, encoder: Encoder, text: str, start: int, end: int) -> None:
        self.encoder = encoder
        self.pieces = _split_around(encoder, text, start, end).pieces

    def __contains__(self, position: int) -> bool:
        at = bisect_left(self.pieces, position, key=lambda piece: piece.start)
        if at == 0:
            return True
        piece = self.pieces[at - 1]
        if piece.end <= position:
            return True
        return not piece.is_added and self._separates(piece, piece.first_from(position))

    def _separates(self, piece: Piece, at: int) -> bool:
        encoder, lexicon = self.encoder, self.encoder.lexicon
        if not encoder.scheme.separable or lexicon.prefix or lexicon.suffix or at == len(piece.text):
            return False
        if piece.origin(at - 1, at)[1] > piece.origin(at, at + 1)[0]:  # both came from one character
            return False
        before, after = encoder.spell(piece.text[max(0, at - 200) : at]), encoder.spell(piece.text[at : at + 200])
        if lexicon.whole_piece and (before in lexicon.ids or after in lexicon.ids):  # a part would be looked up
            return False
        left, right = before[-1], after[0]
        return left in lexicon.ids and right in lexicon.ids and not _held_together(lexicon)[left + right]


def next_boundary(encoders: Sequence[Encoder], text: str, start: int, earliest: int) -> int:
    """A safe boundary for all the encoders, soon after `earliest`, or the text's end. `start` is one before that.

    Which one is chosen depends only on the text around it, so an edit elsewhere seldom moves it.
    """
    spread = SPREAD
    while earliest + spread < len(text) and all(map(_has_boundaries, encoders)):
        latest = earliest + spread
        cuts = [_Cuts(encoder, text, start, latest) for encoder in encoders]
        candidates = [found.start() for found in _CANDIDATE.finditer(text, max(1, earliest), latest)]
        for place in sorted(candidates, key=lambda place: crc32(text[place - 8 : place + 8].encode(errors="replace"))):
            from_just_before = (_Cuts(encoder, text, place, place) for encoder in encoders)
            if all(place in each for each in chain(cuts, from_just_before)):
                return place
        earliest = latest
        spread *= 2
    return len(text)
