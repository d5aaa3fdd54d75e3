"""Mistakes in the split pattern."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import regex

from ..engine.encoder import Encoder
from ..engine.switches import Inapplicable, Switch
from ..pipeline.patterns import Pattern
from ..pipeline.splitters import FindPieces, Splitter, by_pattern

_ASCII = {"L": "[A-Za-z]", "Lu": "[A-Z]", "Ll": "[a-z]", "N": "[0-9]", "Nd": "[0-9]"}
_JS_SPACES = r"\t-\r\p{Z}\ufeff"
_NOTHING = r"[^\x00-\x{10ffff}]"  # in every dialect; older versions of `regex` fail on [^\d\D] inside a class


@lru_cache(maxsize=100)
def _pattern(source: str, like: Pattern) -> Pattern:
    return Pattern(source, "tokenizers" if like.dialect == "tokenizers" else "tiktoken", like.trusted)


_by_pattern = lru_cache(by_pattern)  # a search asks for each hundreds of times


def _edit(encoder: Encoder, edit: Callable[[Splitter], Splitter]) -> Encoder:
    splitters = tuple(
        edit(stage) if isinstance(stage, Splitter) and stage.published else stage for stage in encoder.splitters
    )
    if splitters == encoder.splitters:
        raise Inapplicable("it has no split pattern that this would change")
    return replace(encoder, splitters=splitters)


def _respell(name: str, spell: Callable[[str], str], encoder: Encoder) -> Encoder:
    def edit(stage: Splitter) -> Splitter:
        source = spell(stage.pattern.source)
        if source == stage.pattern.source:
            return stage
        return replace(stage, name=name, pattern=_pattern(source, stage.pattern))

    return _edit(encoder, edit)


def _other_pattern(encoder: Encoder, name: str) -> Encoder:
    return _edit(encoder, lambda stage: _by_pattern(name))


def _between_slashes(encoder: Encoder) -> Encoder:
    if sum(isinstance(stage, Splitter) and stage.published for stage in encoder.splitters) > 1:
        raise Inapplicable("its split is not one pattern")

    def edit(stage: Splitter) -> Splitter:
        slashed = _pattern(f"/{stage.pattern.source}/", stage.pattern)
        return FindPieces("pattern between slashes", slashed, published=True)

    return _edit(encoder, edit)


def _ascii_classes(source: str) -> str:
    return regex.sub(r"\\p\{([LNM]\w?)\}", lambda match: _ASCII.get(match[1], _NOTHING), source)


def _ascii_spaces(source: str) -> str:
    return source.replace(r"\s", r"[ \t-\r]").replace(r"\S", r"[^ \t-\r]")


def _js_spaces(source: str) -> str:
    """JavaScript's whitespace lacks U+0085, and has U+FEFF."""
    return source.replace(r"\s", f"[{_JS_SPACES}]").replace(r"\S", f"[^{_JS_SPACES}]")


def _single_digits(source: str) -> str:
    return regex.sub(r"(?<=\\p\{N\})\{1,\d\}\+?", "", source)


def _cased_contractions(source: str) -> str:
    return source.replace("(?i:", "(?:")


PATTERN_SWITCHES = (
    Switch(
        "pattern",
        ("split",),
        _other_pattern,
        "Ordinary words are right, but numbers, contractions or line ends are cut elsewhere.",
        "Use the split pattern that was published with this vocabulary.",
        ("gpt2", " 1"),
        values=("cl100k", "o200k", "gpt2", "whitespace"),
    ),
    Switch(
        "slashed-pattern",
        ("split",),
        _between_slashes,
        "The 's of a contraction is cut in two, and a lone newline or tab before a word is lost.",
        "Remove the slashes that were copied with the JavaScript regex literal.",
        ("gpt2", "'s"),
    ),
    Switch(
        "single-digits",
        ("pattern's digits",),
        partial(_respell, "pattern with single digits", _single_digits),
        "Every digit is a token of its own, as in Qwen, though this vocabulary takes up to three at once.",
        r"Match \p{N}{1,3}: the pattern of a related model will not do.",
        ("gpt2+pattern=cl100k", "10"),
    ),
    Switch(
        "cased-contractions",
        ("pattern's contractions",),
        partial(_respell, "pattern with cased contractions", _cased_contractions),
        "Text in capitals is cut elsewhere after an apostrophe.",
        "Match contractions whatever their case. If your engine lacks (?i:...), write '[sS] and so on.",
        ("gpt2+pattern=cl100k", "'Sam"),
    ),
    Switch(
        "ascii-classes",
        ("pattern's letters",),
        partial(_respell, "pattern with ASCII letters", _ascii_classes),
        "English is right, but a word is cut at each accented letter.",
        r"Use a regex engine in which \p{L} and \p{N} cover all of Unicode.",
        ("gpt2", "ée"),
    ),
    Switch(
        "ascii-spaces",
        ("pattern's spaces",),
        partial(_respell, "pattern with ASCII spaces", _ascii_spaces),
        "No-break and ideographic spaces are treated as punctuation.",
        r"Turn on Unicode matching for \s.",
        ("gpt2", " \xa0a"),
    ),
    Switch(
        "js-spaces",
        ("pattern's spaces",),
        partial(_respell, "pattern with JavaScript's spaces", _js_spaces),
        "U+0085 is treated as punctuation, and the byte order mark as a space.",
        r"In JavaScript, write \p{White_Space} for \s.",
        ("gpt2", " \x85a"),
    ),
)
