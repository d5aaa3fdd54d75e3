"""Short texts that tell the known mistakes apart."""

import random
import re
from collections.abc import Callable, Sequence
from math import comb

from ..comparison.search import shrink
from ..comparison.texts import PROBES
from ..switches import find_switch
from ..tokenizer import Tokenizer


def special_probes(tok: Tokenizer) -> list[str]:
    return [f"a{token.content} b{token.content}c" for token in tok.encoder.added if token.special][:3]


def vocabulary_probes(tok: Tokenizer) -> list[str]:
    """Words made of this vocabulary's own tokens, picked so that every two schemes differ on one."""
    lexicon, rng = tok.encoder.lexicon, random.Random(0)
    offered = tok.offered()
    schemes = [tok, *(tok.using(name) for name in offered if find_switch(name).stages == ("scheme",))]
    ids = list(lexicon.ordinary.values())
    words: list[str] = []
    parted: set[tuple[int, int]] = set()  # the pairs of schemes that some word tells apart
    for _ in range(400 if ids else 0):
        parts = [lexicon.bytes_of[rng.choice(ids)].decode(errors="ignore") for _ in range(rng.randint(1, 3))]
        word = (parts[0] + "".join(part.strip() for part in parts[1:]))[:60]
        results = [each.encode(word) for each in schemes]
        apart = {(a, b) for a in range(len(results)) for b in range(a) if results[a] != results[b]}
        if (apart - parted or len(words) < 3) and word.isprintable():
            words.append(word)
            parted |= apart
        if len(words) >= 3 and len(parted) == comb(len(schemes), 2):
            break
    if lexicon.whole_piece and "no-whole-piece" in offered:
        words += _only_looked_up(tok)
    return words


def _only_looked_up(tok: Tokenizer) -> list[str]:
    """A token that merging does not reach. Such tokens are added last, so the search runs from the end."""
    lexicon, merging = tok.encoder.lexicon, tok.using("no-whole-piece")
    for id in sorted(lexicon.ordinary.values(), reverse=True)[:30_000]:
        if tok.encode(text := lexicon.bytes_of[id].decode(errors="ignore")) != merging.encode(text):
            return [text]
    return []


def probes(tok: Tokenizer) -> list[str]:
    return list(dict.fromkeys([*PROBES, *vocabulary_probes(tok)]))


def separating_text(tok: Tokenizer, encoders: Sequence[Callable[[str], list[int]]]) -> str | None:
    """A short text on which as many of these encoders as possible give different ids."""

    def outcomes(text: str) -> int:
        return len({tuple(encode(text)) for encode in encoders})

    texts = [*probes(tok), *special_probes(tok)]
    text = max([*texts, " ".join(texts)], key=outcomes)
    if (most := outcomes(text)) == 1:
        return None
    return shrink(re.findall(r"\s*\S+|\s+", text), lambda texts: (outcomes(each) >= most for each in texts))
