"""What each command does. A docstring here is that command's help."""

import json
import os
import re
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ..analysis import comparison
from ..analysis.corpora import corpus_stats, token_frequencies
from ..analysis.vocabularies import vocab_stats
from ..corpus import Document, codec
from ..errors import TokvizError
from ..formats.loading import load_spec
from ..formats.saving import destination
from ..ports import diagnosis
from ..ports.check import check_program, checked_timeout
from ..ports.programs import from_command
from ..result import Result
from ..tokenizer import Tokenizer
from ..tokens import Tokenization
from ..training import train as training
from ..views import terminal


def _read(path: Path | None, encoding: str, what: str) -> str:
    if path:
        return "".join(Document("", path, encoding).blocks())
    if sys.stdin is None or sys.stdin.isatty():
        raise TokvizError(f"Give {what}, or pipe it in.")
    try:
        return sys.stdin.buffer.read().decode(codec(encoding))
    except UnicodeError:
        raise TokvizError(f"Standard input is not {encoding} text; name its encoding with --encoding.") from None


def _text(options: Namespace) -> str:
    if options.text in (None, "-"):
        return _read(options.file, options.encoding, "a TEXT or --file")
    if os.path.isfile(options.text):
        warnings.warn(f"{options.text!r} is taken as text. To read that file, use --file.", stacklevel=1)
    # Under an ASCII locale, Python hands over the bytes of an argument undecoded.
    return re.sub("[\udc80-\udcff]+", lambda run: os.fsencode(run[0]).decode(errors="surrogateescape"), options.text)


def _tokenizers(options: Namespace) -> list[Tokenizer]:
    return [load_spec(spec, pattern=options.pattern) for spec in options.tokenizer or ["gpt2"]]


def _tokenizer(options: Namespace) -> Tokenizer:
    if options.tokenizer[1:]:
        raise TokvizError("This command takes one -t. To set several side by side, use compare.")
    return _tokenizers(options)[0]


def _report(options: Namespace, result: Result, lines: Iterable[str], data: Callable[[], Any]) -> None:
    if options.html:
        result.save_html(options.html)
    for line in [json.dumps(data())] if options.json else lines:
        print(line)


def _tokens_json(tokens: Tokenization) -> dict[str, Any]:
    listed = [{**token._asdict(), "bytes": token.bytes.hex()} for token in tokens]
    return {"tokenizer": tokens._name, "ids": tokens.ids, "tokens": listed, "gaps": tokens.gaps}


def show(options: Namespace) -> None:
    """Print a text's tokens and ids."""
    tokens = _tokenizer(options).tokenize(_text(options), add_special_tokens=options.add_special_tokens)
    _report(options, tokens, terminal.tokenization(tokens), lambda: _tokens_json(tokens))


def trace(options: Namespace) -> None:
    """Print every step that the tokenizer takes, and why."""
    traced = _tokenizer(options).trace(_text(options), add_special_tokens=options.add_special_tokens)
    steps = (
        {"piece": at, "label": step.label, "start": step.start, "end": step.end, "explanation": step.explanation}
        for at, piece in enumerate(traced.pieces)
        for step in piece.steps
    )
    _report(options, traced, terminal.trace(traced), lambda: {**_tokens_json(traced.tokens), "steps": list(steps)})


def compare(options: Namespace) -> None:
    """Explain where tokenizers part. A lone one is set beside a greedy trie on its vocabulary."""
    first, *others = _tokenizers(options)
    compared = comparison.compare(_text(options), first, *(others or [first.using("greedy-trie")]))
    found = ({"start": each.start, "end": each.end, "explanation": each.explanation} for each in compared.differences)
    rows = map(_tokens_json, compared.tokenizations)
    _report(
        options,
        compared,
        terminal.comparison(compared),
        lambda: {"tokenizations": list(rows), "differences": list(found)},
    )


def train(options: Namespace) -> None:
    """Train a tokenizer on text files and save it."""
    target, format = destination(options.output, options.format)
    for written in filter(None, (target, options.html)):
        if written.exists() and any(each.exists() and each.samefile(written) for each in options.files):
            raise TokvizError(f"{written} is one of the texts to train on, and would be overwritten.")
    settings = {name: getattr(options, name) for name in ("scheme", "alphabet", "pattern", "ties", "encoding")}
    result = training.train(options.files, options.vocab_size, special_tokens=options.special_token, **settings)
    result.tokenizer.save(target, format=format)
    if options.html:
        result.save_html(options.html)
    print(terminal.harmless(f"Saved {len(result.tokenizer.vocabulary):,} tokens to {target}."))


def stats(options: Namespace) -> None:
    """Tabulate what files cost in tokens or, with no FILE, what the vocabularies hold."""
    if options.files:
        count = token_frequencies if options.tokens else corpus_stats
        table = count(options.files, *_tokenizers(options), encoding=options.encoding)
    elif options.tokens:
        table = _tokenizer(options).vocabulary.to_frame()
        table["bytes"] = table["bytes"].map(bytes.hex)
    else:
        table = vocab_stats(*_tokenizers(options))
        if not options.form:  # a column per script is too wide for a terminal
            table = table.loc[:, ~table.columns.str.contains(":")]
    print(terminal.frame(table, options.form))


def _verdict(options: Namespace, found: diagnosis.Diagnosis, *more: str) -> int:
    fields = ("correct", "causes", "alternatives", "separating_text", "text", "ids", "expected", "error", "explanation")
    lines = map(terminal.harmless, [found.explanation, *(() if found.correct or found.error else more)])
    _report(options, found, lines, lambda: {name: getattr(found, name) for name in fields})
    return 2 if found.error else 0 if found.correct else 1


def diagnose(options: Namespace) -> int:
    """Say why some ids are not the tokenizer's ids for a text."""
    if options.ids is None and not options.ids_file and options.text in (None, "-") and not options.file:
        raise TokvizError("Only one of the text and the ids can come from standard input.")
    text = _text(options)
    ids = _read(options.ids_file, options.encoding, "--ids") if options.ids is None else options.ids
    return _verdict(options, diagnosis.diagnose(_tokenizer(options), text, ids))


def check(options: Namespace) -> int:
    """Test a tokenizer program, in any language, and say what it gets wrong."""
    found = check_program(_tokenizer(options), from_command(options.command, checked_timeout(options.timeout)))
    return _verdict(options, found, f"\nThe smallest failing case, as a test:\n{found.regression_test}")
