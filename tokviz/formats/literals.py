"""Tokenizers given as Python values: toys that are typed in class, and a student's `(vocab, merges)`."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from numbers import Real
from typing import Any

from ..errors import TokvizError, as_int, checked_list
from ..pipeline.encoder import Encoder
from ..pipeline.word_ends import checked_marker, with_word_ends
from ..schemes.greedy_trie import GreedyTrie
from ..schemes.lexicon import spell_bytes
from ..schemes.unigram import Unigram
from ..tokenizer import Tokenizer
from .bpe import bpe_encoder, default_pattern, merge_error, pair_ranks
from .file import check_lengths
from .patterns import named_splitters
from .vocab_json import BRACKETED


def _numbering(tokens: Sequence[str]) -> dict[str, int]:
    """The single characters in order of appearance, then the rest."""
    if not tokens or not all(isinstance(token, str) and token for token in tokens):
        raise TokvizError("A toy vocabulary needs at least one token, and each must be a non-empty string.")
    if any("\ud800" <= character <= "\udfff" for character in "".join(tokens)):
        raise TokvizError("A token cannot hold a lone surrogate.")
    return {token: id for id, token in enumerate(dict.fromkeys([*"".join(tokens), *tokens]))}


def _with_space_for(marker: str, left: str, right: str) -> str:
    """The token that a merge makes, spelled as pipeline/word_ends.py explains."""
    word = left + right.removesuffix(marker)
    if marker in word or any(character.isspace() for character in word):
        raise TokvizError(
            f"The merge {(left, right)!r:.60} can never apply: "
            f"a word holds no whitespace, and {marker!r} is one symbol that stands only at its end."
        )
    return word + " " if right.endswith(marker) else word


def from_merges(merges: Iterable[str | Sequence[str]], *, end_of_word: str | None = None) -> Tokenizer:
    """A rank-merge tokenizer over characters. Each merge is "a b" or a pair, and earlier ones go first.

    With `end_of_word`, the text is cut at whitespace, and that marker follows each word as a symbol of its own.

    >>> from_merges(["a b", "ab c"]).encode("abcab")
    [4, 3]
    >>> from_merges(["a b", "ab _"], end_of_word="_").tokenize("abab a")
    <Tokenization: ab|ab_|a|_>
    """
    marker = checked_marker(end_of_word)
    pairs = []
    for merge in checked_list(merges, "The merges", '["a b", "ab c"]'):
        match merge.split(" ") if isinstance(merge, str) else merge:
            case [str(left), str(right)] if left and right:
                pairs.append((left, right))
            case _:
                raise TokvizError(f'A merge is written "a b" or, if it holds a space, ("a", " "); not {merge!r:.60}.')
    if marker:
        ids = _numbering([*(_with_space_for(marker, *pair) for pair in pairs), " "])
        as_typed = {token.replace(" ", marker): id for token, id in ids.items()}
    else:
        ids = as_typed = _numbering([left + right for left, right in pairs])
    encoder = bpe_encoder(dict(enumerate(ids)), {}, (), merges=pair_ranks(pairs, as_typed, merge_error))
    return Tokenizer(with_word_ends(encoder, marker) if marker else encoder, "toy")


def from_tokens(tokens: Iterable[str] | Mapping[str, float]) -> Tokenizer:
    """A greedy-trie tokenizer over these tokens and their characters or, from a dict of scores, a unigram one.

    >>> from_tokens(["a", "b", "ab"]).encode("aab")
    [0, 2]
    >>> from_tokens({"a": -1, "b": -2, "ab": -9}).tokenize("ab")
    <Tokenization: a|b>
    """
    if isinstance(tokens, Mapping):
        return _from_scores(tokens)
    ids = _numbering(checked_list(tokens, "The tokens", '["a", "b", "ab"]'))
    encoder = bpe_encoder(dict(enumerate(ids)), {}, ())
    return Tokenizer(replace(encoder, scheme=GreedyTrie(encoder.lexicon)), "toy")


def _from_scores(scores: Mapping[str, float]) -> Tokenizer:
    """A character that has no score is no token."""
    for token, score in scores.items():
        if not (isinstance(score, Real) and -inf < score <= 0):
            raise TokvizError(f"A score is a log-probability, 0 or below. That of {token!r:.60} is {score!r:.60}.")
    spellings = dict(enumerate(token for token in _numbering(list(scores)) if token in scores))
    encoder = bpe_encoder(spellings, {}, (), scores={id: float(scores[token]) for id, token in spellings.items()})
    return Tokenizer(replace(encoder, scheme=Unigram(encoder.lexicon)), "toy")


# The pair `(vocab, merges)` that Stanford's CS336 assignment trains: id → bytes, and the pairs of bytes in order.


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
