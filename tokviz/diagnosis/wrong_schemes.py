"""Ways in which ports get the scheme wrong. Each public function is a row in switches.py."""

from dataclasses import dataclass, replace
from functools import cached_property

from ..caching import once_per_object
from ..errors import Inapplicable
from ..labels import quote
from ..pipeline.decoders import Decoder
from ..pipeline.encoder import Encoder
from ..pipeline.splitters import FindPieces, Splitter, own
from ..pipeline.stage import Rewriter
from ..schemes.greedy_trie import Walk, trie_of
from ..schemes.lexicon import CHARACTERS, GAP, JoinedRanks, Lexicon, Match
from ..schemes.rank_merge import MergeStep, RankMerge, both, with_gaps, worth
from ..schemes.scheme import Record, Scheme, SimpleStep, Wrapper
from ..schemes.wordpiece import WordPiece


@dataclass(slots=True, eq=False, repr=False)
class Leftmost(MergeStep):
    @property
    def explanation(self) -> str:
        pair = both(self.record, self.left, self.right)
        return (
            f"Join {pair} into {quote(self.label)}: the {self.record.foremost} pair that can merge. "
            f"Its {worth(self.record.lexicon, self.rank)} is never looked at."
        )


@dataclass(frozen=True, eq=False, repr=False)
class MergingFromTheLeft(Scheme):
    """Merge the leftmost pair that can merge, whatever its rank."""

    family = "merges"

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        assert self.lexicon.merges is not None
        symbols = self.lexicon.symbols(piece)
        if record:
            record.initial = symbols
        done: list[Match] = []  # no two of these can merge, so the leftmost pair is always at the end
        for token in symbols:
            if token.id == GAP:
                continue
            while done and (rule := self.lexicon.merges.get((done[-1].id, token.id))):
                left, right = done.pop(), token
                token = Match(rule.id, left.start, right.end)
                if record:
                    record.steps.append(
                        Leftmost(record, (token,), token.start, token.end, rule.rank, left, right, None)
                    )
            done.append(token)
        return with_gaps(done, symbols)


@dataclass(frozen=True, eq=False, repr=False)
class LeftToRight(MergingFromTheLeft):
    name = "left-to-right"

    @classmethod
    def objection(cls, lexicon: Lexicon) -> str | None:
        return RankMerge.objection(lexicon)


@dataclass(frozen=True, eq=False, repr=False)
class LeftToRightTokens(MergingFromTheLeft):
    name = "left-to-right-tokens"


@once_per_object
def _without_the_list(lexicon: Lexicon) -> Lexicon:
    return replace(lexicon, merges=JoinedRanks(lexicon.ordinary, lexicon.spellings))


def left_to_right_tokens(encoder: Encoder) -> Encoder:
    if not isinstance(encoder.lexicon.merges, dict) or encoder.lexicon.prefix:
        raise Inapplicable("it has no list of merges to ignore")
    return replace(encoder, scheme=LeftToRightTokens(_without_the_list(encoder.lexicon)))


@dataclass(frozen=True, eq=False, repr=False)
class MergeOnly(RankMerge):
    """Merge a piece without first looking it up whole."""

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        return self.merge_symbols(piece, record)


def no_whole_piece(encoder: Encoder) -> Encoder:
    if not (encoder.lexicon.whole_piece and isinstance(encoder.scheme, RankMerge)):
        raise Inapplicable("it does not look whole pieces up")
    return replace(encoder, scheme=MergeOnly(encoder.lexicon))


@dataclass(frozen=True, eq=False, repr=False)
class PerCharacter(Scheme):
    """BPE that is called on one character at a time, so that no merge ever applies."""

    name = "per-character"

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        lexicon = self.lexicon
        if piece in lexicon.ids:
            made = [Match(lexicon.ids[piece], 0, len(piece))]
        elif lexicon.byte_level:
            made = lexicon.symbols(piece)
        else:
            made = lexicon.cover(piece, 0, 1)
            if made[0].id == lexicon.unknown:
                made *= len(piece.encode())
        if record:
            found = (
                "a token"
                if piece in lexicon.ids
                else f"no token, so each byte is looked up: {quote(record.names(made))}"
            )
            alone = f"{record.quoted(0, len(piece))} is handled alone, with no neighbour to merge with."
            record.steps.append(SimpleStep(record, made, 0, len(piece), f"{alone} It is {found}."))
        return made


@dataclass(frozen=True)
class SkippingSpecials:
    decoder: Decoder

    def __call__(self, lexicon: Lexicon, ids: list[int]) -> str:
        return self.decoder(lexicon, [id for id in ids if id not in lexicon.special])


