"""A SentencePiece vocabulary used as a plain word list, without its scores or its ▁ markers."""

from dataclasses import dataclass, replace
from functools import lru_cache

from ..encoder import Encoder
from ..lexicon import GAP, Lexicon, Match
from ..pipeline.decoders import concatenate
from ..pipeline.patterns import own
from ..pipeline.splitters import Matches
from ..record import Record
from ..schemes import Scheme
from ..schemes.greedy_trie import Walk
from ..schemes.trie import trie_of
from ..switches import Inapplicable, Switch


@dataclass(frozen=True, eq=False, repr=False)
class LongestUntilMiss(Scheme):
    name = "scores-ignored"

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        matches: list[Match] = []
        while (start := matches[-1][2] if matches else 0) < len(piece):
            passed, stop = trie_of(self.lexicon).walk(piece, start)
            matches.append(passed[-1] if passed else (GAP, start, len(piece)))
            if record:
                record.steps.append(Walk(record, matches[-1:], start, matches[-1][2], stop, passed))
        return matches


@lru_cache(maxsize=4)
def _trimmed(lexicon: Lexicon) -> Lexicon:
    kept = {
        id: token
        for id, score in sorted(lexicon.scores.items())
        if score and (token := lexicon.spellings[id].strip("▁_"))
    }
    ids = {token: id for id, token in reversed(kept.items())}  # of two that trim alike, the first wins
    return replace(lexicon, spellings=lexicon.spellings | kept, ids=ids, unknown=None, byte_tokens={})


def _change(encoder: Encoder) -> Encoder:
    if not encoder.lexicon.scores or encoder.lexicon.byte_level:
        raise Inapplicable("it is not a vocabulary of scored text")
    lexicon, splitters = _trimmed(encoder.lexicon), (Matches("at spaces", own("[^ ]+"), by_design=True),)
    return Encoder(lexicon, LongestUntilMiss(lexicon), splitters=splitters, frame=encoder.frame, decoder=concatenate)


SWITCH = Switch(
    "scores-ignored",
    ("special tokens", "normalizer", "prefix", "split", "scheme"),
    _change,
    "Word starts and word middles are mixed up, and a word vanishes from its first unknown character on.",
    "Keep the ▁ markers, and pick the cut with the best total score.",
    ("t5", "e"),
)
