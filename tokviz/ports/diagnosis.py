"""Why a list of ids is wrong."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from ..analysis.comparison import Comparison
from ..errors import TokvizError
from ..formats.loading import Source, load
from ..labels import plural, quote, visible
from ..result import Result, table
from ..switches import find
from ..tokenizer import Tokenizer, checked_ids, checked_text
from .pasted_ids import parse_ids
from .probes import separating_text
from .search import MAX_CAUSES, Causes, Search

if TYPE_CHECKING:
    import pandas as pd

MAX_TEXT = 20_000
ALIGNED = 500  # ids lined up, from just before the first difference


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Result):
    _tok: Tokenizer
    text: str  # from `check`, the smallest text that fails
    ids: list[int]  # what the program gave for it
    correct: bool
    causes: Causes = ()  # switches that reproduce the ids exactly; empty if none were found
    alternatives: list[Causes] = field(default_factory=list)  # other sets, as small, that do too
    error: str | None = None  # why the program could not be run
    _scope: str = "these ids"

    @cached_property
    def expected(self) -> list[int]:
        return self._tok.encode(self.text)

    @cached_property
    def separating_text(self) -> str | None:
        """Where several sets of causes fit, a text on which they differ."""
        return separating_text(self._tok, [self.causes, *self.alternatives]) if self.alternatives else None

    @property
    def regression_test(self) -> str:
        """The case as a pytest function, to paste beside the program's `encode`."""
        return f"def test_encode_matches_the_reference():\n    assert encode({self.text!a}) == {self.expected}\n"

    @cached_property
    def _first(self) -> int:
        pairs = enumerate(zip(self.ids, self.expected))
        return next((at for at, (a, b) in pairs if a != b), min(len(self.ids), len(self.expected)))

    @cached_property
    def _comparison(self) -> Comparison:
        return Comparison([self._tok.tokenize(self.text), self._tok.using(*self.causes).tokenize(self.text)])

    def _label(self, id: int) -> str:
        own = id - self._tok._encoder.shift
        return self._tok.vocabulary[own].label if own in self._tok.vocabulary else "(?)"

    def _blocks(self) -> list[tuple[bool, list[int], list[int]]]:
        """The two lists lined up by their ids alone, which works whatever text they decode to."""
        start = max(0, self._first - 20) if not self.correct else 0
        right, given = self.expected[start : start + ALIGNED], self.ids[start : start + ALIGNED]
        blocks = SequenceMatcher(None, right, given, autojunk=False).get_opcodes()
        return [(kind == "equal", right[a:b], given[c:d]) for kind, a, b, c, d in blocks]

    def _likeliest_stage(self) -> str:
        tok, encoder = self._tok, self._tok._encoder
        lexicon, own = encoder.lexicon, [id - encoder.shift for id in self.ids]
        if not own:
            return "the call itself, as there are no ids at all"
        if outside := [id for id in own if id not in lexicon.spellings]:
            return f"the vocabulary, which has no id {outside[0] + encoder.shift}"
        tokens = tok.tokenize(self.text)
        here = [
            *own[self._first : self._first + 1],
            *(id - encoder.shift for id in self.expected[self._first : self._first + 1]),
        ]
        if any(lexicon.role(id) == "special" for id in here):
            return "special tokens or framing"
        if b"".join(lexicon.bytes_of[id] for id in own) != b"".join(token.bytes for token in tokens):
            return "the normalizer or the vocabulary, as the ids stand for other text"
        theirs = set(accumulate(len(lexicon.bytes_of[id]) for id in own))
        ends = {piece: end for (_, piece, _), end in zip(tokens._placed, accumulate(len(t.bytes) for t in tokens))}
        return (
            "the scheme, as the text and its pieces agree"
            if theirs >= set(ends.values())
            else "the split, as a token spans two pieces"
        )

    def _sentences(self) -> list[str]:
        if self.error:
            return [f"The program could not be checked: {self.error}"]
        if self.correct:
            return [f"Correct: {self._tok.name} gives exactly {self._scope}."]
        if not self.causes:
            right, given = (
                f"{quote(self._label(ids[self._first]))} (id {ids[self._first]})" if ids[self._first :] else "the end"
                for ids in (self.expected, self.ids)
            )
            return [
                f"No set of up to {MAX_CAUSES} known mistakes reproduces {self._scope}, so the cause is not known.",
                f"The first difference is at position {self._first}: expected {right}, got {given}.",
                f"As a guess, look at {self._likeliest_stage()}.",
            ]
        if self.alternatives:
            sets = [" + ".join(causes) for causes in (self.causes, *self.alternatives)]
            listed = "; ".join(sets[:8]) + f"; and {len(sets) - 8} more" * (len(sets) > 8)
            advice = "No text was found on which they differ."
            if (text := self.separating_text) is not None:
                advice = f"To tell them apart, try the text {text!r}."
            sentences = [
                f"{len(sets)} explanations reproduce {self._scope} equally well: {listed}. {advice} Taking the first:"
            ]
        else:
            sentences = [f"{' + '.join(self.causes)} reproduces {self._scope} exactly."]
        return sentences + [f"{name}: {find(name).symptom} Fix: {find(name).fix}" for name in self.causes]

    @property
    def explanation(self) -> str:
        """The verdict, each cause's symptom and fix, and the decisive step."""
        decisive = [each.explanation for each in self._comparison.differences[:1]] if self.causes else []
        return "\n".join([*self._sentences(), *decisive])

    def to_frame(self) -> "pd.DataFrame":
        """A row per stretch in which the two lists agree or differ: up to 500 ids, around the first difference."""
        rows = (
            (same, right, given, *("|".join(map(self._label, ids)) for ids in (right, given)))
            for same, right, given in self._blocks()
        )
        return table(rows, ["same", "expected", "given", "expected_tokens", "given_tokens"])

    def __repr__(self) -> str:
        if self.error or self.correct:
            return f"<Diagnosis: {f'could not run: {self.error}' if self.error else 'correct'}>"
        others = f", or {plural(len(self.alternatives), 'other')}" * bool(self.alternatives)
        return (
            f"<Diagnosis: {' + '.join(self.causes) or 'no known cause'}{others}, on {quote(visible(self.text[:50]))}>"
        )


def diagnose(tok: Source, text: str, ids: Iterable[int] | str) -> Diagnosis:
    """Find the known mistakes that turn `tok`'s ids for `text` into `ids`, which may be a list or pasted text.

    >>> diagnose("gpt2", "it's late", [270, 6, 82, 2739]).causes
    ('slashed-pattern',)
    """
    tokenizer, given = load(tok), parse_ids(ids) if isinstance(ids, str) else checked_ids(ids)
    if len(checked_text(text)) > MAX_TEXT:
        raise TokvizError(
            f"diagnose takes up to {MAX_TEXT:,} characters. Give it the part around the first difference."
        )
    if tokenizer.encode(text) == given:
        return Diagnosis(tokenizer, text, given, correct=True)
    causes, *alternatives = Search(tokenizer).fits({text: given}) or [()]
    return Diagnosis(tokenizer, text, given, False, causes, alternatives)
