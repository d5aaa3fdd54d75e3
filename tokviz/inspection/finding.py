"""A finding: something seen in a row of ids that no switch produces."""

from collections.abc import Sequence
from typing import Any, Self

from ..core.labels import Sentence, plural
from ..pipeline.span import Range


class Finding(str):
    """It is equal to its name, so that `"padded" in findings` works as it does for causes."""

    places: tuple[Range, ...]  # each stretch of positions in the ids where it was seen
    explanation: str
    fix: str
    text: str | None  # for other-text, the text that the ids stand for
    seam: int | None  # for two-parts, where in the text the second part starts
    way: str | None  # for in-parts, how the text was cut

    def __new__(
        cls,
        name: str,
        places: Sequence[Range],
        explanation: str,
        fix: str,
        text: str | None = None,
        seam: int | None = None,
        way: str | None = None,
    ) -> Self:
        finding = super().__new__(cls, name)
        vars(finding).update(places=tuple(places), explanation=Sentence(explanation), fix=fix)
        vars(finding).update(text=text, seam=seam, way=way)
        return finding

    def __getnewargs__(self) -> Any:
        return self.name, self.places, self.explanation, self.fix

    @property
    def name(self) -> str:
        return str(self)

    @property
    def start(self) -> int:
        return self.places[0][0]

    @property
    def end(self) -> int:
        return self.places[0][1]

    @property
    def advice(self) -> str:
        """All that there is to say of it, on one line."""
        where = f"position {self.start}" if self.end - self.start <= 1 else f"positions {self.start} to {self.end - 1}"
        if len(self.places) > 1:
            where += f" and in {plural(len(self.places) - 1, 'more place')}"
        return Sentence(f"{self.name}, at {where}: {marked(self.explanation)} Fix: {self.fix}")


def marked(text: str) -> str:
    """With the cuts between its quoted tokens kept apart from bars, so that a view can draw them."""
    return text.marked if isinstance(text, Sentence) else text
