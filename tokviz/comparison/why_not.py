"""Why a scheme did not make some other cut of its piece, read from the record of what it did."""

from collections.abc import Sequence
from math import fsum

from ..pipeline.piece import Piece
from ..pipeline.results import Tokenization
from ..schemes.ancestry import final_merge
from ..schemes.lexicon import GAP, Match
from ..schemes.rank_merge import Lookup, MergeStep
from ..schemes.scheme import Record, Scheme, innermost
from ..schemes.unigram import ReadBack
from .claims import Claim, Decides, Labels, Lacks, MergesAcross, MergesOn, RunsOutOfMerges, Splits, TakesLongest, Weighs

MAX_WORD = 60


def token_over(record: Record, start: int, end: int) -> Match:
    """The token that would cover a range of the piece, or a gap if the vocabulary has none."""
    lexicon = record.lexicon
    return Match(lexicon.ids.get(lexicon.spell(record.piece, start, end), GAP), start, end)


def wanted_label(record: Record, wanted: Match) -> str:
    """As the token would be labelled, if there were one."""
    prefix = record.lexicon.prefix if wanted.start > 0 else ""
    return prefix + record.text(wanted.start, wanted.end)


def why_not(side: int, scheme: Scheme, record: Record, own: Sequence[Match], other: Sequence[Match]) -> Claim | None:
    """`own` is what it made of a range, and `other` another cut of that range, with no inner cut in common."""
    last = record.steps[-1] if record.steps else None
    if isinstance(last, ReadBack):
        return _weighed(side, last, own, other)
    if isinstance(last, Lookup):
        return Decides(side, last)
    if scheme.family == "merges" and record.initial:
        return _merged_otherwise(side, record, own, other[0])
    if scheme.family == "longest" and record.lexicon.role(own[0].id) == "ordinary":
        return TakesLongest(side, record.name(own[0]))
    step = next((step for step in reversed(record.steps) if own[0] in step.made), None)
    return Decides(side, step) if step else None


def _merge_across(record: Record, cut: int) -> MergeStep | None:
    return next((step for step in record.steps if isinstance(step, MergeStep) and step.right.start == cut), None)


def _merged_otherwise(side: int, record: Record, own: Sequence[Match], wanted: Match) -> Claim:
    token = wanted_label(record, wanted)
    step = _merge_across(record, wanted.end)
    if step:
        formed = step.left.start == wanted.start
        return MergesOn(side, token, step) if formed else MergesAcross(side, token, step)
    reached = tuple(record.name(match) for match in own if match.end <= wanted.end)
    last = final_merge(record.lexicon, wanted.id) if wanted.id != GAP and not record.lexicon.prefix else None
    if last is None:
        return RunsOutOfMerges(side, token, reached)
    halves = record.lexicon.label_of[last.left], record.lexicon.label_of[last.right]
    between = wanted.start + len(record.lexicon.spellings[last.left])
    return RunsOutOfMerges(side, token, reached, halves, _merge_across(record, between))


def _weighed(side: int, read_back: ReadBack, own: Sequence[Match], other: Sequence[Match]) -> Claim | None:
    def total(path: Sequence[Match]) -> float | None:
        scores = [edge.score for token in path for edge in read_back.arrivals[token.end] if edge.token == token]
        return fsum(scores) if len(scores) == len(path) else None

    ours, theirs = total(own), total(other)
    if ours is None or theirs is None:
        return None
    name = read_back.record.name
    ends_longer = own[-1].length > other[-1].length
    return Weighs(side, tuple(map(name, own)), ours, tuple(map(name, other)), theirs, read_back.counting, ends_longer)


def why_not_one_token(tokens: Tokenization, piece: Piece) -> list[Claim]:
    """Why the word around a piece is more than one token."""
    record = piece.record
    claims: list[Claim] = []
    word = _word_around(tokens, piece)
    if len(word) > 1:
        claims.append(Splits(0, tuple(each.record.text(0, len(each.record.piece)) for each in word)))
    if len(record.matches) > 1 and len(record.piece) <= MAX_WORD:
        whole = token_over(record, 0, len(record.piece))
        if whole.id == GAP:
            claims.append(Lacks(0, wanted_label(record, whole), _near_forms(record)))
        elif claim := why_not(0, innermost(tokens.encoder.scheme), record, record.matches, [whole]):
            claims.append(claim)
    return claims


def _word_around(tokens: Tokenization, piece: Piece) -> list[Piece]:
    """The pieces that stand around this one with no space between, if they are few."""

    def touch(left: Piece, right: Piece) -> bool:
        edge = left.text[-1] + right.text[0]
        spaced = any(each.isspace() or each == tokens.lexicon.space for each in edge)
        return left.end == right.start and not (spaced or left.is_added or right.is_added)

    pieces = tokens.pieces
    first = last = next((at for at, each in enumerate(pieces) if each is piece), 0)
    while first > 0 and touch(pieces[first - 1], pieces[first]):
        first -= 1
    while last + 1 < len(pieces) and touch(pieces[last], pieces[last + 1]):
        last += 1
    return pieces[first : last + 1] if pieces[last].end - pieces[first].start <= MAX_WORD else [piece]


def _near_forms(record: Record) -> Labels:
    """The tokens that are this piece but for a space in front, or its capitals."""
    lexicon = record.lexicon
    word = lexicon.read(record.piece).decode(errors="ignore").removeprefix(" ")
    forms = (space + cased for cased in (word, word.lower(), word.capitalize(), word.upper()) for space in (" ", ""))
    ids = (lexicon.ordinary.get(lexicon.write(form.encode()) or "") for form in forms)
    return tuple(dict.fromkeys(lexicon.label_of[id] for id in ids if id is not None))[:3]
