"""`tokviz train`."""

from argparse import Namespace
from pathlib import Path

from ..core.files import writing_to
from ..formats.saving import WRITABLE, destination, paths_written
from ..training import train as training
from ..training.merge_queue import TIES
from ..training.settings import ALPHABETS, TRAINABLE
from ..views import terminal
from .common import Commands, add_command, encoding_option, html_option
from .corpus import column_options, given_corpus


def add_to(commands: Commands) -> None:
    parser = add_command(commands, train, encoding_option, column_options, html_option)
    parser.set_defaults(other_outputs=lambda options: paths_written(destination(options.output, options.format)))
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="text files or folders")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="the file to write")
    parser.add_argument("-n", "--vocab-size", type=int, default=1000, metavar="N", help="default: 1000")
    parser.add_argument("--format", choices=list(WRITABLE), help="default: by OUT's name, else tokenizer.json")
    for name, choices in (("--scheme", tuple(TRAINABLE)), ("--alphabet", ALPHABETS), ("--ties", tuple(TIES))):
        parser.add_argument(name, choices=choices, default=choices[0], help=f"default: {choices[0]}")
    parser.add_argument(
        "--pattern", default="gpt2", help="gpt2 (the default), cl100k, o200k, whitespace, none or a regex"
    )
    parser.add_argument("--special-token", action="append", default=[], metavar="TOKEN", help="may be repeated")
    parser.add_argument(
        "--end-of-word", metavar="MARKER", help="cut at whitespace, and put this symbol after each word"
    )


def train(options: Namespace) -> None:
    """Train a tokenizer on text files and save it."""
    target = destination(options.output, options.format)
    names = ("scheme", "alphabet", "pattern", "ties", "end_of_word", "encoding")
    settings = {name: getattr(options, name) for name in names}
    result = training.train(given_corpus(options), options.vocab_size, special_tokens=options.special_token, **settings)
    with writing_to([]):  # `save` looks at the files that it replaces, and they are no input
        result.tokenizer.save(options.output, format=target.format)
    if options.html:
        result.save_html(options.html)
    print(terminal.harmless(f"Saved {len(result.tokenizer.vocabulary):,} tokens to {target.path}."))
