"""Which picture each result gets: as a cell's output, and as a saved page."""

from collections.abc import Callable
from os import PathLike
from typing import Any

from ..analysis.alignment import Alignment
from ..analysis.comparison import Comparison
from ..analysis.diff import Diff
from ..analysis.disagreement import Disagreement
from ..chat.tokens import Chat
from ..core.arguments import checked_path
from ..core.files import write_atomically
from ..corpus.dataset import Dataset
from ..derived.family import Family
from ..diagnosis.diagnosis import Diagnosis
from ..engine.stages import Stages
from ..engine.targets import Targets
from ..engine.tokens import Tokenization
from ..engine.trace import Trace
from ..exercises.feedback import Feedback
from ..exercises.questions import Question
from ..exercises.sheets import Worksheet
from ..inspection.inspection import Inspection
from ..tokenizer import Tokenizer
from ..training.history import Training
from ..vocabulary import Vocabulary
from . import chat, dataset, family, inspection, questions, static, training, verdicts
from .diff import draw_diff, playable_diff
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
    Training: training.draw_training,
    Dataset: dataset.draw_dataset,
    Family: family.draw_family,
    Diagnosis: verdicts.draw_diagnosis,
    Diff: draw_diff,
    Chat: chat.draw_chat,
    Inspection: inspection.draw_inspection,
    Question: questions.draw_question,
    Worksheet: questions.draw_sheet,
    Feedback: questions.draw_feedback,
}
_PLAYABLE: dict[type, Callable[[Any], Content]] = {
    Tokenization: lambda tokens: playable(Alignment([tokens.run])),
    Trace: lambda trace: playable(Alignment([trace.tokens.run])),
    Comparison: lambda comparison: playable(comparison.alignment),
    Training: training.playable_training,
    Diagnosis: verdicts.playable_diagnosis,
    Diff: playable_diff,
    Worksheet: questions.draw_sheet,
    Chat: chat.draw_chat,
    Inspection: inspection.draw_inspection,
}


def static_html(result: object) -> str:
    return inline(join(_STILL[type(result)](result)))


def save_page(result: object, path: str | PathLike[str]) -> None:
    write_atomically(
        {checked_path(path): page(f"tokviz {type(result).__name__.lower()}", _PLAYABLE[type(result)](result))}
    )
