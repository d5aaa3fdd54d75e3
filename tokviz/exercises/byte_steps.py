"""The steps of byte-level BPE, with GPT-2's split and special tokens, in the terms of Stanford's CS336 assignment."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from ..formats.loading import load
from ..labels import plural
from ..schemes.lexicon import GPT2_ORDER
from ..tokenizer import Tokenizer
from .character_steps import merging_bytes
from .tasks import Example, InAFile, Task, first_wrong_merge, merged, sequences, texts, trained

BytePair = tuple[bytes, bytes]

END = "<|end|>"
SPECIALS = [[], [END], [END, END + END], ["[SEP]", END]]
BYTES = [bytes([byte]) for byte in range(256)]
SENTENCES = [
    "it's 2024, isn't it?",
    "a  b\n\nc \n",
    "Été, été",
    "世界 世界 🦦",
    f"ab{END}ab {END} ab",
    f"a{END}{END}b{END}",
    f"S[SEP]E {END[:-1]} end",
    "low low low lower lower widest widest widest newest newest newest newest",
]


class SmallVocab(dict[int, bytes]):
    """Its 256 single bytes would fill a message."""

    def __repr__(self) -> str:
        longer = [f"{id}: {token!r}" for id, token in self.items() if len(token) != 1]
        singles = plural(len(self) - len(longer), "single byte")
        return "{" + ", ".join([f"<{singles}>", *longer]) + "}"


def _to_bytes(text: str) -> list[bytes]:
    return [BYTES[byte] for byte in text.encode()]


def _to_bytes_example(text: str) -> Example:
    def hint(given: list[bytes]) -> str:
        if any(token and not any(token) for token in given) and "\0" not in text:
            return "bytes(97) is 97 zero bytes. The one byte 97 is bytes([97])."
        if b"".join(given) == text.encode():
            return "Each token is one byte, and a character may take up to four. Encode the text first, then cut it."
        return "Take the text's bytes in UTF-8, all of them and in order."

    return Example((text,), _to_bytes(text), hint, if_it_raises='text.encode("utf-8") works on every character.')


def _to_bytes_examples() -> Iterator[Example]:
    return map(_to_bytes_example, [*texts("a é世🦦", 2), "e\u0301", *SENTENCES])


@cache
def _splitter(specials: tuple[str, ...]) -> Tokenizer:
    return load((dict(enumerate([*BYTES, *(each.encode() for each in specials)])), []))


def _pieces(text: str, specials: Sequence[str]) -> list[str]:
    return [text[piece.start : piece.end] for piece in _splitter(tuple(specials)).trace(text).pieces]


def _special_tokens_hint(given: Sequence[str], right: Sequence[str], specials: Sequence[str]) -> str | None:
    found = [piece for piece in given if piece in specials]
    meant = [piece for piece in right if piece in specials]
    if found == meant:
        return None
    if "".join(found) == "".join(meant):
        return "Where one special token begins another, the longer wins. Try the longest first."
    return (
        "A special token stays whole. Cut those out first, with regex.escape on each, as | and [ mean something else."
    )


def _splitting_example(text: str, specials: list[str]) -> Example:
    right = _pieces(text, specials)

    def hint(given: list[str]) -> str:
        if "" in given:
            return "No piece is empty."
        if "".join(given) != text:
            return "The pieces must spell the text, with its spaces and its special tokens, and nothing twice."
        if special := _special_tokens_hint(given, right, specials):
            return special
        if not specials and given == list(text):
            return "With no special tokens there is nothing to cut out. An empty pattern matches everywhere."
        return "Between special tokens, the pieces are the matches of GPT-2's pattern. A space goes with the next word."

    return Example((text, specials), right, hint)


def _splitting() -> Iterator[Example]:
    for text in [*texts(["a", " ", "1", END], 3), *SENTENCES]:
        yield from (_splitting_example(text, specials) for specials in SPECIALS)


def _vocab_hint(given: Mapping[int, bytes], right: Mapping[int, bytes], specials: Sequence[str]) -> str:
    tokens = set(given.values())
    lacking = [token for token in right.values() if token not in tokens]
    if lacking and len(lacking[0]) == 1:
        return f"The vocab lacks {lacking[0]!r}. It starts with bytes([i]) for each i from 0 to 255."
    if lacking:
        kind = "special token" if lacking[0] in (each.encode() for each in specials) else "merge"
        return f"The vocab lacks {lacking[0]!r}. Each {kind} adds a token, under an id of its own."
    if len(given) != len(right):
        return f"The vocab should have {len(right)} tokens, not {len(given)}: the bytes, special tokens and merges."
    return f"The ids should be 0 to {len(right) - 1}, in any order."


def _training_example(text: str, room: int, specials: list[str], ties: str) -> Example:
    size = 256 + len(specials) + room
    training = trained(text, size, ties, "bytes", "gpt2", specials)
    right = [(merge.left, merge.right) for merge in training.merges]
    vocab = dict(enumerate([*BYTES, *(each.encode() for each in specials), *map(b"".join, right)]))

    def hint(given: tuple[Mapping[int, bytes], list[BytePair]]) -> str:
        their_vocab, merges = given
        if merges == right:
            return _vocab_hint(their_vocab, vocab, specials)
        pieces = [piece for piece in _pieces(text, specials) if piece not in specials]
        for token in map(b"".join, merges):
            if not any(token in piece.encode() for piece in pieces):
                if any(token in each.encode() for each in specials):
                    return f"{token!r} is part of a special token. Cut those out before you count."
                if token in text.encode():
                    return f"{token!r} reaches from one piece into the next. The pieces are {pieces}."
            if token not in text.encode() and not text.isascii():
                return f"{token!r} is not in the text. Do you open the file as UTF-8?"
        return first_wrong_merge(merges, right, list(map(_to_bytes, pieces)), training) or (
            f"There should be {plural(len(right), 'merge')}. vocab_size counts the 256 bytes and the special tokens "
            f"too, and training stops early if no pair is left in the pieces, which are {pieces}."
        )

    if_it_raises = "Stop if no pair is left." if len(right) < room else ""
    return Example((InAFile(text), size, specials), (vocab, right), hint, if_it_raises=if_it_raises)


def _training(ties: str) -> Iterator[Example]:
    """Fewer than for the other steps, as a solution may start processes each time."""
    yield _training_example("ab", 0, [], ties)
    short = ["ab", "abc", "cba", "aaa", "a b", "a.b", "é", "ab ab", "aaabb", "zz,ab,ab", "aaa,zz", "babazbaababz"]
    for text in [*short, f"a{END}b", f"ab{END}cd"]:
        for specials in SPECIALS[:2]:
            yield from (_training_example(text, room, specials, ties) for room in (1, 4))
    for text in SENTENCES:
        yield from (_training_example(text, 20, specials, ties) for specials in SPECIALS[1:])


def _same_training(given: Any, right: Any) -> bool:
    """How the tokens are numbered is the learner's choice."""
    (vocab, merges), (right_vocab, right_merges) = given, right
    same_tokens = set(vocab) == set(right_vocab) and set(vocab.values()) == set(right_vocab.values())
    return same_tokens and bool(merges == right_merges)


