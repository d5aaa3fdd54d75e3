"""Tokenizers, tokenizations, traces and comparisons as still pictures."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ..analysis.alignment import Alignment, Segment
from ..analysis.comparison import Comparison
from ..analysis.disagreement import Disagreement
from ..analysis.reasons import reason_for
from ..analysis.wording import word_reason
from ..core.labels import plural, quote, visible
from ..core.record import Step
from ..engine.piece import Piece
from ..engine.run import Run
from ..engine.stages import Stages, stage_outputs
from ..engine.targets import Targets
from ..engine.tokens import Tokenization
from ..engine.trace import Trace
from ..tokenizer import Tokenizer
from ..vocabulary import Vocabulary
from .board import draw_board
from .excerpt import Excerpt, excerpt_around
from .flow import Flow, legend
from .markup import (
    MAX_OUTPUT,
    Content,
    Html,
    badge,
    captioned,
    chips,
    div,
    grid,
    join,
    left_out,
    note,
    sentence,
    span,
    stored_size,
    tag,
    within_size,
)
from .player import with_why_not_one
from .step_pictures import board_of

MAX_CHARACTERS, MAX_PIECES, MAX_REASONS, MAX_PARTS = 2000, 8, 10, 120


def token_rows(alignment: Alignment, limit: int = MAX_CHARACTERS, size: int | None = MAX_OUTPUT // 2) -> Html:
    """The tokenizers' names and totals, and their tokens for as much of the text as fits in `size` bytes."""
    text = alignment.text
    reach = max(run.reach for run in alignment.runs)
    names = legend(alignment.names, [run.totals for run in alignment.runs])
    cut_off = (
        note(f"max_length cut off the last {plural(len(text) - reach, 'character')}.") if reach < len(text) else None
    )

    def draw(count: int) -> Content:
        # Only the pieces that will be drawn are lined up, so a long text shows at once.
        end = len(text) if count >= reach else count
        near = alignment.near((0, len(text) if end == len(text) else end + 200))
        if end == len(text) and cut_off:
            near = Alignment([replace(run, text=text[:reach]) for run in near.runs])
        return names, Flow(near, (0, min(end, reach))).draw(), left_out(reach - count, "characters"), cut_off

    most = min(limit, reach)
    return join(draw(most)) if size is None else within_size(draw, most, size)


def draw_tokenization(tokens: Tokenization) -> Html:
    return token_rows(Alignment([tokens.run]), size=MAX_OUTPUT)


def _reasons(alignment: Alignment, segment: Segment) -> Html:
    text = quote(visible(alignment.text[segment.start : segment.end][:60]))
    place = sentence(f"At {text}. ") if segment.end > segment.start else None
    lines = []
    for parting in alignment.partings(segment)[:MAX_REASONS]:
        names = badge(parting.a), badge(parting.b)
        reason = sentence(word_reason(reason_for(alignment, parting), names))
        lines.append(div("", sentence(f"{names[0]} and {names[1]}. "), reason) if len(alignment.runs) > 2 else reason)
    return div("why", place, lines, left_out(len(alignment.partings(segment)) - MAX_REASONS, "reasons"))


