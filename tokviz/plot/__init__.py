"""matplotlib figures. Each function takes `ax=` and returns the Axes."""

from .history import compression, merge_counts
from .statistics import language_cost, make_up, overlap, rank_frequency, scheme_disagreement, token_lengths
from .tokens import merge_tree, tokenization

__all__ = [
    "compression",
    "language_cost",
    "make_up",
    "merge_counts",
    "merge_tree",
    "overlap",
    "rank_frequency",
    "scheme_disagreement",
    "token_lengths",
    "tokenization",
]
