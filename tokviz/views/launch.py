"""The functions that open widgets. Each imports its widget when called, so that `import tokviz` stays quick."""

from typing import TYPE_CHECKING

from ..formats.loading import Source, load
from ..tokenizer import checked_text

if TYPE_CHECKING:
    from .explorer import Explorer


def explore(text: str = "The otters swam gracefully", *tokenizers: Source) -> "Explorer":
    """The explorer. With no tokenizers, it sets GPT-2 beside a greedy trie over GPT-2's vocabulary."""
    from .explorer import Explorer

    chosen = [load(each) for each in tokenizers] or [load("gpt2"), load("gpt2").using("greedy-trie")]
    return Explorer(checked_text(text), chosen)
