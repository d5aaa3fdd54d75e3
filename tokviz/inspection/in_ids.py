"""Findings in the ids themselves."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from ..core.labels import quote, quote_cut
from ..core.memo import once_per_object
from ..engine.encoder import Encoder
from ..engine.quick import quick_ids
from .cuts import miscuts
from .finding import Finding
from .markers import markers_of
from .row import IdRow


def findings_in_ids(row: IdRow) -> Iterator[Finding]:
    start = row.content.start
    if row.markers.bos is not None and row.ids[start : min(start + 2, row.content.stop)] == [row.markers.bos] * 2:
        yield double_bos(row.encoder, start)
    yield from _specials_as_text(row)
    if found := list(miscuts(row)):
        usual = quote_cut(row.encoder.lexicon.label_of[id] for id in found[0].usual[:40])
        yield Finding(
            "non-canonical",
            [(each.start, each.end) for each in found],
            f"The ids have {row.quoted(found[0].start, found[0].end)} where the tokenizer gives {usual} for the same "
            "text. The row does not show why: parts that were encoded apart, a model's own sampling, or a library "
            "that splits or merges otherwise than this file would each do it.",
            "Compare the tokenizer that made the row with this one, with tokviz.diff. If they agree, look for a "
            "place where ids were joined, as after a prompt that ends in a space.",
        )


def double_bos(encoder: Encoder, start: int = 0) -> Finding:
    bos = markers_of(encoder).bos
    assert bos is not None
    seen = f"The ids open with {quote(encoder.lexicon.label_of[bos])} twice, where the model expects one at most."
    if bos in markers_of(encoder).pads:
        seen += " (This token also pads, so pass this over if the row is padded on the left.)"
    return Finding(
        "double-bos",
        [(start, start + 2)],
        seen,
        "Add it in one place. A chat template writes its own, so encode its text with add_special_tokens=False.",
    )


@once_per_object
def _spelled_out(encoder: Encoder) -> dict[bytes, int]:
    """Each special token as its text comes out in ordinary tokens, which for BERT is in lower case."""
    lexicon = encoder.lexicon
    spelled = {}
    for id in sorted(lexicon.special):
        ids = quick_ids(encoder, lexicon.spellings[id], specials_as_text=True)
        text = b"".join(lexicon.bytes_of[each] for each in ids).strip()
        if len(ids) > 1 and len(text) > 2 and lexicon.special.isdisjoint(ids):
            spelled[text] = id
    return spelled


def _specials_as_text(row: IdRow) -> Iterator[Finding]:
    lexicon, spelled = row.encoder.lexicon, _spelled_out(row.encoder)
    if not spelled:
        return
    parts = [b"\0" if id in lexicon.special else lexicon.bytes_of[id] for id in row.ids]
    ends = list(accumulate(map(len, parts)))
    found = list(re.finditer(b"|".join(map(re.escape, spelled)), b"".join(parts)))
    if found:
        meant = spelled[found[0][0]]
        yield Finding(
            "special-as-text",
            [(bisect_right(ends, each.start()), bisect_left(ends, each.end()) + 1) for each in found],
            f"{quote(lexicon.label_of[meant])} is spelled out in ordinary tokens. The model takes that for text, and "
            f"not for the special token with id {row.encoder.entries[meant].id}.",
            "If the special token was meant, let the tokenizer find it: look at split_special_tokens, "
            "allowed_special or parse_special. In text that others wrote, this is the safe form.",
        )
