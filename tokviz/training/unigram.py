"""Unigram training: start with far too many tokens, estimate their probabilities, drop the least useful, repeat."""

from collections import Counter
from collections.abc import Iterator, Mapping
from heapq import nlargest
from math import inf, log
from typing import NamedTuple

LONGEST_TOKEN = 16
LONGEST_PIECE = 36  # longer ones are learnt from in parts, so that a product of probabilities fits in a float
SEEDS_PER_TOKEN = 20
KEPT_PER_ROUND = 0.8

Lattice = list[tuple[int, int, str]]  # the start, end and spelling of each token that fits, in order of start


class Estimate(NamedTuple):
    scores: dict[str, float]
    log_likelihood: float
    dropped: list[tuple[str, float]]  # since the last round, each with its loss


def seeds(pieces: Mapping[str, int], size: int) -> dict[str, float]:
    """Every character, and the substrings that cover the most text, with their counts."""
    counts: Counter[str] = Counter()
    extended: Counter[str] = Counter()  # the count of its commonest extension by one character
    frequent = {""}
    for length in range(1, LONGEST_TOKEN + 1):
        level: Counter[str] = Counter()
        for piece, count in pieces.items():
            for start in range(len(piece) - length + 1):
                if piece[start : start + length - 1] in frequent:
                    level[piece[start : start + length]] += count
        # A substring seen once teaches nothing, and nor does anything longer that starts with it.
        frequent = {substring for substring, count in level.items() if count > 1 or length == 1}
        counts.update({substring: count for substring, count in level.items() if substring in frequent})
    for substring, count in counts.items():
        for part in (substring[1:], substring[:-1]):
            extended[part] = max(extended[part], count)
    # One that only ever occurs inside a longer one would just share that one's probability.
    longer = [each for each in counts if len(each) > 1 and counts[each] > extended[each]]
    if len(longer) < size:
        longer = [each for each in counts if len(each) > 1]
    chosen = nlargest(SEEDS_PER_TOKEN * size, longer, key=lambda each: counts[each] * len(each))
    return {each: counts[each] for each in (*(each for each in counts if len(each) == 1), *chosen)}


def lattice(piece: str, vocabulary: Mapping[str, float]) -> Lattice:
    return [
        (start, end, token)
        for start in range(len(piece))
        for end in range(start + 1, min(len(piece), start + LONGEST_TOKEN) + 1)
        if (token := piece[start:end]) in vocabulary
    ]


def probabilities(counts: Mapping[str, float]) -> dict[str, float]:
    """The M step. Taking half a count off each token (nearly the digamma function) starves the rarely used."""
    total = sum(counts.values())
    chances = {}
    for token, count in counts.items():
        floor = 0.5 if len(token) == 1 else max(count / 10, 1e-9)  # a character must stay possible
        chances[token] = max(count - 0.5, floor) / total
    return chances


def expected_counts(lattices: list[tuple[Lattice, int]], chance: Mapping[str, float]) -> tuple[dict[str, float], float]:
    """The E step: how often each token is used, over all cuts weighted by their probability."""
    counts, log_likelihood = dict.fromkeys(chance, 0.0), 0.0
    for edges, weight in lattices:
        size = edges[-1][1]
        to_here = [1.0] + [0.0] * size  # the probability of the text up to each position
        from_here = [0.0] * size + [1.0]  # and of the text from each position on
        for start, end, token in edges:
            to_here[end] += to_here[start] * chance[token]
        share = weight / to_here[size]
        for start, end, token in reversed(edges):
            onward = chance[token] * from_here[end]
            from_here[start] += onward
            counts[token] += to_here[start] * onward * share
        log_likelihood += weight * log(to_here[size])
    return counts, log_likelihood


def loss(token: str, count: float, scores: Mapping[str, float]) -> float:
    """How much log likelihood would go if each use of the token became its best cut into others."""
    best = [0.0] + [-inf] * len(token)
    for start, end, part in lattice(token, scores):
        if part != token:
            best[end] = max(best[end], best[start] + scores[part])
    return count * (scores[token] - best[-1])


def prune(whole_pieces: Mapping[str, int], size: int) -> Iterator[Estimate]:
    """The seed vocabulary and each smaller one, down to `size` tokens. Characters are never dropped."""
    pieces: Counter[str] = Counter()
    for piece, count in whole_pieces.items():
        for at in range(0, len(piece), LONGEST_PIECE):
            pieces[piece[at : at + LONGEST_PIECE]] += count
    counts = seeds(pieces, size)
    lattices = [(lattice(piece, counts), count) for piece, count in pieces.items()]
    dropped: list[tuple[str, float]] = []
    while True:
        for _ in range(2):
            chance = probabilities(counts)
            counts, log_likelihood = expected_counts(lattices, chance)
        scores = {token: log(each) for token, each in chance.items()}
        yield Estimate(scores, log_likelihood, dropped)
        if len(counts) <= size:
            return
        losses = sorted((loss(token, count, scores), token) for token, count in counts.items() if len(token) > 1)
        unused = sum(count < 0.5 for count in counts.values())
        excess = min(len(counts) - size, max(1, unused, round(len(counts) * (1 - KEPT_PER_ROUND))))
        dropped = [(token, cost) for cost, token in reversed(losses[:excess])]
        for token, _ in dropped:
            del counts[token]
        lattices = [([edge for edge in edges if edge[2] in counts], count) for edges, count in lattices]
