"""The command line's grammar."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from ..formats.saving import WRITABLE
from ..training.merging import TIES
from ..training.train import ALPHABETS, SCHEMES
from . import commands, lab


def parser() -> ArgumentParser:
    root = ArgumentParser(prog="tokviz", description="See how tokenizers work.", allow_abbrev=False)
    root.add_argument("--version", action="version", version=version("tokviz"))
    group = root.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[Namespace], int | None], *shared: Callable[[ArgumentParser], None]) -> ArgumentParser:
        own = group.add_parser(run.__name__, help=run.__doc__, description=run.__doc__, allow_abbrev=False)
        own.set_defaults(run=run)
        for add in shared:
            add(own)
        return own

    opening = group.add_parser(
        "lab", help="Open the lessons in JupyterLab.", epilog="Further arguments go to JupyterLab."
    )
    opening.add_argument("folder", nargs="?", help=f"where the lessons are copied (default: {lab.DEFAULT_FOLDER})")

    command(commands.show, _text, _tokenizers, _output, _encode_options)
    command(commands.trace, _text, _tokenizers, _output, _encode_options)
    command(commands.compare, _text, _tokenizers, _output)

    train = command(commands.train, _encoding, _html)
    train.add_argument("files", nargs="+", type=Path, metavar="FILE", help="text files or folders")
    train.add_argument("-o", "--output", required=True, metavar="OUT", help="the file to write")
    train.add_argument("-n", "--vocab-size", type=int, default=1000, metavar="N", help="default: 1000")
    train.add_argument("--format", choices=list(WRITABLE), help="default: by OUT's name, else tokenizer.json")
    for name, choices in (("--scheme", SCHEMES), ("--alphabet", ALPHABETS), ("--ties", tuple(TIES))):
        train.add_argument(name, choices=choices, default=choices[0], help=f"default: {choices[0]}")
    train.add_argument(
        "--pattern", default="gpt2", help="gpt2 (the default), cl100k, o200k, whitespace, none or a regex"
    )
    train.add_argument("--special-token", action="append", default=[], metavar="TOKEN", help="may be repeated")

    stats = command(commands.stats, _tokenizers, _encoding)
    stats.add_argument("files", nargs="*", type=Path, metavar="FILE", help="text files or folders")
    stats.add_argument("--tokens", action="store_true", help="a row per token: its count or, with no FILE, its entry")
    forms = stats.add_mutually_exclusive_group()
    for form in ("csv", "json"):
        forms.add_argument(f"--{form}", dest="form", action="store_const", const=form, help=f"print {form.upper()}")

    diagnose = command(commands.diagnose, _text, _tokenizers, _output)
    ids = diagnose.add_mutually_exclusive_group()
    ids.add_argument("--ids", help="as JSON, with commas or spaces, or as a printed tensor (default: standard input)")
    ids.add_argument("--ids-file", type=Path, metavar="FILE", help="read the ids from a file")

    check = command(commands.check, _tokenizers, _output)
    check.add_argument(
        "--command", required=True, metavar="CMD", help="reads a JSON string per line, prints a line of ids for each"
    )
    check.add_argument("--timeout", type=float, default=30, metavar="SECONDS", help="for each run of CMD (default: 30)")
    return root


def _encoding(own: ArgumentParser) -> None:
    own.add_argument("--encoding", default="utf-8", help="of the text that is read (default: utf-8)")


def _text(own: ArgumentParser) -> None:
    source = own.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="default, or -: standard input")
    source.add_argument("-f", "--file", type=Path, help="read the text from a file")
    _encoding(own)


def _tokenizers(own: ArgumentParser) -> None:
    about = "a name, Hub id or path, with any switches after +, as in gpt2+greedy-trie (default: gpt2)"
    own.add_argument("-t", "--tokenizer", action="append", default=[], help=about)
    own.add_argument("--pattern", help="the split pattern, for a tokenizer file that holds none")


def _html(own: ArgumentParser) -> None:
    own.add_argument("--html", type=Path, metavar="PAGE", help="also save a self-contained page")


def _output(own: ArgumentParser) -> None:
    own.add_argument("--json", action="store_true", help="print JSON")
    _html(own)


def _encode_options(own: ArgumentParser) -> None:
    own.add_argument("--add-special-tokens", action="store_true", help="frame the ids with BOS/EOS or CLS/SEP")
