"""How much the scheme matters: one vocabulary and one corpus, cut in three ways."""

from collections import Counter
from dataclasses import dataclass
from math import nan
from typing import TYPE_CHECKING

from ..corpus import Corpus, count_pieces, documents
from ..errors import whole_number
from ..formats.loading import Source, load
from ..labels import label, plural, shorten
from ..lexicon import GAP
from ..pipeline.stage import Span
from ..progress import progress
from ..result import Shown, table
from ..tokenizer import Tokenizer
from ..tokens import Piece, Tokenization
from .comparison import Comparison

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Disagreement(Shown):
    totals: "pd.DataFrame"  # a row per scheme, the vocabulary's own first
    cases: "pd.DataFrame"  # for each other scheme, the commonest pieces that it cuts differently, and why

    def __repr__(self) -> str:
        return f"<Disagreement on {plural(int(self.totals['pieces'].iloc[0]), 'piece')}>"


def _alone(tok: Tokenizer, piece: str) -> Tokenization:
    """A piece under a scheme. It has been through the earlier stages already."""
    encoder = tok._encoder
    pieces = [Piece(encoder, Span.of(piece), encoder.matches[piece], encoder.scheme, encoder.recorder())]
    return Tokenization(piece, tok.scheme, encoder, pieces, [])


def scheme_disagreement(corpus: Corpus, tokenizer: Source, *, cases: int = 10, encoding: str = "utf-8") -> Disagreement:
    """Set a vocabulary's own scheme beside greedy trie and fewest tokens, piece by piece."""
    own, texts, cases = load(tokenizer), documents(corpus, encoding), whole_number(cases, "cases")
    encoder, lexicon = own._encoder, own._encoder.lexicon
    pieces, added, _, _ = count_pieces(texts, encoder)
    totals, rows, expected = [], [], dict[str, list[int]]()
    for name in dict.fromkeys([own.scheme, "greedy-trie", "fewest-tokens"]):
        tok = own if name == own.scheme else own.using(name)
        tokens, unknown, differing = added, 0, Counter[str]()
        with progress(name, len(pieces), "piece") as bar:
            for piece, count in pieces.items():
                ids = [id for id, _, _ in tok._encoder.scheme.cut(encoder.spell(piece)) if id != GAP]
                tokens += count * len(ids)
                unknown += count * sum(id == lexicon.unknown for id in ids)
                if expected.setdefault(piece, ids) != ids:
                    differing[piece] = count
                bar.update()
        count = differing.total()
        totals.append((name, pieces.total(), tokens, unknown / (tokens or nan), count, count / (pieces.total() or nan)))
        for piece, count in differing.most_common(cases):
            comparison = Comparison([_alone(own, piece), _alone(tok, piece)])
            cuts = (shorten("|".join(token.label for token in each), 100) for each in comparison.tokenizations)
            why = next((each.explanation for each in comparison.differences), "")
            rows.append((name, shorten(label(lexicon.read(encoder.spell(piece)))), count, *cuts, why))
    return Disagreement(
        table(totals, ["scheme", "pieces", "tokens", "unknown_share", "different", "different_share"]),
        table(rows, ["scheme", "piece", "count", "own_cut", "other_cut", "explanation"]),
    )
