"""What sort of thing each token is. docs/metrics.md defines the kinds."""

from functools import cache
from math import nan
from typing import NamedTuple

import regex

from ..display import DataFrame, table
from ..pipeline.encoder import Encoder
from ..pipeline.quick import quick_ids
from ..schemes.ancestry import final_merges
from ..schemes.lexicon import Lexicon

KINDS = ("word start", "continuation", "digits", "punctuation", "whitespace", "byte", "partial UTF-8", "special")
_LETTER = regex.compile(r"[\p{L}\p{M}]")
_DIGIT = regex.compile(r"\p{N}")


class TokenClass(NamedTuple):
    kind: str
    script: str  # of its first letter


@cache
def _token_class(kind: str, first_letter: str | None) -> TokenClass:
    from fontTools import unicodedata

    if first_letter is None:
        return TokenClass(kind, "none")
    return TokenClass(kind, unicodedata.script_name(unicodedata.script(first_letter), "Unknown"))


def common_spelling(lexicon: Lexicon, id: int) -> bytes:
    """A token's bytes with a space in front if it starts a word, however its own vocabulary marks that."""
    starts_word = lexicon.prefix and not lexicon.continues(id)
    return b" " + lexicon.bytes_of[id] if starts_word else lexicon.bytes_of[id]


def classify(lexicon: Lexicon, id: int) -> TokenClass:
    role = lexicon.role(id)
    if role != "ordinary":
        return TokenClass("byte" if role == "fallback" else "special", "none")
    data = common_spelling(lexicon, id)
    text = data.decode(errors="ignore")
    letter = _LETTER.search(text)
    if len(text.encode()) < len(data):
        kind = "byte" if len(data) == 1 else "partial UTF-8"
    elif letter:
        kind = "word start" if text.startswith(" ") else "continuation"
    elif text.isspace():
        kind = "whitespace"
    else:
        kind = "digits" if _DIGIT.search(text) else "punctuation"
    return _token_class(kind, letter[0] if letter else None)


def is_unreachable(encoder: Encoder, id: int, kind: str) -> bool:
    """Whether an ordinary token that is whole text fails to encode back to itself."""
    if kind in ("special", "byte", "partial UTF-8"):
        return False
    lexicon = encoder.lexicon
    if lexicon.continues(id) or quick_ids(encoder, lexicon.bytes_of[id].decode()) == [id]:
        return False
    if not (lexicon.space or lexicon.suffix or lexicon.end_of_word):
        return True
    # Markers go on by position, so text alone cannot ask for these tokens; the scheme is asked directly.
    spelling = lexicon.spellings[id]
    if lexicon.suffix and not spelling.endswith(lexicon.suffix):
        return False
    return encoder.scheme.ids(spelling.removesuffix(lexicon.suffix)) != [id]


def token_table(encoder: Encoder) -> DataFrame:
    lexicon = encoder.lexicon
    final = final_merges(lexicon)
    depths: dict[int, int] = {}
    for id in sorted(final, key=lambda id: len(lexicon.bytes_of[id])):  # halves are shorter, so they come first
        depths[id] = 1 + max(depths.get(final[id].left, 0), depths.get(final[id].right, 0))
    rows = []
    for id in sorted(lexicon.spellings):
        data = lexicon.bytes_of[id]
        rank = final[id].rank if id in final and not lexicon.scores else None
        depth = None if lexicon.merges is None else depths.get(id, 0)
        kind, script = classify(lexicon, id)
        facts = id, lexicon.label_of[id], data, len(data), kind, script, rank, lexicon.scores.get(id, nan), depth
        rows.append((*facts, kind == "partial UTF-8", is_unreachable(encoder, id, kind)))
    columns = ["id", "label", "bytes", "length", "kind", "script", "rank", "score", "depth"]
    return table(rows, [*columns, "partial_utf8", "unreachable"]).astype({"rank": "Int64", "depth": "Int64"})
