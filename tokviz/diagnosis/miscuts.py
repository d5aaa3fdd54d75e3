"""Ids that the tokenizer would never give for their text.

The text behind the ids is normalized already, and has its space in front. So only the split and the scheme are run on
it again, and what is found is a cut in another place.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from math import isclose
from typing import NamedTuple

from ..caching import once_per_object
from ..pipeline.encoder import Encoder
from ..pipeline.normalizers import Prefix
from ..pipeline.quick import quick_ids
from .row import IdRow, ranges_of

_STRAY_BYTES = re.compile("[\udc80-\udcff]")


class Miscut(NamedTuple):
    start: int
    end: int
    usual: list[int]  # the tokenizer's ids for the same text


def keeps_word_edges(encoder: Encoder) -> bool:
    """Where spaces are dropped and nothing marks their places, the ids do not say what the text was."""
    lexicon = encoder.lexicon
    marked = lexicon.byte_level or lexicon.space or lexicon.prefix or lexicon.suffix or " " in lexicon.ids
    return bool(marked) or not encoder.splitters


@once_per_object
def _cutting_alone(encoder: Encoder) -> Encoder:
    return replace(
        encoder,
        preparation=(),
        added=tuple(token for token in encoder.added if not token.special),
        normalizers=(),
        splitters=tuple(stage for stage in encoder.splitters if not isinstance(stage, Prefix)),
    )


def text_behind(encoder: Encoder, ids: list[int]) -> str:
    """The tokens' text, with a space between words. Bytes that are not UTF-8 become lone surrogates."""
    lexicon = encoder.lexicon
    parts: list[bytes] = []
    for id in ids:
        if lexicon.prefix and parts and not lexicon.continues(id):
            parts.append(b" ")
        parts.append(lexicon.bytes_of[id])
        if lexicon.suffix and lexicon.spellings[id].endswith(lexicon.suffix):
            parts.append(b" ")
    return b"".join(parts).decode(errors="surrogateescape")


def miscuts(row: IdRow) -> Iterator[Miscut]:
    if not keeps_word_edges(row.encoder):
        return
    lexicon = row.encoder.lexicon
    apart = {*lexicon.special, *lexicon.added, lexicon.unknown}
    runs = ranges_of(at for at in row.content if row.ids[at] not in apart)
    for run in runs:
        start, end = _whole_characters(row, *run)
        ids = row.ids[start:end]
        if not _STRAY_BYTES.search(text_behind(row.encoder, ids)):
            may_be_cut_short = run[1] + len(row.encoder.post_processor.after) >= row.content.stop
            for each in _miscuts_in(row.encoder, ids, may_be_cut_short):
                yield Miscut(start + each.start, start + each.end, each.usual)


def _whole_characters(row: IdRow, start: int, end: int) -> tuple[int, int]:
    """A row that was cut from a longer one may start or end inside a character, or start inside a word."""
    lexicon, ids = row.encoder.lexicon, row.ids

    def starts_inside(id: int) -> bool:
        return lexicon.continues(id) or b"\x80" <= lexicon.bytes_of[id] < b"\xc0"

    while start < end and starts_inside(ids[start]):
        start += 1
    for _ in range(8):
        if _STRAY_BYTES.match(text_behind(row.encoder, ids[max(start, end - 4) : end])[-1:]):
            end -= 1
    return start, end


def _miscuts_in(encoder: Encoder, ids: list[int], may_be_cut_short: bool) -> Iterator[Miscut]:
    lexicon = encoder.lexicon

    def encode(text: str) -> list[int]:
        return quick_ids(_cutting_alone(encoder), text.replace(" ", lexicon.space or " "))

    def cuts(ids: list[int]) -> dict[int, int]:
        """For each offset at which a token starts or ends, how many tokens lie before it."""
        offsets = accumulate((len(lexicon.bytes_of[id]) for id in ids), initial=0)
        return {offset: count for count, offset in enumerate(offsets)}

    text = text_behind(encoder, ids)
    usual = encode(text)
    if usual == ids:
        return
    # How the last characters are cut can depend on the word that followed them.
    continued = [encode(text + word)[: len(ids)] for word in ("x", " x", "1")] if may_be_cut_short else []
    given_cuts, usual_cuts = cuts(ids), cuts(usual)
    if ids in continued or max(given_cuts) != max(usual_cuts):
        return
    for first, last in pairwise(offset for offset in given_cuts if offset in usual_cuts):
        start, end = given_cuts[first], given_cuts[last]
        theirs = usual[usual_cuts[first] : usual_cuts[last]]
        if ids[start:end] != theirs and not _is_a_tie(encoder, ids[start:end], theirs):
            yield Miscut(start, end, theirs)


def _is_a_tie(encoder: Encoder, one: list[int], other: list[int]) -> bool:
    """Between two cuts of equal score, rounding decides, and that depends on all the text before."""
    if encoder.scheme.family != "scores":
        return False
    totals = [sum(encoder.lexicon.scores.get(id, 0) for id in ids) for ids in (one, other)]
    return isclose(*totals, abs_tol=0.01)
