"""What a step of the homework is: small inputs, the right result for each, and a hint for a wrong one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import product
from typing import Any, NamedTuple, TypeVar

from ..labels import plural
from ..stats.documents import Document
from ..training.bpe import count_pairs, merge_pair
from ..training.history import Training
from ..training.settings import settings_for
from ..training.train import learn

T = TypeVar("T")


class Retry(NamedTuple):
    """For a function that merges too little. If it is right with these other arguments, this is the hint."""

    arguments: tuple[Any, ...]
    hint: str


class Example(NamedTuple):
    arguments: tuple[Any, ...]
    expected: Any
    hint: Callable[[Any], str]  # where a wrong result of the right type differs from the right one
    retry: Retry | None = None
    if_it_raises: str = ""


class InAFile(NamedTuple):
    """An argument that the function gets as a path."""

    text: str

    def __repr__(self) -> str:
        return f"<a file of {self.text!r}>"


class Task(NamedTuple):
    parameters: tuple[str, ...]
    returns: Any  # a type, such as list[str]
    examples: Callable[..., Iterable[Example]]  # given the tie rule, if it has one
    ties: str | None = None  # the usual rule
    agrees: Callable[[Any, Any], bool] = lambda given, expected: bool(given == expected)
    must_keep: tuple[str, ...] = ()  # the arguments that its caller goes on to use
    show: Callable[[Any], str] = repr


def sequences(items: Sequence[T], longest: int) -> Iterator[list[T]]:
    """Every list of these items, the shortest first."""
    return (list(each) for size in range(longest + 1) for each in product(items, repeat=size))


def texts(parts: Sequence[str], longest: int) -> Iterator[str]:
    return map("".join, sequences(parts, longest))


def trained(
    text: str, size: int, ties: str, alphabet: str, pattern: str | None, specials: Sequence[str] = ()
) -> Training:
    """As `train`, with no warning if the pairs run out."""
    return learn([Document("", text)], settings_for(size, "rank-merge", alphabet, pattern, ties, specials))


def merged(tokens: list[Any], merges: Sequence[Any]) -> list[Any]:
    return reduce(merge_pair, merges, tokens)


def first_wrong_merge(
    given: Sequence[Any], right: Sequence[Any], pieces: Sequence[list[Any]], training: Training
) -> str | None:
    """None if one list only goes on for longer than the other."""
    at = next((at for at, (theirs, ours) in enumerate(zip(given, right)) if theirs != ours), None)
    if at is None:
        return None
    now = [merged(piece, right[:at]) for piece in pieces]
    count = sum(count_pairs(piece)[given[at]] for piece in now)
    state = f"the tokens are {now[0]}" if len(now) == 1 else f"the pieces are {now}"
    if count:
        yours = f"Your pair, {given[at]}, stands there {plural(count, 'time')}."
    else:
        yours = f"Your pair, {given[at]}, does not stand there."
        if at:
            yours += " Do you merge, and then count again?"
    return f"They differ at merge {at + 1}, when {state}. {training.explanation(at)} {yours}"