def per_character(encoder: Encoder) -> Encoder:
    if objection := RankMerge.objection(encoder.lexicon):
        raise Inapplicable(objection)
    rewriters = (stage for stage in encoder.splitters if not isinstance(stage, Splitter))
    return replace(
        encoder,
        added=(),
        splitters=(*rewriters, FindPieces("each character", own("(?s)."))),
        scheme=PerCharacter(encoder.lexicon),
        decoder=SkippingSpecials(encoder.decoder),
    )


MAX_BYTES = 20


@dataclass(frozen=True, eq=False, repr=False)
class ShortestMatch(Scheme):
    """A WordPiece that takes the first token it finds, on text that is neither normalized nor split."""

    name = "shortest-match"

    def _first_hit(self, piece: str, start: int) -> Match | None:
        ids = self.lexicon.ids
        if piece[start] in ids:
            return Match(ids[piece[start]], start, start + 1)
        for end in range(start + 1, min(len(piece), start + MAX_BYTES) + 1):
            token = self.lexicon.prefix + piece[start:end]
            if token in ids and len(piece[start:end].encode()) <= MAX_BYTES:
                return Match(ids[token], start, end)
        return None

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        matches: list[Match] = []
        start = 0
        while start < len(piece):
            hit = self._first_hit(piece, start)
            made = [hit] if hit else self.lexicon.cover(piece, start, start + 1)
            matches += made
            if record:
                if hit:
                    outcome = f"Take {quote(record.name(hit))}, the first hit; nothing longer is tried."
                else:
                    outcome = f"No token starts with {record.quoted(start, start + 1)}, so {record.fate(made)}."
                record.steps.append(SimpleStep(record, made, start, made[-1].end, outcome))
            start = made[-1].end
        return matches


def shortest_match(encoder: Encoder) -> Encoder:
    if objection := WordPiece.objection(encoder.lexicon):
        raise Inapplicable(objection)
    return replace(encoder, added=(), normalizers=(), splitters=(), scheme=ShortestMatch(encoder.lexicon))


@dataclass(frozen=True, eq=False, repr=False)
class LongestUntilMiss(Scheme):
    """A SentencePiece vocabulary used as a plain word list, without its scores or its ▁ markers."""

    name = "scores-ignored"

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        matches: list[Match] = []
        start = 0
        while start < len(piece):
            passed, stop = trie_of(self.lexicon).walk(piece, start)
            taken = passed[-1] if passed else Match(GAP, start, len(piece))
            matches.append(taken)
            if record:
                record.steps.append(Walk(record, [taken], start, taken.end, stop, passed))
            start = taken.end
        return matches


@once_per_object
def _trimmed(lexicon: Lexicon) -> Lexicon:
    kept = {
        id: token
        for id, score in sorted(lexicon.scores.items())
        if score and (token := lexicon.spellings[id].strip("▁_"))
    }
    ids = {token: id for id, token in reversed(kept.items())}  # of two that trim alike, the first wins
    return replace(lexicon, spellings=lexicon.spellings | kept, ids=ids, unknown=None, byte_tokens={})


def scores_ignored(encoder: Encoder) -> Encoder:
    if not encoder.lexicon.scores or encoder.lexicon.byte_level:
        raise Inapplicable("it is not a vocabulary of scored text")
    lexicon = _trimmed(encoder.lexicon)
    at_spaces = FindPieces("at spaces", own("[^ ]+"), by_design=True)
    return Encoder(
        lexicon,
        LongestUntilMiss(lexicon),
        splitters=(at_spaces,),
        post_processor=encoder.post_processor,
        about=encoder.about,
    )


_LOST = "\u2205"  # not in the table, so no token covers it


@dataclass(frozen=True)
class CodePoints(Rewriter):
    """Put code points, not UTF-8 bytes, through the 256-entry byte table."""

    name = "code points as bytes"

    def rewrite(self, text: str) -> str:
        return "".join(CHARACTERS[code] if code < 256 else _LOST for code in map(ord, text))


@dataclass(frozen=True, eq=False, repr=False)
class ZeroIfEmpty(Wrapper):
    @cached_property
    def zero(self) -> int:
        return min(self.lexicon.spellings)  # a shift moves it too

    def cut(self, piece: str, record: Record | None = None) -> list[Match]:
        if piece.strip(_LOST):
            return self.inner.cut(piece, record)
        made = [Match(self.zero, 0, len(piece))]
        if record:
            sentence = "Every character here is past the table's end. Looking up the empty rest gives id 0."
            record.steps.append(SimpleStep(record, made, 0, len(piece), sentence))
        return [*made, Match(GAP, 0, len(piece))]

    def ids(self, piece: str) -> list[int]:
        return self.inner.ids(piece) if piece.strip(_LOST) else [self.zero]


def code_points(encoder: Encoder) -> Encoder:
    if not encoder.spelling or 0 not in encoder.lexicon.spellings:
        raise Inapplicable("it does not work on bytes")
    return replace(encoder, spelling=CodePoints(), scheme=ZeroIfEmpty(encoder.lexicon, encoder.scheme))
