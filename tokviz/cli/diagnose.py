"""`tokviz diagnose` and `check`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from ..core.errors import TokvizError
from ..core.files import check_input
from ..corpus.documents import documents
from ..diagnosis import diagnosis
from ..diagnosis.check import check_program, checked_timeout
from ..diagnosis.pasted_ids import parse_ids
from ..diagnosis.printing import MAX_PRINTED
from ..diagnosis.programs import from_command
from ..views import terminal
from .common import (
    Commands,
    add_command,
    encoding_option,
    frame_option,
    given_text,
    given_tokenizer,
    output_options,
    read_input,
    report,
    text_options,
    tokenizer_options,
)


def add_to(commands: Commands) -> None:
    parser = add_command(commands, diagnose, text_options, tokenizer_options, frame_option, output_options)
    ids = parser.add_mutually_exclusive_group()
    ids.add_argument("--ids", help="as JSON, with commas or spaces, or as a printed tensor (default: standard input)")
    ids.add_argument("--ids-file", type=Path, metavar="FILE", help="read the ids from a file")
    parser.add_argument("--ids-encoding", metavar="ENCODING", help="of the ids, if it is not that of the text")

    parser = add_command(commands, check, tokenizer_options, frame_option, encoding_option, output_options)
    parser.add_argument(
        "--corpus", type=Path, action="append", default=[], metavar="PATH", help="also try this file or folder"
    )
    parser.add_argument(
        "--command", required=True, metavar="CMD", help="reads a JSON string per line, prints a line of ids for each"
    )
    parser.add_argument(
        "--timeout", type=float, default=30, metavar="SECONDS", help="for each run of CMD (default: 30)"
    )


def _verdict(options: Namespace, found: diagnosis.Diagnosis, *if_wrong: str) -> int:
    fields: tuple[str, ...] = (
        "correct",
        "causes",
        "alternatives",
        "separating_text",
        "text",
        "ids",
        "expected",
        "error",
        "explanation",
    )
    fields += ("findings", "coverage", "raised")
    lines = [found.explanation] if found.error or found.has_right_ids else [found.explanation, *if_wrong]
    try:
        report(options, found, map(terminal.harmless, lines), lambda: {name: getattr(found, name) for name in fields})
        sys.stdout.flush()
    except BrokenPipeError:  # nobody reads the words, but the status is still the verdict
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if found.error:
        return 2
    return 0 if found.correct else 1


def diagnose(options: Namespace) -> int:
    """Say why some ids are not the tokenizer's ids for a text."""
    if options.ids is None and not options.ids_file and options.text in (None, "-") and not options.file:
        raise TokvizError("Only one of the text and the ids can come from standard input.")
    text = given_text(options)
    ids = _read_ids(options) if options.ids is None else options.ids
    found = diagnosis.diagnose(given_tokenizer(options), text, ids, add_special_tokens=options.add_special_tokens)
    return _verdict(options, found)


def _read_ids(options: Namespace) -> str:
    encoding = options.ids_encoding or options.encoding
    advice = f"The ids were read as {encoding}. They can have an encoding of their own, with --ids-encoding."
    try:
        pasted = read_input(options.ids_file, encoding, "--ids")
        parse_ids(pasted)
    except TokvizError as error:
        may_be_the_encoding = "--encoding" in str(error) or encoding != "utf-8"
        raise TokvizError(f"{error} {advice}" if may_be_the_encoding else str(error)) from None
    return pasted


def check(options: Namespace) -> int:
    """Test a tokenizer program, in any language, and say what it gets wrong."""
    program = from_command(options.command, checked_timeout(options.timeout))
    for word in options.command.split():  # such as the program's own source
        check_input(word.strip("'\""))
    corpus = documents(options.corpus, options.encoding)
    found = check_program(given_tokenizer(options), program, framed=options.add_special_tokens, corpus=corpus)
    if len(found.text) > MAX_PRINTED:
        return _verdict(options, found, f"\nThe smallest failing text has {len(found.text):,} characters: see --json.")
    return _verdict(options, found, f"\nThe smallest failing case, as a test:\n{found.regression_test}")
