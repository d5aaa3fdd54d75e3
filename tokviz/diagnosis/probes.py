"""Texts on which tokenizers go wrong, and shrinking one that did."""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import comb

from ..switches import find_switch
from ..tokenizer import Tokenizer

_LONG = 2000  # parts
PROBES = (
    "hello world",
    "The otters swam gracefully.",
    "",
    "Café",
    " leading and trailing ",
    "it's late, isn't it? I'LL go; they've gone and/or /'s",
    "O'REILLY DON'T, 'Sam' I'M",
    "a \x85b \ufeffc  \ufeffd",
    "one  two   three\tfour\t\tfive",
    "line\nbreak\n\nparagraph.\n\n\n  indented\r\nend\n",
    "1 12 123 2000 1234567 3.14159 2024-02-29 x86",
    "def f(x):\n    return x**2  # snake_case __init__ camelCaseName HTTPServer JavaScript iPhone\n",
    "café naïve Łódź Ångström résumé été",
    "cafe\u0301 ﬁne Ｗｉｄｅ ½ ™",
    "no\xa0break \xa0space\u3000wide",
    "привет, мир. Ελλάδα مرحبا שלום",
    "hello 世界 こんにちは 한국어 नमस्ते สวัสดี",
    "a 🙂 b, snow☃man 👨‍👩‍👧",
    'aaaaaaa ------- ..... !!?? (brackets) "quotes" a-b',
)


def special_probes(tok: Tokenizer) -> list[str]:
    return [f"a{token.content} b{token.content}c" for token in tok.encoder.added if token.special][:3]


def vocabulary_probes(tok: Tokenizer) -> list[str]:
    """Words made of this vocabulary's own tokens, picked so that every two schemes differ on one."""
    lexicon, rng = tok.encoder.lexicon, random.Random(0)
    offered = tok.variant.offered()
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


def shrink(parts: Sequence[str], failing: Callable[[Iterable[str]], Iterable[bool]]) -> str:
    """Cut stretches out of a text's parts (characters or words) while it still fails, until no one part can go.

    `failing` is asked about many texts at once, as starting a program may be slow.
    """
    while len(parts) > 1:
        candidates = list(_shorter(parts))
        verdicts = zip(candidates, failing(map("".join, candidates)))
        if (found := next((each for each, fails in verdicts if fails), None)) is None:
            break
        parts = found
    return "".join(parts)


def _shorter(parts: Sequence[str]) -> Iterator[Sequence[str]]:
    """The shortest first. Of a long text only its beginnings and ends, as there is no time for more."""
    length = len(parts)
    if length > _LONG:
        for size in (*(length >> halvings for halvings in range(7, 0, -1)), length * 3 // 4, length * 15 // 16):
            yield from (parts[:size], parts[-size:], parts[(length - size) // 2 :][:size])
        return
    sizes = {max(1, length >> halvings) for halvings in range(1, 8)} | {1}
    cuts = [(at, at + size) for size in sizes for at in range(0, length, size)]
    kept = tuple(parts)
    shorter = {kept[:start] + kept[end:] for start, end in cuts} | {kept[start:end] for start, end in cuts}
    yield from sorted(shorter, key=lambda each: (len(each), each))


def separating_text(tok: Tokenizer, encoders: Sequence[Callable[[str], list[int]]]) -> str | None:
    """A short text on which as many of these encoders as possible give different ids."""

    def outcomes(text: str) -> int:
        return len({tuple(encode(text)) for encode in encoders})

    texts = [*probes(tok), *special_probes(tok)]
    text = max([*texts, " ".join(texts)], key=outcomes)
    if (most := outcomes(text)) == 1:
        return None
    return shrink(re.findall(r"\s*\S+|\s+", text), lambda texts: (outcomes(each) >= most for each in texts))
