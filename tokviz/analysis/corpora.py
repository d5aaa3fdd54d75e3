"""What a text costs. docs/metrics.md defines each figure."""

from collections.abc import Collection
from concurrent.futures import Executor
from math import log, nan
from pathlib import Path
from typing import TYPE_CHECKING

from ..corpus import Corpus, documents
from ..errors import unknown_name
from ..formats.loading import Source
from ..result import table
from .counting import overall, tallies
from .vocabularies import named

if TYPE_CHECKING:
    import pandas as pd

ALPHA = 2.5
_COUNTS = ["tokenizer", "document", "tokens", "unknown", "unknown_share"]


def renyi_efficiency(counts: Collection[int]) -> float:
    """
    >>> round(renyi_efficiency([3, 2, 1, 1]), 4)
    0.8265
    """
    if len(counts) < 2:
        return nan
    total = sum(counts)
    return log(sum((count / total) ** ALPHA for count in sorted(counts))) / (1 - ALPHA) / log(len(counts))


def corpus_stats(
    corpus: Corpus, *tokenizers: Source, executor: Executor | None = None, encoding: str = "utf-8"
) -> "pd.DataFrame":
    """A row per tokenizer and document. With an `executor`, such as a process pool, the work is spread over it."""
    texts, rows = documents(corpus, encoding), []
    for name, tok in named(tokenizers).items():
        lexicon = tok._encoder.lexicon
        for tally, document in zip(tallies(texts, tok._encoder, executor, name), texts):
            tokens, unknown = tally.ids.total(), 0 if lexicon.unknown is None else tally.ids[lexicon.unknown]
            counts = name, document.name, tokens, unknown, unknown / (tokens or nan), tally.bytes, tally.words
            ratios = (
                tally.bytes / (tokens or nan),
                tokens / (tally.words or nan),
                renyi_efficiency(tally.ids.values()),
            )
            rows.append((*counts, *ratios, (len(tally.ids) or nan) / len(lexicon.spellings)))
    return table(rows, [*_COUNTS, "bytes", "words", "bytes_per_token", "fertility", "renyi", "vocabulary_used"])


def token_frequencies(
    corpus: Corpus, *tokenizers: Source, executor: Executor | None = None, encoding: str = "utf-8"
) -> "pd.DataFrame":
    """A row per tokenizer and token that the corpus uses, commonest first."""
    texts, rows = documents(corpus, encoding), []
    for name, tok in named(tokenizers).items():
        counts, (lexicon, shift) = (
            overall(texts, tok._encoder, executor, name),
            (tok._encoder.lexicon, tok._encoder.shift),
        )
        total = counts.total()
        for rank, (id, count) in enumerate(sorted(counts.items(), key=lambda item: (-item[1], item[0])), 1):
            rows.append((name, rank, id + shift, lexicon.label_of[id], count, count / total, id == lexicon.unknown))
    return table(rows, ["tokenizer", "rank", "id", "label", "count", "share", "unknown"])


def language_cost(
    texts: Corpus, *tokenizers: Source, relative_to: str = "English", encoding: str = "utf-8"
) -> "pd.DataFrame":
    """For one text in several languages, a row per tokenizer and language: its tokens over `relative_to`'s.

    `texts` is a dict from language to text, or a folder with a file for each language.
    """
    found = documents(texts, encoding)
    names = [Path(each.name).stem if each.name == str(each.source) else each.name for each in found]
    if relative_to not in names:
        raise unknown_name("text for relative_to=", relative_to, names)
    frame = corpus_stats([each.source for each in found], *tokenizers, encoding=encoding)[_COUNTS]
    frame = frame.assign(document=names * len(tokenizers)).rename(columns={"document": "language"})
    base = frame.groupby("tokenizer")["tokens"].transform(lambda tokens: tokens.iloc[names.index(relative_to)])
    frame.insert(2, "cost", frame["tokens"] / base.where(base > 0))
    return frame
