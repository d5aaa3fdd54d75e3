"""Tokens that only the program under `check` has. They cannot be read off the reference, and no search finds them."""

from collections.abc import Callable
from typing import Any

from ..tokenizer import Tokenizer

OFTEN_ADDED = """
    <pad> <unk> <s> </s> <mask> <sep> <cls> <bos> <eos> <PAD> <UNK> <SEP> <BOS> <EOS> <MASK> [PAD] [UNK] [CLS] [SEP]
    [MASK] [BOS] [EOS] <|pad|> <|startoftext|> <|endoftext|> <|im_start|> <|im_end|> <|system|> <|user|> <|assistant|>
    <|end|> <|eot_id|> [INST] [/INST] <think> </think> <tool_call> </tool_call> <image> <extra_id_0> <start_of_turn>
"""


def added_tokens_behind(encode: Callable[[str], Any]) -> list[str]:
    """Those of the tokenizer that `encode` is a method of."""
    tokenizer: Any = getattr(getattr(encode, "func", encode), "__self__", None)  # `func` is a partial's
    if isinstance(tokenizer, Tokenizer):
        return [token.content for token in tokenizer.encoder.added]
    if hasattr(type(tokenizer), "get_added_tokens_decoder"):  # tokenizers
        return [token.content for token in tokenizer.get_added_tokens_decoder().values()]
    if hasattr(type(tokenizer), "get_added_vocab"):  # transformers
        return list(tokenizer.get_added_vocab())
    return []
