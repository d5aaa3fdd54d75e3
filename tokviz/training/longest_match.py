"""How many tokens WordPiece cuts the corpus into, after each merge.

It trains by merging but cuts by longest match, so the trainer's own count is not the tokenizer's. Cutting the whole
corpus again after every merge would be slow. Here a new token is tried only where its text stands, and a word is cut
again only from there up to the next cut that it had before.
"""

from array import array
from collections import defaultdict
from collections.abc import Mapping
from functools import partial

from ..schemes.lexicon import Pair
from ..schemes.wordpiece import WordPiece

BETWEEN = "\0"  # stands on both sides of each piece; BERT's normalizer takes it out of the text


class LongestMatchCount:
    """`total` starts as the count under the alphabet alone. `scheme` has the finished vocabulary."""

    def __init__(self, pieces: Mapping[str, int], scheme: WordPiece) -> None:
        self.lexicon = scheme.lexicon
        words = {piece: count for piece, count in pieces.items() if len(piece) <= scheme.longest_word}
        unknown = sum(pieces.values()) - sum(words.values())
        self.total = unknown + sum(count * len(word) for word, count in words.items())
        self.text = BETWEEN + BETWEEN.join(words) + BETWEEN
        self.weights = [count for word, count in words.items() for _ in BETWEEN + word]
        self.longest = [1] * len(self.text)  # for each place, the length of the longest token that fits there
        self.is_cut = [True] * len(self.text)  # whether a token starts there
        self.places: defaultdict[str, array[int]] = defaultdict(partial(array, "i"))  # where each token's text stands
        for at, character in enumerate(self.text):
            self.places[character].append(at)
        for character in sorted(self.places.keys() - {BETWEEN}):
            self._use(self.lexicon.prefix + character, self.places[character])

    def add(self, pair: Pair, made: int) -> None:
        left, right = (self.lexicon.bytes_of[id].decode() for id in pair)
        joined = left + right
        if len(self.places[left]) <= len(self.places[right]):
            possible = list(self.places[left])
        else:
            possible = [at - len(left) for at in self.places[right] if at > len(left)]
        self.places[joined] = array("i", (at for at in possible if self.text.startswith(joined, at)))
        self._use(self.lexicon.spellings[made], self.places[joined])

    def _use(self, spelling: str, places: "array[int]") -> None:
        prefix = self.lexicon.prefix
        body = spelling.removeprefix(prefix)
        grown = []
        for at in places:
            begins_word = self.text[at - 1] == BETWEEN
            if begins_word == (body == spelling):
                grown.append((at, len(body)))
            # A word that itself begins with ## is looked up as it stands, and so finds the inner tokens.
            if body != spelling and self.text.endswith(BETWEEN + prefix, 0, at):
                grown.append((at - len(prefix), len(spelling)))
        for at, length in grown:
            self.longest[at] = max(self.longest[at], length)
        for at, _ in grown:
            if self.is_cut[at]:
                self._cut_from(at)

    def _cut_from(self, start: int) -> None:
        weight = self.weights[start]
        while True:
            end = start + self.longest[start]
            self.total -= weight * sum(self.is_cut[start + 1 : end])
            self.is_cut[start + 1 : end] = [False] * (end - start - 1)
            if self.is_cut[end]:
                return
            self.is_cut[end] = True
            self.total += weight
            start = end
