"""BPE training: count the pairs of neighbouring tokens, take the commonest, merge it everywhere, and repeat.

>>> train_bpe(["low", "low", "lot"], 2)
[('l', 'o'), ('lo', 'w')]

The result is the list of merges, and a pair's place in it is its rank. A token here is a string, and no pair
reaches from one piece into the next. `tokviz.train` learns the same merges without counting everything again in
each round: see merge_queue.py.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

TokenPair = tuple[str, str]


def train_bpe(pieces: Iterable[str], rounds: int) -> list[TokenPair]:
    """Up to `rounds` merges for a text that was split into these pieces, which are roughly its words."""
    corpus = [list(piece) for piece in pieces]
    merges = []
    for _ in range(rounds):
        counts: Counter[TokenPair] = Counter()
        for tokens in corpus:
            counts.update(count_pairs(tokens))
        if not counts:
            break
        commonest = max(counts, key=lambda pair: counts[pair])  # on a tie, the one that was met first
        corpus = [merge_pair(tokens, commonest) for tokens in corpus]
        merges.append(commonest)
    return merges


def count_pairs(tokens: list[str]) -> Counter[TokenPair]:
    """How often each two tokens stand side by side. Overlaps count: a, a, a holds (a, a) twice."""
    return Counter(pairwise(tokens))


def merge_pair(tokens: list[str], pair: TokenPair) -> list[str]:
    """The tokens with the pair joined wherever it stands, from left to right."""
    merged = []
    at = 0
    while at < len(tokens):
        if tuple(tokens[at : at + 2]) == pair:
            merged.append(tokens[at] + tokens[at + 1])
            at += 2
        else:
            merged.append(tokens[at])
            at += 1
    return merged
