"""From tokens back to text. Each decoder rewrites a list of spellings; what is left at the end is joined."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ..byte_table import read_bytes
from ..lexicon import Lexicon
from .normalizers import Replace

Decoder = Callable[[Lexicon, list[int]], str]
Link = Callable[[list[str]], list[str]]

_BYTE_TOKEN = re.compile(r"<0x[0-9A-Fa-f]{2}>")
_CLEANUP = [
    *((" " + tail, tail) for tail in ".?!,"),
    (" ' ", "'"),
    *((" " + tail, tail) for tail in ("n't", "'m")),
    (" do not", " don't"),
    *((" " + tail, tail) for tail in ("'s", "'ve", "'re")),
]


def concatenate(lexicon: Lexicon, ids: list[int]) -> str:
    return b"".join(lexicon.bytes_of[id] for id in ids).decode(errors="replace")


@dataclass(frozen=True)
class Chain:
    links: tuple[Link, ...]

    def __call__(self, lexicon: Lexicon, ids: list[int]) -> str:
        tokens = [lexicon.spellings[id] for id in ids]
        for link in self.links:
            tokens = link(tokens)
        return "".join(tokens)


@dataclass(frozen=True)
class SentencePieceDecoder:
    processor: Any

    def __call__(self, lexicon: Lexicon, ids: list[int]) -> str:
        return str(self.processor.decode([self.processor.piece_to_id(lexicon.spellings[id]) for id in ids]))


def fuse(tokens: list[str], separator: str = "") -> list[str]:
    return [separator.join(tokens)]


def byte_level(tokens: list[str]) -> list[str]:
    return [b"".join(map(read_bytes, tokens)).decode(errors="replace")]


def byte_fallback(tokens: list[str]) -> list[str]:
    decoded: list[str] = []
    for are_bytes, run in groupby(tokens, key=lambda token: bool(_BYTE_TOKEN.fullmatch(token))):
        decoded += (_decode_run if are_bytes else list)(run)
    return decoded


def _decode_run(run: Iterable[str]) -> list[str]:
    data = bytes(int(token[3:5], 16) for token in run)
    try:
        return [data.decode()]
    except UnicodeDecodeError:
        return ["\ufffd"] * len(data)  # tokenizers gives up on the whole run


def wordpiece(tokens: list[str], prefix: str = "##", cleanup: bool = True) -> list[str]:
    words = tokens[:1] + [token[len(prefix) :] if token.startswith(prefix) else " " + token for token in tokens[1:]]
    for old, new in _CLEANUP if cleanup else ():
        words = [word.replace(old, new) for word in words]
    return words


def metaspace(tokens: list[str], marker: str = "▁", prefixed: bool = True) -> list[str]:
    return [token.replace(marker, "" if prefixed and not at else " ") for at, token in enumerate(tokens)]


def word_ends(tokens: list[str], suffix: str) -> list[str]:
    return [token.replace(suffix, " " if at < len(tokens) else "") for at, token in enumerate(tokens, 1)]


def replace(tokens: list[str], stage: Replace) -> list[str]:
    return list(map(stage.rewrite, tokens))


def strip(tokens: list[str], content: str, start: int, stop: int) -> list[str]:
    def stripped(token: str) -> str:
        left, right = len(token) - len(token.lstrip(content)), len(token) - len(token.rstrip(content))
        return token[min(left, start) : len(token) - min(right, stop)]

    return list(map(stripped, tokens))
