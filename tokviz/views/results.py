"""Which picture each result gets: as a cell's output, and as a saved page."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from ..analysis.comparison import Comparison
from ..analysis.disagreement import Disagreement
from ..analysis.family import Family
from ..analysis.stages import Stages
from ..exercises.questions import Feedback, Question
from ..formats.saving import write_atomically
from ..ports.diagnosis import Diagnosis
from ..ports.targets import Targets
from ..tokenizer import Tokenizer
from ..tokens import Tokenization
from ..trace import Trace
from ..training.history import Training
from ..vocabulary import Vocabulary
from . import growth, questions, static, verdicts
from .export import page, playable
from .markup import Content, inline, join

_STILL: dict[type, Callable[[Any], Content]] = {
    Tokenizer: static.draw_tokenizer,
    Vocabulary: static.draw_vocabulary,
    Tokenization: static.draw_tokenization,
    Trace: static.draw_trace,
    Comparison: static.draw_comparison,
    Stages: static.draw_stages,
    Disagreement: static.draw_disagreement,
    Targets: static.draw_targets,
    Training: growth.draw_training,
    Family: growth.draw_family,
    Diagnosis: verdicts.draw_diagnosis,
    Question: questions.draw_question,
    Feedback: questions.draw_feedback,
}
_PLAYABLE: dict[type, Callable[[Any], Content]] = {
    Tokenization: lambda tokens: playable(Comparison([tokens])),
    Trace: lambda trace: playable(Comparison([trace.tokens])),
    Comparison: playable,
    Training: growth.playable_training,
    Diagnosis: verdicts.playable_diagnosis,
}


def static_html(result: object) -> str:
    return inline(join(_STILL[type(result)](result)))


def save_page(result: object, path: str | PathLike[str]) -> None:
    write_atomically({Path(path): page(f"tokviz {type(result).__name__.lower()}", _PLAYABLE[type(result)](result))})
