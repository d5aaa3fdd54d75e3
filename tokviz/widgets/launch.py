"""The functions that open widgets. Each imports its widget when called, so that `import tokviz` stays quick."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..errors import TokvizError, checked_ids, checked_text
from ..formats.loading import Loadable, load
from ..samples import sample_text
from ..training.history import Training
from ..training.train import train

if TYPE_CHECKING:
    from .explorer import Explorer
    from .ids import IdsWidget
    from .trainer import Trainer
    from .vocabulary import VocabularyWidget


def explore(text: str = "The otters swam gracefully", *tokenizers: Loadable) -> "Explorer":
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


def explore_vocabulary(tokenizer: Loadable = "gpt2", query: str = "") -> "VocabularyWidget":
    """The vocabulary browser."""
    from .vocabulary import VocabularyWidget

    return VocabularyWidget(load(tokenizer), checked_text(query))


def explore_ids(
    tokenizer: Loadable = "gpt2",
    text: str | None = None,
    ids: Iterable[int] | Mapping[str, Any] | str | None = None,
    *,
    add_special_tokens: bool = False,
) -> "IdsWidget":
    """The ids widget: it says why `ids` are not this tokenizer's ids for `text` or, with no text, inspects them.

    With neither, it opens on an example of a mistake.
    """
    from .ids import IdsWidget, example

    tok, framed = load(tokenizer), bool(add_special_tokens)
    if text is None and ids is None:
        text, ids = example(tok, framed)
    if isinstance(ids, Mapping):
        row = tok.inspect(ids).row
        columns = {"input_ids": row.ids, "labels": row.labels, "attention_mask": row.attention}
        ids = str({name: values for name, values in columns.items() if values is not None})
    elif not isinstance(ids, str):
        ids = "" if ids is None else str(checked_ids(ids))
    return IdsWidget(tok, "" if text is None else checked_text(text), ids, framed)
