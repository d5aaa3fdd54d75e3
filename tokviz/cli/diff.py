"""`tokviz diff`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from ..analysis import diff as analysis
from ..core.lexicon import Entry
from ..loading import load_with_spare_pattern
from ..views.diff import diff_lines
from .common import Commands, add_command, encoding_option, output_options, pattern_option, report


def add_to(commands: Commands) -> None:
    parser = add_command(commands, diff, pattern_option, encoding_option, output_options)
    parser.add_argument("a", metavar="A", help="a name, Hub id or path, with any switches after +")
    parser.add_argument("b", metavar="B", help="another, to compare with A")
    parser.add_argument(
        "--corpus", nargs="+", action="extend", type=Path, metavar="FILE", help="also count these files or folders"
    )


def _as_json(found: analysis.Diff) -> dict[str, Any]:
    def listed(entries: list[Entry]) -> list[dict[str, Any]]:
        return [{**entry._asdict(), "bytes": entry.bytes.hex()} for entry in entries]

    plain = ("names", "same", "shown_by", "example", "ids", "stage", "explanation", "tried", "everyday")
    corpus = found.corpus and {**found.corpus._asdict(), "words": [word._asdict() for word in found.corpus.words]}
    return {
        **{name: getattr(found, name) for name in plain},
        **{name: listed(getattr(found, name)) for name in ("added", "removed", "unreachable")},
        "renumbered": [each._asdict() for each in found.renumbered],
        "changes": [each._asdict() for each in found.changes],
        "first_merge": found.first_merge and found.first_merge._asdict(),
        "corpus": corpus,
    }


def diff(options: Namespace) -> int:
    """Say whether two tokenizers give the same ids and, if not, on what text and why."""
    a, b = load_with_spare_pattern([options.a, options.b], options.pattern)
    found = analysis.diff(a, b, options.corpus, encoding=options.encoding)
    report(options, found, diff_lines(found), lambda: _as_json(found))
    return 0 if found.same else 1
