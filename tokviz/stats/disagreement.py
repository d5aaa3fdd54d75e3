"""How much the scheme matters: one vocabulary and one corpus, cut in three ways."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..comparison.alignment import Alignment
from ..comparison.compare import differences_in
from ..display import DataFrame, HtmlRepr, table
from ..errors import whole_number
from ..formats.loading import Loadable, load
from ..labels import plural, shorten
from ..pipeline.piece import Piece
from ..pipeline.results import Tokenization
from ..pipeline.trace import cut_pieces
from ..schemes.fewest_tokens import FewestTokens
from ..schemes.greedy_trie import GreedyTrie
from ..schemes.scheme import innermost
from ..tokenizer import Tokenizer
from .corpora import ratio
from .counting import count_pieces, progress
from .documents import Corpus, documents


@dataclass(frozen=True, eq=False, repr=False)
class Disagreement(HtmlRepr):
    totals: DataFrame  # a row per scheme, the vocabulary's own first
    cases: DataFrame  # for each other scheme, the commonest pieces that it cuts differently, and why

    def __repr__(self) -> str:
        return f"<Disagreement on {plural(int(self.totals['pieces'].iloc[0]), 'piece')}>"


def _alone(tok: Tokenizer, piece: str) -> Tokenization:
    """A piece under a scheme. It has been through the earlier stages already."""
    pieces = [Piece.of(piece)]
    cut_pieces(tok.encoder, pieces)
    return Tokenization(tok.encoder, tok.scheme, piece, found=pieces, normalized=pieces, pieces=pieces, unmatched=[])


def _case(own: Tokenizer, other: Tokenizer, piece: str) -> tuple[str, str, str]:
    """The two cuts of a piece, and why they differ."""
    alignment = Alignment([_alone(own, piece), _alone(other, piece)])
    own_cut, other_cut = (shorten("|".join(token.label for token in row), 100) for row in alignment.tokenizations)
    return own_cut, other_cut, next((each.explanation for each in differences_in(alignment)), "")


def _table_of_cases(rows: Sequence[Sequence[object]]) -> DataFrame:
    import pandas as pd

    frame = table(rows, ["scheme", "piece", "count", "own_cut", "other_cut", "explanation"])
    # Where pyarrow is installed, a column of strings would forget where each sentence's tokens are cut.
    return frame.assign(explanation=pd.Series([row[-1] for row in rows], dtype=object))


def scheme_disagreement(
    corpus: Corpus, tokenizer: Loadable, *, cases: int = 10, encoding: str = "utf-8"
) -> Disagreement:
    """Set a vocabulary's own scheme beside greedy trie and fewest tokens, piece by piece."""
    own = load(tokenizer)
    cases = whole_number(cases, "cases")
    encoder, lexicon = own.encoder, own.encoder.lexicon
    others = [other for other in (GreedyTrie, FewestTokens) if not isinstance(innermost(encoder.scheme), other)]
    tokenizers = [own, *(own.using(other.name) for other in others)]
    counted = count_pieces(documents(corpus, encoding), encoder, [tok.encoder for tok in tokenizers])
    pieces = counted.counts
    totals, rows = [], []
    own_ids: dict[str, list[int]] = {}
    for tok, lost in zip(tokenizers, counted.lost):
        tokens = counted.added
        unknown = 0
        differing: Counter[str] = Counter()
        with progress(tok.scheme, len(pieces), "piece") as bar:
            for piece, count in pieces.items():
                ids = tok.encoder.scheme.ids(encoder.spell(piece))
                tokens += count * len(ids)
                unknown += count * sum(id == lexicon.unknown for id in ids)
                if own_ids.setdefault(piece, ids) != ids:
                    differing[piece] = count
                bar.update()
        different = differing.total()
        counts = tok.scheme, pieces.total(), tokens, ratio(unknown, tokens)
        totals.append((*counts, different, ratio(different, pieces.total()), ratio(lost, counted.characters)))
        for piece, count in differing.most_common(cases):
            shown = shorten(lexicon.show(lexicon.read(encoder.spell(piece))))
            rows.append((tok.scheme, shown, count, *_case(own, tok, piece)))
    return Disagreement(
        table(totals, ["scheme", "pieces", "tokens", "unknown_share", "different", "different_share", "lost_share"]),
        _table_of_cases(rows),
    )
