"""The search for a short text on which two encoders give different ids.

It sweeps through the texts of texts.py until one fails, and shrinks that one. `check` runs `sweeps` and `shrink`
against a program. `diff` and `save` have both encoders at hand, and use `Search`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from ..labels import plural
from ..pipeline.encoder import Encoder
from ..pipeline.quick import quick_ids
from ..samples import parallel_texts
from .parts import BOS_AND_EOS, IDS, LOOKUP, MERGES, TOKENS, added_tokens
from .texts import (
    CHARACTERS,
    PROBES,
    around_added_tokens,
    awkward_texts,
    character_pairs,
    competing_merges,
    every_character,
    joined_tokens,
    of_changed_merges,
    of_changed_tokens,
    packed,
    reaching_every_token,
    texts_for,
)

_LONG = 2000  # characters or words
_HARD_TO_READ = regex.compile(r"[^\s\p{L}\p{N}\p{P}\p{S}]|[\p{bc=R}\p{bc=AL}]")


class Sweep(NamedTuple):
    covered: str  # in words
    texts: Iterable[str]


def sweeps(encoder: Encoder) -> Iterator[Sweep]:
    """Texts that try all of one encoder, the cheapest first."""
    yield Sweep(f"every pair of {len(CHARACTERS)} characters from all Unicode classes", awkward_texts())
    languages = parallel_texts()
    yield Sweep(f"everyday text in {len(languages)} languages", languages.values())
    texts, reached = reaching_every_token(encoder)
    size = len(encoder.lexicon.spellings)
    rest = " (no text was found for the rest)" if reached < size else ""
    yield Sweep(f"{reached:,} of its {size:,} tokens{rest}", texts)
    if words := competing_merges(encoder.lexicon):
        yield Sweep(f"{plural(len(words), 'word')} in which two merges compete", packed(words, "\n"))


def shrink(units: Sequence[str], failing: Callable[[Iterable[str]], Iterable[bool]]) -> str:
    """Cut characters or words out of a text while it still fails, until no single one can go.

    `failing` is asked about many texts at once, as starting a program may be slow.
    """
    while len(units) > 1:
        candidates = list(_shorter(units))
        verdicts = zip(candidates, failing(map("".join, candidates)))
        if (found := next((each for each, fails in verdicts if fails), None)) is None:
            break
        units = found
    return "".join(units)


def _shorter(units: Sequence[str]) -> Iterator[Sequence[str]]:
    """The shortest first. Of a long text only its beginnings and ends, as there is no time for more."""
    length = len(units)
    if length > _LONG:
        for size in (*(length >> halvings for halvings in range(7, 0, -1)), length * 3 // 4, length * 15 // 16):
            yield from (units[:size], units[-size:], units[(length - size) // 2 :][:size])
        return
    sizes = {max(1, length >> halvings) for halvings in range(1, 8)} | {1}
    cuts = [(at, at + size) for size in sizes for at in range(0, length, size)]
    kept = tuple(units)
    shorter = {kept[:start] + kept[end:] for start, end in cuts} | {kept[start:end] for start, end in cuts}
    yield from sorted(shorter, key=lambda each: (len(each), each))


def ids_of(encoder: Encoder, text: str) -> list[int]:
    return encoder.post_processor.when(add_special_tokens=False).around(quick_ids(encoder, text))


def _simplest_first(text: str) -> tuple[int, bool]:
    """Short and readable: a character outside ASCII counts as 4. Marks, controls and right-to-left letters add 4."""
    if text.isascii() and text.isprintable():
        return len(text), False
    outside_ascii = sum(not each.isascii() for each in text)
    return len(text) + 3 * outside_ascii + 4 * len(_HARD_TO_READ.findall(text)), True


@dataclass
class Search:
    """With both encoders at hand, it goes on after the first example, for a simpler one."""

    a: Encoder
    b: Encoder
    example: str | None = None  # the simplest so far
    tried: dict[str, int] = field(default_factory=dict)  # how many texts of each kind

    def differs(self, text: str) -> bool:
        return ids_of(self.a, text) != ids_of(self.b, text)

    def failing(self, texts: Iterable[str]) -> Iterator[bool]:
        return map(self.differs, texts)

    def run(self, kind: str, texts: Iterable[str]) -> None:
        """Try the texts that are simpler than the example so far, until one gives different ids."""
        best = None if self.example is None else _simplest_first(self.example)
        for text in texts:
            if best is None or _simplest_first(text) < best:
                self.tried[kind] = self.tried.get(kind, 0) + 1
                if self.differs(text):
                    self.example = shrink(text, self.failing)
                    return

    def run_sorted(self, kind: str, *texts: Iterable[str]) -> None:
        self.run(kind, sorted(set().union(*texts), key=lambda text: (_simplest_first(text), text)))


def quick_search(a: Encoder, b: Encoder) -> Search:
    """For `save`, and as the start of `full_search`. It takes a fraction of a second."""
    search = Search(a, b)
    search.run("awkward texts", ["", *CHARACTERS, *PROBES, *packed(character_pairs())])
    added = [*sorted(added_tokens(a) ^ added_tokens(b)), *a.added[:3]]
    search.run_sorted("texts with added tokens", around_added_tokens(token.content for token in added))
    search.run("joined tokens", joined_tokens(a.lexicon, 300))
    return search


def full_search(a: Encoder, b: Encoder, differing: list[str]) -> Search:
    """For `diff`: a line for each kind of text. The `differing` parts of their structure say which are needed."""
    search = quick_search(a, b)
    parts = set(differing) - {BOS_AND_EOS, IDS}
    if not parts or (search.example is not None and _simplest_first(search.example)[0] <= 1):
        return search
    ours, theirs = a.lexicon, b.lexicon
    changed = [of_changed_tokens(ours, theirs), of_changed_tokens(theirs, ours)]
    if MERGES in parts:
        changed.append(of_changed_merges(ours, theirs))
    search.run_sorted("texts for changed tokens and merges", *changed)
    # With the same stages, only a text that holds a changed token or merge can differ, and those have been tried.
    if search.example is not None and parts <= {TOKENS, MERGES, LOOKUP}:
        return search
    search.run_sorted("tokens' own texts", *(texts_for(ours, id)[:2] for id in ours.spellings))
    search.run_sorted("awkward texts", character_pairs())
    if search.example is None:
        search.run("texts of the full sweep", (text for sweep in sweeps(a) for text in sweep.texts))
    if search.example is None:
        search.run("texts of the full sweep", [*every_character(), *joined_tokens(theirs, 5000)])
    return search