def draw_comparison(comparison: Comparison) -> Content:
    alignment = comparison.alignment
    disputed = alignment.disputed

    def reasons(count: int) -> Content:
        told = [_reasons(alignment, segment) for segment in disputed[:count]]
        return told, left_out(len(disputed) - count, "differences")

    same = "The tokenizers cut this text in the same places."
    if len({len(run.ids) for run in alignment.runs}) > 1:
        same += " Their counts differ by text that one of them drops by design."
    return token_rows(alignment), within_size(reasons, MAX_REASONS, MAX_OUTPUT // 2), None if disputed else note(same)


def _options(step: Step, excerpt: Excerpt) -> Iterator[Content]:
    candidates = (each for each in step.candidates if each.end > excerpt.start and each.start < excerpt.end)
    for each in islice(candidates, 30):
        value = step.value_of(each)
        yield (
            span("option won" if each.won else "option", tag("bdi", "", each.label[:60]), " ", tag("b", "", value)),
            " ",
        )


def _traced_piece(run: Run, piece: Piece, is_alone: bool) -> Html:
    record = piece.record
    excerpt = excerpt_around(record, record.matches[0].start, record.matches[0].end)
    board = with_why_not_one(board_of(excerpt), run, piece, excerpt, "This tokenizer")
    steps = excerpt.steps if board.marks else []
    listing = (
        tag(
            "li",
            "step",
            sentence(step.explanation),
            div("", _options(step, excerpt) if len(record.piece) < 200 else None),
        )
        for step in steps
    )
    summary = tag("summary", "key", f"{plural(len(steps), 'step')}, with their candidates. {board.key}")
    return div(
        "pane",
        draw_board(board, excerpt, live=False),
        div("sentence", sentence(board.sentences[board.still])),
        tag("details", "", summary, tag("ol", "", listing), open=is_alone) if steps else None,
        left_out(len(record.steps) - len(steps), "steps of this piece"),
        style=f"flex-basis:{max(300, 20 * excerpt.size)}px",
    )


def draw_trace(trace: Trace) -> Content:
    run = trace.tokens.run
    distinct_pieces: dict[str, Piece] = {}
    for piece in run.pieces:
        if not piece.is_added and piece.record.matches:
            distinct_pieces.setdefault(piece.text, piece)
    room = MAX_OUTPUT // 2
    panes = []
    for piece in islice(distinct_pieces.values(), MAX_PIECES):
        drawn = _traced_piece(run, piece, is_alone=len(run.pieces) == 1)
        room -= stored_size(drawn)
        if room < 0:
            break
        panes.append(drawn)
    more = left_out(len(distinct_pieces) - len(panes), "distinct pieces")
    return token_rows(Alignment([run])), div("panes", panes), more


def draw_stages(stages: Stages) -> Html:
    def parts(listed: list[tuple[str, str]]) -> Content:
        shown = [(at, role, text[:MAX_CHARACTERS]) for at, (text, role) in enumerate(listed[:MAX_PARTS])]
        hidden = sum(len(text) for text, _ in listed) - sum(len(text) for _, _, text in shown)
        return div("cell", chips(shown), dir="auto"), left_out(hidden, "characters")

    text = stages.tokens.text
    rows = [
        (tag("b", "", stage), span("key", how), parts(listed))
        for stage, how, listed in stage_outputs(stages.tokens.run)
    ]
    lost = ", ".join(quote(visible(text[start:end][:50])) for start, end in stages.tokens.gaps[:20])
    return join(
        grid(["stage", stages.tokens.run.name, "what it hands on"], rows),
        note(f"Lost, in {plural(len(stages.tokens.gaps), 'gap')}: {lost}") if lost else None,
    )


def draw_vocabulary(vocabulary: Vocabulary) -> Html:
    entries, role = list(vocabulary), vocabulary.lexicon.role
    spread = entries[:: max(1, len(entries) // 30)] if len(entries) > 60 else entries
    listed = (captioned(id, role(id), label[:40], f"id {id}") for id, _, label in spread)
    return join(div("cell", listed), left_out(len(entries) - len(spread), "tokens"))


def draw_tokenizer(tok: Tokenizer) -> Html:
    encoder = tok.encoder
    stages = [stage.name for stage in (*encoder.normalizers, *encoder.splitters, encoder.spelling) if stage]
    path = " → ".join([*dict.fromkeys(stages), tok.scheme])
    return join(tag("b", "", tok.name), f": {plural(len(tok.vocabulary), 'token')}", note(path))


def draw_disagreement(disagreement: Disagreement) -> Content:
    totals = (
        (
            scheme,
            f"{tokens:,}",
            f"{unknown:.1%}" if tokens else "",
            f"{lost:.1%}" if pieces else "",
            f"{different:,} of {pieces:,}",
            f"{share:.1%}" if pieces else "",
        )
        for scheme, pieces, tokens, unknown, different, share, lost in disagreement.totals.itertuples(index=False)
    )
    cases = (
        (f"{count:,} ×", *(tag("bdi", "quoted", cut) for cut in (own, other)), div("", sentence(why)))
        for _, _, count, own, other, why in disagreement.cases.head(MAX_PARTS).itertuples(index=False)
    )
    return (
        grid(["scheme", "tokens", "unknown", "text lost", "pieces cut differently", "share"], totals),
        note("The commonest cases:"),
        grid(["seen", "own cut", "other cut", "why"], cases),
        left_out(len(disagreement.cases) - MAX_PARTS, "cases", ".cases has them all"),
    )


def draw_targets(targets: Targets) -> Content:
    tokens, lexicon = targets.run.tokens, targets.run.lexicon

    def chip(id: int) -> Html:
        (own,) = targets.run.encoder.framing.inward([id])
        return div("", chips([(id, lexicon.role(own), lexicon.label_of[own])]), span("key", f" {id}"))

    pairs = (
        div("entry", chip(token.id), div("key", "↓"), chip(target))
        for token, target in zip(tokens[:MAX_PARTS], targets)
    )
    key = note("Above, each input. Below, the target that a model should predict from it and all before it.")
    return div("cell", pairs), key, left_out(len(targets) - MAX_PARTS, "targets", "the list has them all")
