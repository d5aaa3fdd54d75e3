"""GPT-2's whole tokenizer in one file, which uses nothing else of tokviz. Read this first.

>>> from tokviz.samples import data_folder
>>> gpt2 = GPT2(data_folder() / "gpt2")  # the folder with vocab.json and merges.txt
>>> gpt2.encode("The otters swam")
[464, 30972, 1010, 1509, 321]
>>> gpt2.decode([464, 30972, 1010])
'The otters'
"""

import json
from itertools import pairwise
from pathlib import Path

import regex

END_OF_TEXT = "<|endoftext|>"
# A contraction, a word, a number, some punctuation, or whitespace. A space goes with what follows it.
SPLIT = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"

# The files write each byte as one visible character. The invisible ones move up past 255, so a space is Ġ.
VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
INVISIBLE = [byte for byte in range(256) if byte not in VISIBLE]
CHARACTER = {byte: chr(byte) for byte in VISIBLE} | {byte: chr(256 + n) for n, byte in enumerate(INVISIBLE)}
BYTE = {character: byte for byte, character in CHARACTER.items()}


class GPT2:
    def __init__(self, folder: Path) -> None:
        self.ids: dict[str, int] = json.loads((folder / "vocab.json").read_text(encoding="utf-8"))
        self.tokens = {id: token for token, id in self.ids.items()}
        _header, *merges = (folder / "merges.txt").read_text(encoding="utf-8").splitlines()
        # A pair's rank is its line in that file. What training learnt first joins first.
        self.ranks = {tuple(line.split()): rank for rank, line in enumerate(merges)}

    def encode(self, text: str) -> list[int]:
        ids = []
        # The special token is cut out first, and takes no part in merging.
        for number, part in enumerate(text.split(END_OF_TEXT)):
            if number > 0:
                ids.append(self.ids[END_OF_TEXT])
            for piece in regex.findall(SPLIT, part):
                symbols = [CHARACTER[byte] for byte in piece.encode("utf-8")]
                ids += [self.ids[token] for token in self.merge(symbols)]
        return ids

    def merge(self, tokens: list[str]) -> list[str]:
        """Join the pair of lowest rank, and repeat until no pair has a rank."""
        while pairs := [(self.ranks[pair], at) for at, pair in enumerate(pairwise(tokens)) if pair in self.ranks]:
            _, at = min(pairs)
            tokens = [*tokens[:at], tokens[at] + tokens[at + 1], *tokens[at + 2 :]]
        return tokens

    def decode(self, ids: list[int]) -> str:
        characters = "".join(self.tokens[id] for id in ids)
        return bytes(BYTE[character] for character in characters).decode("utf-8", errors="replace")
