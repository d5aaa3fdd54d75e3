"""The mistakes that ports of tokenizers make, as switches, and the diagnosis that uses them."""

from ..switches import register
from . import (
    code_points,
    framing,
    left_to_right,
    per_character,
    preparation,
    scores_ignored,
    shortest_match,
    split_patterns,
    whole_piece,
)

# In the order in which they are applied: one that wraps the scheme comes after those that replace it.
register(
    left_to_right.BY_PAIR,
    left_to_right.BY_TOKEN,
    whole_piece.SWITCH,
    per_character.SWITCH,
    shortest_match.SWITCH,
    scores_ignored.SWITCH,
    *split_patterns.SWITCHES,
    code_points.SWITCH,
    *preparation.SWITCHES,
    *framing.SWITCHES,
)
