"""A question to answer by clicking."""

from collections.abc import Mapping

from ..exercises.puzzles import Feedback
from ..exercises.questions import Question
from ..views.markup import Content, div, span
from ..views.static import draw_feedback, draw_question
from .widget import Widget, button, region


class Quiz(Widget):
    def __init__(self, question: Question) -> None:
        super().__init__()
        self._pose(question)
        self._start(
            [
                region("question"),
                region("tools", "tools section"),
                region("error", role="alert"),
                region("feedback", role="status"),
            ]
        )

    def _pose(self, question: Question) -> None:
        self._question, self._places = question, set[int]()
        self._feedback: Feedback | None = None

    def _on_place(self, place: str) -> None:
        one = self._question.puzzle.one_place
        self._places = {int(place)} if one else self._places ^ {int(place)}
        self._feedback = self._question.puzzle.judge(self._places) if one else None

    def _on_check(self, _: str) -> None:
        self._feedback = self._question.puzzle.judge(self._places)

    def _on_reveal(self, _: str) -> None:
        self._places, self._feedback = set(self._question.puzzle.right), None

    def _on_another(self, _: str) -> None:
        self._pose(self._question.another())

    def _place(self, place: int) -> Content:
        picked, one = place in self._places, self._question.puzzle.one_place
        name = f"{'join' if one else 'cut'} at place {place}, after {self._question.parts[place - 1]}"
        return span(
            "place", button("+" if one else "|", "place", place, aria_pressed=str(picked).lower(), aria_label=name)
        )

    def _tools(self) -> Content:
        one = self._question.puzzle.one_place
        hint = div("key", "Click the + between the two tokens." if one else "Click each place where it cuts.")
        return (
            hint,
            None if one else button("check", "check", aria_label="check"),
            button("show answer", "reveal", aria_label="show answer"),
            button("another", "another", aria_label="another"),
        )

    def _draw(self) -> Mapping[str, Content]:
        return {
            "question": draw_question(self._question, self._place),
            "feedback": None if self._feedback is None else draw_feedback(self._feedback),
        }

    def _still(self) -> Content:
        return draw_question(self._question)
