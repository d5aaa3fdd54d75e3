"""An exercise's question, a sheet of them, and the reply to an answer."""

from collections.abc import Callable

from ..exercises.puzzles import Feedback
from ..exercises.questions import Question, Worksheet
from .markup import Content, div, sentence, span, tag


def draw_question(
    question: Question, between: Callable[[int], Content] = lambda place: " ", heading: str = ""
) -> Content:
    parts = ((between(at) if at else None, span("token plain", part)) for at, part in enumerate(question.parts))
    facts = (
        (span("word", span("option", tag("bdi", "", label), " ", tag("b", "", value))), " ")
        for label, value in question.puzzle.facts
    )
    return (
        div("title", heading, question.prompt),
        div("cell section", parts),
        div("section", span("key", "In the vocabulary: "), facts),
    )


def draw_sheet(sheet: Worksheet) -> Content:
    """With a line for each answer, so that it can be printed."""
    questions = (
        div(
            "question",
            draw_question(question, heading=f"{number}. "),
            div("blank", span("key", question.puzzle.how_to_answer)),
        )
        for number, question in enumerate(sheet.questions, 1)
    )
    return (
        div("title", "Questions for ", tag("bdi", "", sheet.student)),
        div("key", "A raised dot stands for a space."),
        questions,
    )


def draw_feedback(feedback: Feedback) -> Content:
    verdict = tag("b", "", "Correct. " if feedback.correct else "Not yet. ")
    if feedback.evidence:
        rows = ((div("key", label), div("code", code)) for label, code in feedback.evidence.rows)
        return div("why", verdict, div("evidence", rows), div("verbatim", sentence(feedback.evidence.hint)))
    return div("why good" if feedback.correct else "why", verdict, sentence(feedback.explanation))
