"""The ways to cut a piece into tokens, one to a file. Start with rank_merge.py."""

from .fewest_tokens import FewestTokens
from .greedy_trie import GreedyTrie
from .rank_merge import RankMerge
from .scheme import Scheme
from .unigram import Unigram
from .wordpiece import WordPiece

__all__ = ["SCHEMES", "FewestTokens", "GreedyTrie", "RankMerge", "Scheme", "Unigram", "WordPiece"]

SCHEMES: dict[str, type[Scheme]] = {
    scheme.name: scheme for scheme in (RankMerge, GreedyTrie, FewestTokens, WordPiece, Unigram)
}
