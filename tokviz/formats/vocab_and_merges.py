"""The pair `(vocab, merges)` that Stanford's CS336 assignment trains: id → bytes, and the pairs of bytes in order."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..core.arguments import as_int, checked_list
from ..core.byte_table import spell_bytes
from ..core.errors import TokvizError
from ..engine.encoder import Encoder
from ..pipeline.splitters import named_splitters
from .bpe import bpe_encoder, default_pattern, merge_error, pair_ranks
from .file import check_lengths
from .vocab_json import BRACKETED


def is_vocab_and_merges(source: Any) -> bool:
    return isinstance(source, tuple | list) and len(source) == 2 and any(isinstance(each, Mapping) for each in source)


def _ids(vocab: Any) -> dict[bytes, int]:
    if not isinstance(vocab, Mapping):
        raise TokvizError("the vocab comes first, and is a dict")
    ids: dict[bytes, int] = {}
    for key, token in vocab.items():
        id = as_int(key)
        if id is None or id < 0 or not isinstance(token, bytes) or not token:
            raise TokvizError(f"the vocab goes from id to bytes, as in 97: b'a', but has {key!r:.40}: {token!r:.40}")
        if token in ids:
            raise TokvizError(f"{token!r:.60} has two ids, {ids[token]} and {id}")
        ids[token] = id
    check_lengths(map(len, ids))
    for byte in range(256):
        if bytes([byte]) not in ids:
            raise TokvizError(f"the vocab needs all 256 single bytes, and lacks bytes([{byte}])")
    return ids


def _pairs(merges: Any, ids: Mapping[bytes, int]) -> list[tuple[bytes, bytes]]:
    pairs = []
    for rank, merge in enumerate(checked_list(merges, "the merges", "[(b'a', b'b')]")):
        match merge:
            case [bytes(left), bytes(right)]:
                pairs.append((left, right))
            case _:
                raise merge_error(f"a merge is a pair of bytes, such as (b'a', b'b'), not {merge!r:.60}", rank)
        for token in (left, right, left + right):
            if token not in ids:
                raise merge_error(f"the merge {merge!r:.80} needs {token!r:.60}, which is not in the vocab", rank)
    return pairs


def _special_text(token: bytes, ids: Mapping[bytes, int]) -> str:
    """A token that no merge builds is special, unless it looks as if its merge were missing."""
    with suppress(UnicodeDecodeError):
        text = token.decode()
        is_two_tokens = any(token[:at] in ids and token[at:] in ids for at in range(1, len(token)))
        if BRACKETED.fullmatch(text) or not is_two_tokens:
            return text
    raise TokvizError(f"no merge builds {token!r:.60} (id {ids[token]}), so the merges are cut off or another vocab's")


def from_vocab_and_merges(vocab: Any, merges: Any, pattern: str | None = None) -> Encoder:
    try:
        ids = _ids(vocab)
        pairs = _pairs(merges, ids)
        built = {left + right for left, right in pairs}
        specials = {_special_text(token, ids): id for token, id in ids.items() if len(token) > 1 and token not in built}
        pattern = pattern or default_pattern(left + right for left, right in pairs)
    except TokvizError as refusal:
        raise TokvizError(f"In (vocab, merges), {refusal}.") from None
    spelled = {spell_bytes(token): id for token, id in ids.items()}
    # Merges are applied in order, so one that is repeated has already been made.
    ranks = pair_ranks((tuple(map(spell_bytes, pair)) for pair in dict.fromkeys(pairs)), spelled, merge_error)
    spellings = {id: spelling for spelling, id in spelled.items()}
    return bpe_encoder(spellings, specials, named_splitters(pattern), byte_level=True, merges=ranks)
