"""Named changes to a tokenizer's stages that keep its vocabulary."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from .encoder import Encoder
from .errors import TokvizError, unknown_name
from .pipeline.splitters import SHORTCUT, Splitter
from .schemes import SCHEMES, Scheme


class Inapplicable(TokvizError):
    """Raised by a switch, with the reason, when it has no meaning for a tokenizer."""


@dataclass(frozen=True)
class Switch:
    name: str
    stages: tuple[str, ...]  # what it changes; two switches that change one stage do not combine
    change: Callable[..., Encoder]  # takes the encoder and, for `name=value`, the value
    symptom: str  # what a program that does this by mistake gets wrong
    fix: str
    example: tuple[
        Any, str
    ]  # a tokenizer (a name, or tokenizer.json content), and a smallest text on which the switch changes its ids
    values: tuple[str, ...] = ()  # the usual values, if it takes one


SWITCHES: dict[str, Switch] = {}


def register(*switches: Switch) -> None:
    SWITCHES.update((switch.name, switch) for switch in switches)


def find(written: str) -> Switch:
    name = written.partition("=")[0] if isinstance(written, str) else repr(written)
    if name not in SWITCHES:
        raise unknown_name("switch", name, SWITCHES)
    return SWITCHES[name]


def apply(encoder: Encoder, names: Sequence[str], owner: str) -> Encoder:
    claimed: dict[str, str] = {}
    order = list(SWITCHES.values())
    # The table's order decides, so that a set of switches means one thing however it is written.
    for written in sorted(names, key=lambda name: order.index(find(name))):
        switch, (_, equals, value) = find(written), written.partition("=")
        if bool(equals) != bool(switch.values):
            form = f"{switch.name}={switch.values[0]}" if switch.values else switch.name
            raise TokvizError(f"The switch {written!r} is written like {form!r}.")
        for stage in switch.stages:
            if claimed.setdefault(stage, written) != written:
                raise Inapplicable(f"{claimed[stage]!r} and {written!r} both change the {stage}; choose one.")
        try:
            encoder = switch.change(encoder, *[value] * bool(equals))
        except Inapplicable as reason:
            raise Inapplicable(f"{written!r} has no meaning for {owner}: {reason}.") from None
    return encoder


def offered(base: Encoder, used: Sequence[str] = ()) -> list[str]:
    """The switches that have a meaning for an encoder, other than those in use."""
    scheme, names = apply(base, used, "").scheme.name, []
    for switch in SWITCHES.values():
        kept = [name for name in used if set(find(name).stages).isdisjoint(switch.stages)]
        for name in [f"{switch.name}={value}" for value in switch.values] or [switch.name]:
            with suppress(Inapplicable):
                if apply(base, [*kept, name], "") is not base or len(kept) < len(used):
                    names.append(name)
    return [name for name in names if name not in (*used, scheme)]


def _use_scheme(scheme: type[Scheme], encoder: Encoder) -> Encoder:
    if encoder.scheme.name == scheme.name:
        return encoder
    if objection := scheme.objection(encoder.lexicon):
        raise Inapplicable(objection)
    return replace(encoder, scheme=scheme(encoder.lexicon))


def _no_split(encoder: Encoder) -> Encoder:
    kept = tuple(each for each in encoder.splitters if not isinstance(each, Splitter) or each.name == SHORTCUT)
    return encoder if kept == encoder.splitters else replace(encoder, splitters=kept)


_HABITS = {
    "rank-merge": ("Pairs are merged by rank.", ("gpt2+greedy-trie", "rink")),
    "greedy-trie": ("The longest token wins, so a few words are cut elsewhere.", ("gpt2", "rink")),
    "fewest-tokens": ("Each piece gets the fewest tokens, which the model rarely saw.", ("gpt2", "ssp")),
    "wordpiece": ("One unknown character makes the whole word unknown.", ("bert+greedy-trie", "a☃")),
    "unigram": ("The most probable cut wins.", ("t5+greedy-trie", "ful")),
}
register(
    *(
        Switch(
            name,
            ("scheme",),
            partial(_use_scheme, SCHEMES[name]),
            symptom,
            "Cut each piece with the scheme that the vocabulary was trained for.",
            example,
        )
        for name in SCHEMES
        for symptom, example in [_HABITS.get(name, (f"Pieces are cut by {name}.", ("gpt2", "rink")))]
    ),
    Switch(
        "no-split",
        ("split",),
        _no_split,
        "Tokens reach across the edges of words, numbers and runs of whitespace.",
        "Cut the text into pieces first, and encode each piece alone.",
        ("gpt2", "\n\na"),
    ),
)
