"""tokenizer.json's normalizers, pre-tokenizers, post-processors and decoders, as tokviz's stages."""

from base64 import b64decode
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from ..errors import TokvizError
from ..pipeline import decoders, normalizers
from ..pipeline.character_map import Precompiled
from ..pipeline.normalizers import ByteSpelling, Prefix, Replace, UnicodeForm, mark_spaces
from ..pipeline.patterns import PATTERNS, Pattern, literal, own
from ..pipeline.splitters import AT_WHITESPACE, BERT_SPLIT, PUNCTUATION, Matches, Split, by_pattern
from ..pipeline.stage import Rewriter, Stage

Json = Mapping[str, Any]
T = TypeVar("T")
Builders = Mapping[str, Callable[[Json], Sequence[T]]]
Frame = tuple[tuple[int, ...], tuple[int, ...]]

MAX_DEPTH = 32
MAX_REPLACEMENT = 1000


def leaves(component: Json | None, depth: int = 0) -> Iterator[Json]:
    """A component's parts in order, with every Sequence opened."""
    if depth > MAX_DEPTH:
        raise TokvizError(f"its Sequences are nested over {MAX_DEPTH} deep")
    if component is not None and component["type"] == "Sequence":
        for part in next(value for value in component.values() if isinstance(value, list)):
            yield from leaves(part, depth + 1)
    elif component is not None:
        yield component


def build(component: Json | None, kind: str, builders: Builders[T]) -> tuple[T, ...]:
    built: list[T] = []
    for leaf in leaves(component):
        if leaf["type"] not in builders:
            raise TokvizError(f"the {kind} {leaf['type']!r:.60} is not supported (known: {', '.join(builders)})")
        built += builders[leaf["type"]](leaf)
    return tuple(built)


def _pattern(c: Json) -> Pattern:
    return (
        literal(c["pattern"]["String"])
        if "String" in c["pattern"]
        else Pattern.given(c["pattern"]["Regex"], "tokenizers")
    )


def _replace(c: Json) -> Replace:
    if len(c["content"]) > MAX_REPLACEMENT:
        raise TokvizError(f"a Replace inserts over {MAX_REPLACEMENT:,} characters")
    return Replace("replace", _pattern(c), c["content"] + "")


def _scheme(c: Json) -> str:
    scheme = c.get("prepend_scheme", "always") if c.get("add_prefix_space", True) else "never"
    if scheme not in ("always", "first", "never"):
        raise TokvizError(f"the prepend_scheme {scheme!r:.60} is not supported")
    return str(scheme)


def _metaspace(c: Json) -> list[Stage]:
    marker, stages = c["replacement"], list[Stage]()
    stages.append(mark_spaces(marker))
    if _scheme(c) != "never":
        stages.append(Prefix(marker, positional=_scheme(c) == "first"))
    if c.get("split", True):
        stages.append(Split("before each word", literal(marker), "MergedWithNext"))
    return stages


def _byte_level(c: Json) -> list[Stage]:
    prefix: list[Stage] = [Prefix(" ")] if c.get("add_prefix_space", True) else []
    return [*prefix, *[by_pattern("gpt2")] * c.get("use_regex", True), ByteSpelling()]


def _split(c: Json) -> list[Stage]:
    pattern, behaviour, invert = _pattern(c), c["behavior"], c.get("invert", False)
    if behaviour == "Isolated":
        # The well-known patterns match everything, so their matches are the pieces.
        known = (by_pattern(name) for name in PATTERNS)
        if same := [each for each in known if each.pattern.for_tokenizers() == pattern.source]:
            return [*same]
    if behaviour == "Removed" and invert:
        return [Matches("the file's pattern", pattern, by_design=True)]
    return [Split("the file's pattern", pattern, behaviour, invert)]


def _template(c: Json) -> list[Frame]:
    sides: list[list[int]] = [[]]
    for item in c["single"]:
        if "Sequence" in item:
            sides.append([])
        else:
            sides[-1] += c["special_tokens"][item["SpecialToken"]["id"]]["ids"]
    if len(sides) != 2:
        raise TokvizError("a TemplateProcessing that does not hold the text exactly once is not supported")
    return [(tuple(sides[0]), tuple(sides[1]))]


NORMALIZERS: Builders[Rewriter] = {
    **{form: lambda c: [UnicodeForm(c["type"])] for form in ("NFC", "NFD", "NFKC", "NFKD")},
    "Lowercase": lambda c: [normalizers.LOWERCASE],
    "Strip": lambda c: [normalizers.STRIP_LEFT] * c["strip_left"] + [normalizers.STRIP_RIGHT] * c["strip_right"],
    "StripAccents": lambda c: [normalizers.STRIP_ACCENTS],
    "Replace": lambda c: [_replace(c)],
    "Prepend": lambda c: [Prefix(c["prepend"] + "", again=True)],
    "BertNormalizer": lambda c: normalizers.bert(
        c["lowercase"], c.get("strip_accents"), c["clean_text"], c["handle_chinese_chars"]
    ),
    "Precompiled": lambda c: [Precompiled(b64decode(blob))] if (blob := c["precompiled_charsmap"]) else [],
}
PRE_TOKENIZERS: Builders[Stage] = {
    "ByteLevel": _byte_level,
    "Split": _split,
    "Metaspace": _metaspace,
    "Whitespace": lambda c: [Matches("words and punctuation", own(r"\w+|[^\w\s]+"), by_design=True)],
    "WhitespaceSplit": lambda c: [AT_WHITESPACE],
    "BertPreTokenizer": lambda c: BERT_SPLIT,
    "Punctuation": lambda c: [Split("at punctuation", PUNCTUATION, c.get("behavior", "Isolated"))],
    "Digits": lambda c: [Split("at digits", own(r"\p{N}"), "Isolated" if c["individual_digits"] else "Contiguous")],
}
POST_PROCESSORS: Builders[Frame] = {
    "ByteLevel": lambda c: [],  # it only trims offsets
    "TemplateProcessing": _template,
    **{name: lambda c: [((c["cls"][1],), (c["sep"][1],))] for name in ("BertProcessing", "RobertaProcessing")},
}
DECODERS: Builders[decoders.Link] = {
    "ByteLevel": lambda c: [decoders.byte_level],
    "ByteFallback": lambda c: [decoders.byte_fallback],
    "Fuse": lambda c: [decoders.fuse],
    "WordPiece": lambda c: [partial(decoders.wordpiece, prefix=c["prefix"], cleanup=c["cleanup"])],
    "Metaspace": lambda c: [partial(decoders.metaspace, marker=c["replacement"], prefixed=_scheme(c) != "never")],
    "BPEDecoder": lambda c: [partial(decoders.word_ends, suffix=c["suffix"])],
    "Replace": lambda c: [partial(decoders.replace, stage=_replace(c))],
    "Strip": lambda c: [partial(decoders.strip, content=c["content"], start=c["start"], stop=c["stop"])],
}
