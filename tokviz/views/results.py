"""Which picture each result gets: as a cell's output, and as a saved page."""

from collections.abc import Callable
from os import PathLike
from typing import Any

from ..chat.chat import Chat
from ..comparison.alignment import Alignment
from ..comparison.compare import Comparison
from ..comparison.diff import Diff
from ..diagnosis.diagnose import Diagnosis
from ..diagnosis.inspection import Inspection
from ..errors import checked_path
from ..exercises.puzzles import Feedback
from ..exercises.questions import Question, Worksheet
from ..files import write_atomically
from ..pipeline.results import Stages, Targets, Tokenization, Trace
from ..stats.datasets import Dataset
from ..stats.disagreement import Disagreement
from ..tokenizer import Tokenizer
from ..training.history import Training
from ..vocabulary import Family, Vocabulary
from . import static, training
from .chat import draw_chat
from .diagnosis import draw_diagnosis, draw_inspection, playable_diagnosis
from .diff import draw_diff, playable_diff
from .export import page, playable
from .markup import Content, cell_output
from .static import draw_dataset, draw_family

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
    Dataset: draw_dataset,
    Family: draw_family,
    Diagnosis: draw_diagnosis,
    Diff: draw_diff,
    Chat: draw_chat,
    Inspection: draw_inspection,
    Question: static.draw_question,
    Worksheet: static.draw_sheet,
    Feedback: static.draw_feedback,
}
_PLAYABLE: dict[type, Callable[[Any], Content]] = {
    Tokenization: lambda tokens: playable(Alignment([tokens])),
    Trace: lambda trace: playable(Alignment([trace.tokens])),
    Comparison: lambda comparison: playable(comparison.alignment),
    Training: training.playable_training,
    Diagnosis: playable_diagnosis,
    Diff: playable_diff,
    Worksheet: static.draw_sheet,
    Chat: draw_chat,
    Inspection: draw_inspection,
}


def static_html(result: object) -> str:
    return cell_output(lambda: _STILL[type(result)](result))


def save_page(result: object, path: str | PathLike[str]) -> None:
    write_atomically(
        {checked_path(path): page(f"tokviz {type(result).__name__.lower()}", _PLAYABLE[type(result)](result))}
    )
