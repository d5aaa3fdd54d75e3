"""The tokenizer that each scheme's trainer fills in: all its stages, around a given list of tokens."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..encoder import Encoder
from ..formats.bpe import bpe_encoder
from ..formats.components import Json
from ..formats.tokenizer_json import from_json
from ..formats.vocab_txt import bert_like
from ..lexicon import Merge, Pair
from ..pipeline.splitters import by_pattern, named_splitters
from .history import Settings

UNKNOWN = {"wordpiece": "[UNK]", "unigram": "<unk>"}


def _own_split(pattern: str) -> list[Json]:
    if pattern in ("none", "whitespace"):
        return [{"type": "WhitespaceSplit"}] * (pattern == "whitespace")
    source = by_pattern(pattern).pattern.for_tokenizers()
    return [{"type": "Split", "pattern": {"Regex": source}, "behavior": "Removed", "invert": True}]


def merged(
    settings: Settings, tokens: Sequence[str], merges: Sequence[tuple[Pair, int]], specials_from: int, n: int
) -> Encoder:
    """BPE or WordPiece after `n` merges. `tokens` are the alphabet's, then the merges'."""
    later = {made for _, made in merges[n:]} - {made for _, made in merges[:n]}
    kept = tokens[: min(later, default=len(tokens))]
    ranks: dict[Pair, Merge] = {pair: (rank, made) for rank, (pair, made) in enumerate(merges[:n])}
    if settings.scheme == "rank-merge":
        specials = {content: id for id, content in enumerate(settings.special_tokens, specials_from)}
        splitters, byte_level = named_splitters(settings.pattern), settings.alphabet == "bytes"
        return bpe_encoder(dict(enumerate(kept)), specials, splitters, byte_level=byte_level, merges=ranks)
    config = {"do_lower_case": False, "additional_special_tokens": settings.special_tokens}
    split = None if settings.pattern == "gpt2" else {"type": "Sequence", "pretokenizers": _own_split(settings.pattern)}
    encoder = bert_like([*kept, *settings.special_tokens], config, split)
    lexicon = replace(encoder.lexicon, merges=ranks)  # WordPiece encodes without them, but families need them
    return replace(encoder, lexicon=lexicon, scheme=replace(encoder.scheme, lexicon=lexicon))


def scored(settings: Settings, history: Sequence[Mapping[str, float]], n: int) -> Encoder:
    """Unigram after `n` rounds. Scores are rounded so that every JSON reader takes them to the same float."""
    ranked = sorted(history[n].items(), key=lambda item: (-item[1], item[0]))
    vocab = [
        *([token, 0.0] for token in settings.special_tokens),
        *([token, round(score, 8)] for token, score in ranked),
    ]
    marker = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": settings.pattern != "none"}
    split = [] if settings.pattern == "gpt2" else _own_split(settings.pattern)
    if settings.pattern not in ("gpt2", "none", "whitespace"):
        marker |= {"prepend_scheme": "never", "split": False}
    return from_json(
        {
            "added_tokens": [{"content": token, "special": True} for token in settings.special_tokens],
            "pre_tokenizer": {"type": "Sequence", "pretokenizers": [*split, marker]},
            "decoder": marker,
            "model": {"type": "Unigram", "unk_id": settings.special_tokens.index("<unk>"), "vocab": vocab},
        }
    )
