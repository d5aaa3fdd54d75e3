"""Questions made from any tokenizer's traces. A wrong answer is told which mistake it matches."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from ..corpus import sample_text
from ..errors import TokvizError
from ..formats.loading import Source, load
from ..labels import number, quote, visible
from ..lexicon import GAP, Match
from ..record import Record, replay
from ..result import Shown
from ..schemes.merge_steps import MergeStep, pairs_on, worth
from ..switches import offered
from ..tokenizer import Tokenizer, checked_text

if TYPE_CHECKING:
    from ..views.quiz import Quiz

_HABITS = {
    "greedy-trie": "That is the longest match at each position.",
    "left-to-right": "That comes of merging from left to right, whatever the ranks.",
    "fewest-tokens": "That is a cut into the fewest tokens.",
    "rank-merge": "That is what merging by rank gives.",
}
_RULES = {
    "rank-merge": " Keep joining the pair of lowest rank, until none is left that can merge.",
    "unigram": " Add up the scores: another cut has a higher total.",
    "wordpiece": " At each position, take the longest token.",
    "greedy-trie": " At each position, take the longest token.",
}


@dataclass(frozen=True, repr=False)
class Feedback(Shown):
    correct: bool
    explanation: str

    def __repr__(self) -> str:
        return f"<{'Correct' if self.correct else 'Not yet'}: {self.explanation}>"


@dataclass(frozen=True, eq=False, repr=False)
class Question(Shown):
    prompt: str
    parts: list[str]  # an answer picks places between these: place 1 is after the first
    _facts: list[tuple[str, str]]  # what is needed to work it out: tokens or pairs, and their ranks or scores
    _judge: Callable[[set[int]], Feedback]
    _right: set[int]
    _one_place: bool
    _another: Callable[[], "Question"]

    def check(self, answer: str) -> Feedback:
        """Judge an answer: a pair such as "l l", or cuts such as "·grace|fully". A space is written ·."""
        pairs = [f"{left} {right}" for left, right in zip(self.parts, self.parts[1:])]
        if self._one_place:
            if (written := " ".join(checked_text(answer).split()).replace(" + ", " ")) in pairs:
                return self._judge({pairs.index(written) + 1})
            return Feedback(False, f"Name two neighbours, with a space between: {', '.join(map(quote, pairs))}.")
        whole, cut = "".join(self.parts), [visible(part) for part in checked_text(answer).split("|")]
        if whole.startswith("·") and not "".join(cut).startswith("·"):
            cut[0] = "·" + cut[0]
        places = {end: at for at, end in enumerate(accumulate(map(len, self.parts[:-1])), 1)}
        ends = list(accumulate(map(len, cut[:-1])))
        if "".join(cut) != whole or not places.keys() >= set(ends):
            return Feedback(False, f"Write {quote(whole)} with a | at each cut.")
        return self._judge({places[end] for end in ends})

    def ask(self) -> "Quiz":
        """The question as a widget, to answer by clicking."""
        from ..views.quiz import Quiz

        return Quiz(self)

    def __repr__(self) -> str:
        return f"<Question: {self.prompt} {' '.join(self.parts)}>"


def _records(tok: Tokenizer, rng: random.Random, text: str | None) -> Iterator[Record]:
    """Traces of short pieces that the vocabulary covers: from the text, else sample words, then joined tokens."""
    lexicon = tok._encoder.lexicon
    given = filter(str.isalpha, sample_text().split()) if text is None else checked_text(text).split()
    words = sorted({" " + word for word in given})
    rng.shuffle(words)
    ids = list(lexicon.ordinary.values())
    joined = (
        b"".join(lexicon.bytes_of[id] for id in rng.choices(ids, k=3)).decode(errors="ignore") for _ in range(500)
    )
    for word in [*words[:500], *(joined if text is None else ())]:
        for piece in tok.trace(word if " " in tok.vocabulary and not lexicon.space else word.strip()).pieces:
            record = piece._record
            lost = any(id in (GAP, lexicon.unknown) or id in lexicon.fallback_bytes for id, _, _ in record.matches)
            if piece._scheme and 3 <= len(record.piece) <= 12 and not lost and "|" not in record.piece:
                yield record


def next_merge(tokenizer: Source = "gpt2", *, seed: int = 0, text: str | None = None) -> Question:
    """Ask which merge comes next, part of the way through a word of `text` or of the sample prose."""
    tok, rng = load(tokenizer), random.Random(seed)
    if tok.scheme != "rank-merge":
        raise TokvizError(f"{tok.name} does not merge by rank; ask where_are_the_cuts instead.")
    for record in _records(tok, rng, text):
        contested = [step for step in record.steps if isinstance(step, MergeStep) and step._rival]
        if contested:
            step = rng.choice(contested[len(contested) // 2 :])
            break
    else:
        raise TokvizError(f"No word was found in which two of {tok.name}'s merges compete.")
    board = replay(record.initial, record.steps[: record.steps.index(step)])
    pairs = pairs_on(record, board, step._left)
    possible = [pair for pair in pairs if pair.value is not None]

    def judge(places: set[int]) -> Feedback:
        pair = pairs[min(places) - 1]
        if pair.won:
            return Feedback(True, step.explanation)
        if pair.value is None:
            mistake = "No merge joins that pair."
        elif pair.value == step.rank:
            mistake = "That pair ties, but stands further right."
        elif all(pair.end - pair.start > each.end - each.start for each in possible if each is not pair):
            mistake = "That is the longest match, but length plays no part."
        elif pair is possible[0]:
            mistake = "That is the leftmost pair that can merge, but position only breaks ties."
        else:
            mistake = f"That pair has {worth(record.lexicon, pair.value)}, so its turn comes later."
        return Feedback(False, f"{mistake} {step.explanation}")

    facts = sorted({(pair.label, worth(record.lexicon, pair.value or 0)) for pair in possible})
    parts = list(map(record.name, board))
    return Question(
        "Which merge comes next?",
        parts,
        facts,
        judge,
        {board.index(step._left) + 1},
        True,
        lambda: next_merge(tok, seed=seed + 1, text=text),
    )


def _facts(record: Record, scheme: str) -> list[tuple[str, str]]:
    """Every merge or token that could come up in this piece."""
    lexicon, size = record.lexicon, len(record.piece)
    spans = ((start, end) for start in range(size) for end in range(start + 1, size + 1))
    inside = ((lexicon.prefix * bool(start) + record.piece[start:end], start, end) for start, end in spans)
    tokens: list[Match] = [(lexicon.ids[each], start, end) for each, start, end in inside if each in lexicon.ids]
    if scheme in ("rank-merge", "left-to-right"):
        pairs = (pairs_on(record, [left, right])[0] for left in tokens for right in tokens if left[2] == right[1])
        ranked = sorted({(pair.value, pair.label) for pair in pairs if pair.value is not None})
        return [(label, worth(lexicon, rank)) for rank, label in ranked]
    scores = lexicon.scores if scheme == "unigram" else {}
    return list({record.name(token): number(scores[token[0]]) if scores else "" for token in tokens}.items())


def where_are_the_cuts(tokenizer: Source = "gpt2", *, seed: int = 0, text: str | None = None) -> Question:
    """Ask where a word is cut, given the merges or tokens that bear on it. Words where schemes differ come first."""
    tok = load(tokenizer)
    others = {name: tok.using(name)._encoder.scheme for name in offered(tok._base, tok._switches) if name in _HABITS}

    def cuts(matches: list[Match]) -> set[int]:
        return {start for _, start, _ in matches if start}

    records = [record for record in _records(tok, random.Random(seed), text) if record.matches[1:]]
    if not records:
        raise TokvizError(f"No word was found that {tok.name} cuts into several tokens.")
    rival = next(iter(others.values()), tok._encoder.scheme)
    record = next((each for each in records if rival.cut(each.piece) != each.matches), records[0])
    right, lexicon = cuts(list(record.matches)), record.lexicon

    def judge(places: set[int]) -> Feedback:
        truth = f"The tokens are {quote('|'.join(map(record.name, record.matches)))}."
        if places == right:
            return Feedback(True, truth)
        edges = [0, *sorted(places), len(record.piece)]
        habits = (_HABITS[name] for name, scheme in others.items() if cuts(scheme.cut(record.piece)) == places)
        absent = (
            f"{record.quoted(start, end)} is not a token."
            for start, end in pairwise(edges)
            if lexicon.prefix * bool(start) + record.piece[start:end] not in lexicon.ids
        )
        crossing = (step for step in record.steps if isinstance(step, MergeStep) and step._right[1] in places)
        decisive = next((f" This merge joins across one of your cuts. {step.explanation}" for step in crossing), "")
        mistake = next(habits, next(absent, "Those are all tokens, but not the ones it picks."))
        return Feedback(False, mistake + (decisive or _RULES.get(tok.scheme, "")))

    parts = [record.text(at, at + 1) for at in range(len(record.piece))]
    prompt = f"Where does {tok._title} cut this?"
    return Question(
        prompt,
        parts,
        _facts(record, tok.scheme),
        judge,
        right,
        False,
        lambda: where_are_the_cuts(tok, seed=seed + 1, text=text),
    )
