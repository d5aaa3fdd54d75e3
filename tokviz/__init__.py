"""See how tokenizers work: real vocabularies, exact ids, and every step explained."""

from importlib import import_module
from typing import TYPE_CHECKING

# Each name is imported on first use, as every Jupyter server imports this package for its extension.
_MODULE_OF = {
    "TokvizError": "core.errors",
    "check": "diagnosis.check",
    "compare": "analysis.comparison",
    "corpus_stats": "analysis.corpora",
    "cost_sweep": "analysis.sweep",
    "diagnose": "diagnosis.diagnosis",
    "diff": "analysis.diff",
    "explore": "widgets.launch",
    "explore_ids": "widgets.launch",
    "explore_training": "widgets.launch",
    "explore_vocabulary": "widgets.launch",
    "from_merges": "toys",
    "from_tokens": "toys",
    "language_cost": "analysis.corpora",
    "load": "loading",
    "parallel_texts": "corpus.samples",
    "read_corpus": "corpus.reading",
    "sample_text": "corpus.samples",
    "scheme_disagreement": "analysis.disagreement",
    "token_frequencies": "analysis.corpora",
    "train": "training.train",
    "vocab_overlap": "analysis.vocabularies",
    "vocab_stats": "analysis.vocabularies",
}
_SUBMODULES = ("exercises", "plot")

if TYPE_CHECKING:  # the same names, for editors and type checkers
    from . import exercises as exercises
    from . import plot as plot
    from .analysis.comparison import compare as compare
    from .analysis.corpora import corpus_stats as corpus_stats
    from .analysis.corpora import language_cost as language_cost
    from .analysis.corpora import token_frequencies as token_frequencies
    from .analysis.diff import diff as diff
    from .analysis.disagreement import scheme_disagreement as scheme_disagreement
    from .analysis.sweep import cost_sweep as cost_sweep
    from .analysis.vocabularies import vocab_overlap as vocab_overlap
    from .analysis.vocabularies import vocab_stats as vocab_stats
    from .core.errors import TokvizError as TokvizError
    from .corpus.reading import read_corpus as read_corpus
    from .corpus.samples import parallel_texts as parallel_texts
    from .corpus.samples import sample_text as sample_text
    from .diagnosis.check import check as check
    from .diagnosis.diagnosis import diagnose as diagnose
    from .loading import load as load
    from .toys import from_merges as from_merges
    from .toys import from_tokens as from_tokens
    from .training.train import train as train
    from .widgets.launch import explore as explore
    from .widgets.launch import explore_ids as explore_ids
    from .widgets.launch import explore_training as explore_training
    from .widgets.launch import explore_vocabulary as explore_vocabulary
else:
    __all__ = [*_MODULE_OF, *_SUBMODULES]

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f".{name}", __name__)
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
