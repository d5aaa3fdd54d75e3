"""The functions that open widgets. Each imports its widget when called, so that `import tokviz` stays quick."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..corpus import sample_text
from ..errors import TokvizError
from ..formats.loading import Source, load
from ..tokenizer import checked_ids, checked_text
from ..training.history import Training
from ..training.train import train

if TYPE_CHECKING:
    from .browser import Browser
    from .doctor import Doctor
    from .explorer import Explorer
    from .trainer import Trainer


def explore(text: str = "The otters swam gracefully", *tokenizers: Source) -> "Explorer":
    """The explorer. With no tokenizers, it sets GPT-2 beside a greedy trie over GPT-2's vocabulary."""
    from .explorer import Explorer

    chosen = [load(each) for each in tokenizers] or [load("gpt2"), load("gpt2").using("greedy-trie")]
    return Explorer(checked_text(text), chosen)


def explore_training(training: Training | None = None) -> "Trainer":
    """The training player, on what `train` returned or on the sample prose."""
    from .trainer import Trainer

    if not isinstance(training, Training | None):
        raise TokvizError("explore_training takes the result of tokviz.train(text, vocab_size), or nothing.")
    return Trainer(training or train(sample_text(), 500))


def explore_vocabulary(tokenizer: Source = "gpt2", query: str = "") -> "Browser":
    """The vocabulary browser."""
    from .browser import Browser

    return Browser(load(tokenizer), checked_text(query))


def explore_ids(
    tokenizer: Source = "gpt2", text: str = "it's late", ids: Iterable[int] | str = (270, 6, 82, 2739)
) -> "Doctor":
    """The diagnosis widget: it says why `ids` are not this tokenizer's ids for `text`."""
    from .doctor import Doctor

    return Doctor(load(tokenizer), checked_text(text), ids if isinstance(ids, str) else str(checked_ids(ids)))
