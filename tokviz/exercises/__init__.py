"""Exercises that check themselves."""

from .homework import check_step
from .questions import next_merge, sheet, where_are_the_cuts

__all__ = ["check_step", "next_merge", "sheet", "where_are_the_cuts"]
