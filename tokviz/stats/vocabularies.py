"""What a vocabulary holds, and how two overlap. docs/metrics.md defines each figure."""

from collections import Counter
from itertools import product
from statistics import fmean, median

from ..caching import collector_paused
from ..display import DataFrame, table
from ..formats.loading import Loadable, load_all
from ..schemes.lexicon import Lexicon
from .token_kinds import KINDS, classify, common_spelling, is_unreachable


def vocab_stats(*tokenizers: Loadable) -> DataFrame:
    """A row per tokenizer: its size, odd tokens, lengths in bytes, and shares by kind and script."""
    import pandas as pd

    rows = []
    for name, tok in load_all(tokenizers).items():
        lexicon = tok.encoder.lexicon
        with collector_paused():
            classes = {id: classify(lexicon, id) for id in lexicon.spellings}
            unreachable = sum(is_unreachable(tok.encoder, id, kind) for id, (kind, _) in classes.items())
        kinds = Counter(each.kind for each in classes.values())
        scripts = Counter(each.script for each in classes.values())
        lengths = [len(lexicon.bytes_of[id]) for id, (kind, _) in classes.items() if kind != "special"] or [0]
        rows.append(
            {
                "tokenizer": name,
                "size": len(classes),
                "partial_utf8": kinds["partial UTF-8"],
                "unreachable": unreachable,
                "mean_length": fmean(lengths),
                "median_length": median(lengths),
                "max_length": max(lengths),
                **{f"kind: {kind}": kinds[kind] / len(classes) for kind in KINDS},
                **{f"script: {script}": count / len(classes) for script, count in scripts.most_common()},
            }
        )
    return pd.DataFrame(rows).fillna(0)


def _common_spellings(lexicon: Lexicon) -> set[bytes]:
    return {common_spelling(lexicon, id) for id in lexicon.spellings if lexicon.role(id) == "ordinary"}


def vocab_overlap(*tokenizers: Loadable) -> DataFrame:
    """A row per ordered pair of tokenizers: the tokens they share, as a count, a share of the first, and Jaccard."""
    spelled = {name: _common_spellings(tok.encoder.lexicon) for name, tok in load_all(tokenizers).items()}
    rows = []
    for a, b in product(spelled, repeat=2):
        shared = len(spelled[a] & spelled[b])
        rows.append((a, b, shared, shared / max(1, len(spelled[a])), shared / max(1, len(spelled[a] | spelled[b]))))
    return table(rows, ["tokenizer", "other", "shared", "share", "jaccard"])
