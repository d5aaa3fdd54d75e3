"""The reply to an answer."""

from dataclasses import dataclass
from typing import NamedTuple

from ..core.display import Shown


class Evidence(NamedTuple):
    """An explanation about code, in parts, so that it can be laid out."""

    rows: tuple[tuple[str, str], ...]  # such as ("should return", "['ab']")
    hint: str


@dataclass(frozen=True, repr=False)
class Feedback(Shown):
    correct: bool
    explanation: str
    evidence: Evidence | None = None

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        return f"<{'Correct' if self.correct else 'Not yet'}: {self.explanation}>"
