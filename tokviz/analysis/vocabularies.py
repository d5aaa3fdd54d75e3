"""What a vocabulary holds, and how two overlap. docs/metrics.md defines each figure."""

from collections import Counter
from functools import cache
from itertools import product
from math import nan
from statistics import fmean, median
from typing import TYPE_CHECKING

import regex

from ..errors import TokvizError
from ..formats.loading import Source, load
from ..labels import distinct
from ..lexicon import Lexicon
from ..result import table
from ..schemes.ancestry import births
from ..tokenizer import Tokenizer

if TYPE_CHECKING:
    import pandas as pd

KINDS = ("word start", "continuation", "digits", "punctuation", "whitespace", "byte", "partial UTF-8", "special")
_LETTER = regex.compile(r"[\p{L}\p{M}]")
_DIGIT = regex.compile(r"\p{N}")


def named(sources: tuple[Source, ...]) -> dict[str, Tokenizer]:
    if not sources:
        raise TokvizError("Give at least one tokenizer.")
    tokenizers = [load(each) for each in sources]
    return dict(zip(distinct([tok.name for tok in tokenizers]), tokenizers))


@cache
def _script(letter: str) -> str:
    from fontTools import unicodedata

    return str(unicodedata.script_name(unicodedata.script(letter), "Unknown"))


def common_spelling(lexicon: Lexicon, id: int) -> bytes:
    """A token's bytes with a space in front if it starts a word, however its own vocabulary marks that."""
    starts_word = lexicon.prefix and not lexicon.continues(id)
    return b" " + lexicon.bytes_of[id] if starts_word else lexicon.bytes_of[id]


def classify(lexicon: Lexicon, id: int) -> tuple[str, str]:
    """A token's kind, and the script of its first letter."""
    role, data = lexicon.role(id), common_spelling(lexicon, id)
    if role != "ordinary":
        return "byte" if role == "fallback" else "special", "none"
    text = data.decode(errors="ignore")
    letter = _LETTER.search(text)
    script = _script(letter[0]) if letter else "none"
    if len(text.encode()) < len(data):
        return "byte" if len(data) == 1 else "partial UTF-8", script
    if letter:
        return "word start" if text[0] == " " else "continuation", script
    return "whitespace" if text.isspace() else "digits" if _DIGIT.search(text) else "punctuation", script


def token_frame(lexicon: Lexicon) -> "pd.DataFrame":
    born = births(lexicon) if lexicon.merges is not None else {}
    depths: dict[int, int] = {}
    for id in sorted(born, key=lambda id: len(lexicon.bytes_of[id])):  # halves are shorter, so they come first
        depths[id] = 1 + max(depths.get(born[id].left, 0), depths.get(born[id].right, 0))
    rows = (
        (
            *(id, lexicon.label_of[id], lexicon.bytes_of[id], len(lexicon.bytes_of[id]), *classify(lexicon, id)),
            born[id].rank if id in born and not lexicon.scores else None,
            lexicon.scores.get(id, nan),
            None if lexicon.merges is None else depths.get(id, 0),
        )
        for id in sorted(lexicon.spellings)
    )
    columns = ["id", "label", "bytes", "length", "kind", "script", "rank", "score", "depth"]
    return table(rows, columns).astype({"rank": "Int64", "depth": "Int64"})


def _unreachable(tok: Tokenizer, id: int) -> bool:
    """Whether an ordinary token that is whole text fails to encode back to itself."""
    encoder, lexicon = tok._encoder, tok._encoder.lexicon
    text, spelling = lexicon.bytes_of[id].decode(), lexicon.spellings[id]
    if lexicon.continues(id) or encoder.ids(text) == [id]:
        return False
    if not (lexicon.space or lexicon.suffix):
        return True
    # Markers go on by position, so text alone cannot ask for these tokens; the scheme is asked directly.
    if lexicon.suffix and not spelling.endswith(lexicon.suffix):
        return False
    return [match[0] for match in encoder.scheme.cut(spelling.removesuffix(lexicon.suffix))] != [id]


def vocab_stats(*tokenizers: Source) -> "pd.DataFrame":
    """A row per tokenizer: its size, odd tokens, lengths in bytes, and shares by kind and script."""
    import pandas as pd

    rows = []
    for name, tok in named(tokenizers).items():
        lexicon = tok._encoder.lexicon
        classes = {id: classify(lexicon, id) for id in lexicon.spellings}
        kinds, scripts = (Counter(each[part] for each in classes.values()) for part in (0, 1))
        lengths = [len(lexicon.bytes_of[id]) for id, (kind, _) in classes.items() if kind != "special"] or [0]
        whole = (id for id, (kind, _) in classes.items() if kind not in ("special", "byte", "partial UTF-8"))
        rows.append(
            {
                "tokenizer": name,
                "size": len(classes),
                "partial_utf8": kinds["partial UTF-8"],
                "unreachable": sum(_unreachable(tok, id) for id in whole),
                "mean_length": fmean(lengths),
                "median_length": median(lengths),
                "max_length": max(lengths),
                **{f"kind: {kind}": kinds[kind] / len(classes) for kind in KINDS},
                **{f"script: {script}": count / len(classes) for script, count in scripts.most_common()},
            }
        )
    return pd.DataFrame(rows).fillna(0)


def vocab_overlap(*tokenizers: Source) -> "pd.DataFrame":
    """A row per ordered pair of tokenizers: the tokens they share, as a count, a share of the first, and Jaccard."""
    spelled = {
        name: {common_spelling(lexicon, id) for id in lexicon.spellings if lexicon.role(id) == "ordinary"}
        for name, tok in named(tokenizers).items()
        for lexicon in [tok._encoder.lexicon]
    }
    rows = (
        (a, b, shared, shared / max(1, len(spelled[a])), shared / max(1, len(spelled[a] | spelled[b])))
        for a, b in product(spelled, repeat=2)
        for shared in [len(spelled[a] & spelled[b])]
    )
    return table(rows, ["tokenizer", "other", "shared", "share", "jaccard"])
