"""See how tokenizers work: real vocabularies, exact ids, and every step explained."""

from . import exercises, plot
from .analysis.comparison import compare
from .analysis.corpora import corpus_stats, language_cost, token_frequencies
from .analysis.disagreement import scheme_disagreement
from .analysis.vocabularies import vocab_overlap, vocab_stats
from .corpus import parallel_texts, sample_text
from .errors import TokvizError
from .formats.loading import load
from .formats.toy import from_merges, from_tokens
from .ports.check import check
from .ports.diagnosis import diagnose
from .training.train import train
from .views.launch import explore, explore_ids, explore_training, explore_vocabulary

__all__ = [
    "TokvizError",
    "check",
    "compare",
    "corpus_stats",
    "diagnose",
    "exercises",
    "explore",
    "explore_ids",
    "explore_training",
    "explore_vocabulary",
    "from_merges",
    "from_tokens",
    "language_cost",
    "load",
    "parallel_texts",
    "plot",
    "sample_text",
    "scheme_disagreement",
    "token_frequencies",
    "train",
    "vocab_overlap",
    "vocab_stats",
]
