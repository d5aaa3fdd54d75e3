"""Results as text for a terminal. Users' text reaches it only as labels, which hold no control characters."""

import os
import sys
from collections.abc import Callable, Iterator

import regex

from ..comparison.alignment import items_of
from ..comparison.compare import Comparison
from ..display import DataFrame
from ..labels import plural, quote, visible
from ..pipeline.results import Tokenization, Trace
from .markup import paint

# Black on the 256-colour palette's nearest to the notebook's tints.
_ANSI = {f"c{at}": f"38;5;16;48;5;{code}" for at, code in enumerate((153, 222, 158, 218, 229, 189))}
_ANSI |= {"special": "7", "unknown": "38;5;231;48;5;124", "gap": "9;38;5;124;48;5;224", "fallback": "38;5;16;48;5;252"}
MAX_WEIGHED = 200  # in a longer piece, listing every pair at every step would take quadratic time


def harmless(text: str) -> str:
    """For names and messages, which may quote a file's name or a program's output."""
    return regex.sub(r"[^\P{C}\n\u200c\u200d]", lambda match: visible(match[0]), text)


def token_line(tokens: Tokenization) -> str:
    items = items_of(tokens)
    labels = [item.token.label or f"‹lost {visible(tokens.text[item.token.start : item.token.end])}›" for item in items]
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        looks = paint((item.token.id, item.role) for item in items)
        labels = [f"\x1b[{_ANSI[look]}m{label}\x1b[0m" for look, label in zip(looks, labels)]
    return "│".join(labels)


def tokenization(tokens: Tokenization) -> Iterator[str]:
    yield f"{harmless(tokens.name)}: {tokens.counts}"
    yield token_line(tokens)
    yield " ".join(map(str, tokens.ids))


def trace(traced: Trace) -> Iterator[str]:
    yield from tokenization(traced.tokens)
    for piece in traced.pieces:
        yield f"\n{quote(piece.label)}: {plural(len(piece.steps), 'step')}"
        for at, step in enumerate(piece.steps, 1):
            yield f"{at:>4}. {step.explanation}"
            options = step.candidates if len(piece.text) <= MAX_WEIGHED else []
            if options[1:]:
                yield "      " + "   ".join(
                    f"{'*' if each.won else ''}[{each.label}] {step.value_of(each)}" for each in options
                )


def comparison(compared: Comparison) -> Iterator[str]:
    width = max(len(harmless(tokens.name)) for tokens in compared.tokenizations)
    for tokens in compared.tokenizations:
        yield f"{harmless(tokens.name):<{width}}  {token_line(tokens)}  ({tokens.counts})"
    yield f"\n{plural(len(compared.differences), 'difference')}"
    for each in compared.differences:
        yield f"{each.start}:{each.end}  {harmless(each.explanation)}"


def _no_formula(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a token such as =A1 as a formula."""
    safe = harmless(cell).replace("\n", "↵")
    return "'" + safe if regex.match(r"\s*[-=+@＝＋－＠]", cell) else safe


def table(rows: DataFrame, form: str) -> str:
    def cells(change: Callable[[str], str]) -> DataFrame:
        return rows.map(lambda cell: change(cell) if isinstance(cell, str) else cell)

    if form == "json":
        return rows.to_json(orient="records", indent=1, double_precision=15)
    if form == "csv":
        return cells(_no_formula).to_csv(index=False, lineterminator="\n").rstrip("\n")
    return cells(harmless).to_string(index=False, na_rep="", float_format="{:.3f}".format)