def _show_training(result: Any) -> str:
    return repr((SmallVocab(result[0]), result[1]))


MERGES = [
    (b"b", b"c"),
    (b"a", b"b"),
    (b" ", b"a"),
    (b"a", b" "),
    (b"\xc3", b"\xa9"),
    (b"ab", b"ab"),
    (b"ab", b"c"),
    (b" a", b"a"),
]


def _vocabs(specials: Sequence[str]) -> Iterator[SmallVocab]:
    """In the second, as in GPT-2's, a byte's id is not its value."""
    longer = [*map(b"".join, MERGES), *(each.encode() for each in specials)]
    yield SmallVocab(enumerate([*BYTES, *longer]))
    yield SmallVocab(enumerate([*(BYTES[byte] for byte in GPT2_ORDER), *reversed(longer)]))


def _encoding_example(text: str, vocab: SmallVocab, specials: list[str], tok: Tokenizer) -> Example:
    right = tok.encode(text, split_special_tokens=not specials)

    def hint(given: list[int]) -> str:
        if unknown := [id for id in given if id not in vocab]:
            return f"The vocab has no id {unknown[0]}."
        tokens, right_tokens = [vocab[id] for id in given], [vocab[id] for id in right]
        both = f"Yours are the tokens {tokens}, and the right ones are {right_tokens}."
        if b"".join(tokens) != text.encode():
            return f"{both} They must spell the text. Look each id up in this vocab: a byte's id need not be its value."
        pieces = _pieces(text, specials)
        if special := _special_tokens_hint([token.decode(errors="replace") for token in tokens], pieces, specials):
            return f"{both} {special}"
        if END.encode() in tokens and not specials:
            return f"{both} Only what is in special_tokens is special."
        if tokens == merged(_to_bytes(text), MERGES):
            return f"{both} No merge reaches from one piece into the next. The pieces are {pieces}."
        return f"{both} In each of the pieces {pieces}, make the merges in the order of their list."

    return Example((text, vocab, MERGES, specials), right, hint)


def _encoding() -> Iterator[Example]:
    for specials in SPECIALS:
        parts = ["a", " ", END] if specials else "abc é"
        for vocab in _vocabs(specials or [END]):
            tok = load((vocab, MERGES), pattern="gpt2")
            yield from (
                _encoding_example(text, vocab, specials, tok) for text in [*texts(parts, 3), "ababab", *SENTENCES]
            )


def _decoding_example(tokens: list[bytes], vocab: SmallVocab) -> Example:
    ids = {token: id for id, token in vocab.items()}
    right = b"".join(tokens).decode(errors="replace")
    if "\ufffd" in right:
        advice = 'Ids may stop inside a character. errors="replace" puts U+FFFD for bytes that are no UTF-8.'
    elif not right.isascii():
        advice = "A character may be spread over several tokens. Join the bytes first, and decode them once, as UTF-8."
    else:
        advice = "Look each id up in this vocab, special tokens too, and join the bytes with nothing between."
    hint = f"The tokens are {tokens}. {advice}"
    return Example(([ids[token] for token in tokens], vocab), right, lambda _: hint, if_it_raises=hint)


def _decoding() -> Iterator[Example]:
    whole = sequences([b"a", b" ", b"ab", b"\n", END.encode(), "é".encode()], 2)
    broken = sequences([b"a", b"\xc3", b"\xa9", b"\xe4"], 3)
    for tokens in [*whole, *map(_to_bytes, ["é", *SENTENCES]), *broken]:
        yield from (_decoding_example(tokens, vocab) for vocab in _vocabs([END]))


TASKS = {
    "to_bytes": Task(("text",), list[bytes], _to_bytes_examples),
    "merge_bytes": Task(("tokens", "pair"), list[bytes], merging_bytes),
    "split": Task(("text", "special_tokens"), list[str], _splitting),
    "train_bpe": Task(
        ("input_path", "vocab_size", "special_tokens"),
        tuple[dict[int, bytes], list[tuple[bytes, bytes]]],
        _training,
        ties="greatest",
        agrees=_same_training,
        show=_show_training,
    ),
    "encode_bytes": Task(
        ("text", "vocab", "merges", "special_tokens"), list[int], _encoding, must_keep=("vocab", "merges")
    ),
    "decode": Task(("ids", "vocab"), str, _decoding, must_keep=("vocab",)),
}
