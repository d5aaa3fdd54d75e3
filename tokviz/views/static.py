"""Tokenizers, tokenizations, traces and comparisons as still pictures."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from ..comparison.alignment import Alignment, Segment
from ..comparison.compare import Comparison
from ..comparison.reasons import reason_for
from ..labels import plural, quote, shorten, visible
from ..pipeline.piece import Piece
from ..pipeline.results import Stages, Targets, Tokenization, Trace, stage_outputs
from ..schemes.lexicon import Entry
from ..schemes.rank_merge import worth
from ..schemes.scheme import Step
from ..stats.datasets import Dataset
from ..stats.disagreement import Disagreement
from ..tokenizer import Tokenizer
from ..vocabulary import Family, Vocabulary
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
from .step_diagrams import Excerpt, board_of, draw_board, excerpt_around

MAX_CHARACTERS, MAX_PIECES, MAX_REASONS, MAX_PARTS = 2000, 8, 10, 120


def token_rows(alignment: Alignment, limit: int = MAX_CHARACTERS, size: int | None = MAX_OUTPUT // 2) -> Html:
    """The tokenizers' names and totals, and their tokens for as much of the text as fits in `size` bytes."""
    text = alignment.text
    reach = max(run.reach for run in alignment.tokenizations)
    names = legend(alignment.names, [str(run.counts) for run in alignment.tokenizations])
    cut_off = (
        note(f"max_length cut off the last {plural(len(text) - reach, 'character')}.") if reach < len(text) else None
    )

    def draw(count: int) -> Content:
        # Only the pieces that will be drawn are lined up, so a long text shows at once.
        end = len(text) if count >= reach else count
        near = alignment.near((0, len(text) if end == len(text) else end + 200))
        if end == len(text) and cut_off:
            near = Alignment([replace(run, text=text[:reach]) for run in near.tokenizations])
        return names, Flow(near, (0, min(end, reach))).draw(), left_out(reach - count, "characters"), cut_off

    most = min(limit, reach)
    return join(draw(most)) if size is None else within_size(draw, most, size)


def draw_tokenization(tokens: Tokenization) -> Html:
    return token_rows(Alignment([tokens]), size=MAX_OUTPUT)


def _reasons(alignment: Alignment, segment: Segment) -> Html:
    text = quote(visible(alignment.text[segment.start : segment.end][:60]))
    place = sentence(f"At {text}. ") if segment.end > segment.start else None
    lines = []
    for parting in alignment.partings(segment)[:MAX_REASONS]:
        names = badge(parting.a), badge(parting.b)
        reason = sentence(reason_for(alignment, parting).explanation(names))
        lines.append(
            div("", sentence(f"{names[0]} and {names[1]}. "), reason) if len(alignment.tokenizations) > 2 else reason
        )
    return div("why", place, lines, left_out(len(alignment.partings(segment)) - MAX_REASONS, "reasons"))


def draw_comparison(comparison: Comparison) -> Content:
    alignment = comparison.alignment
    disputed = alignment.disputed

    def reasons(count: int) -> Content:
        told = [_reasons(alignment, segment) for segment in disputed[:count]]
        return told, left_out(len(disputed) - count, "differences")

    same = "The tokenizers cut this text in the same places."
    if len({len(run.ids) for run in alignment.tokenizations}) > 1:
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


def _traced_piece(run: Tokenization, piece: Piece, is_alone: bool) -> Html:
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
    run = trace.tokens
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
        (tag("b", "", stage), span("key", how), parts(listed)) for stage, how, listed in stage_outputs(stages.tokens)
    ]
    lost = ", ".join(quote(visible(text[start:end][:50])) for start, end in stages.tokens.gaps[:20])
    return join(
        grid(["stage", stages.tokens.name, "what it hands on"], rows),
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
    tokens, lexicon = targets.inputs, targets.inputs.lexicon

    def chip(id: int) -> Html:
        return div("", chips([(id, lexicon.role(id), lexicon.label_of[id])]), span("key", f" {id}"))

    pairs = (
        div("entry", chip(token.id), div("key", "↓"), chip(target))
        for token, target in zip(tokens[:MAX_PARTS], targets)
    )
    key = note("Above, each input. Below, the target that a model should predict from it and all before it.")
    return div("cell", pairs), key, left_out(len(targets) - MAX_PARTS, "targets", "the list has them all")


# MERGED: The first rows of a dataset, to show that the right column was read.

SHOWN = 5


def draw_dataset(dataset: Dataset) -> Content:
    if dataset.single_use:
        return note("Rows from an iterator. They can be read only once, so none is shown.")
    first = list(islice(dataset.passages(), SHOWN + 1))
    rows = [(shorten(name), tag("bdi", "", shorten(visible(text[:200]), 80))) for name, text, _ in first[:SHOWN]]
    more = note(f"The first {SHOWN} rows; to_frame() has everything.") if len(first) > SHOWN else None
    return grid(["document", "text"], rows), more


# MERGED: A token's family as a tree.

MAX_DEPTH, MAX_CHILDREN = 10, 60
_THREE_LINES = "height:52px;line-height:1.2"

Link = Callable[[Content, int], Content]  # makes what is drawn of a token lead to that token


def _unlinked(drawn: Content, id: int) -> Content:
    return drawn


def family_page(family: Family, page: int, link: Link) -> Content:
    """The tree, and one page of the tokens that were built from this one."""
    lexicon = family.lexicon
    if lexicon.merges is None:
        return note(f"{quote(family.token.label)} has no family: this vocabulary was not built by merges.")
    built = {each.token.id: each for each in family.built_by}

    def tree(token: Entry, depth: int) -> Html:
        joining = built.get(token.id)
        look = "c0" if joining else "plain"
        rank = div("small", worth(lexicon, joining.rank)) if joining else None
        drawn = div("", tag("bdi", "", shorten(token.label))), div("small", f"id {token.id}"), rank
        node = div(f"bar {'won' if depth == 0 else look} knot", link(drawn, token.id), style=_THREE_LINES)
        if joining is None:
            return div("branch", node)
        if depth == MAX_DEPTH:
            return div("branch", node, div("key", "…"))
        return div("branch", node, div("twigs", tree(joining.left, depth + 1), tree(joining.right, depth + 1)))

    def child(token: Entry) -> Html:
        drawn = chips([(token.id, "ordinary", shorten(token.label))]), span("small", str(token.id))
        return span("entry cell", link(drawn, token.id))

    children = family.builds[page * MAX_CHILDREN : (page + 1) * MAX_CHILDREN]
    return (
        div("title", f"Built by {plural(len(built), 'merge')}"),
        div("scroll", div("twigs tree", tree(family.token, 0))),
        div("title", f"Merged into {plural(len(family.builds), 'later token')}"),
        div("", (child(each.token) for each in children)),
    )


def draw_family(family: Family) -> Content:
    return family_page(family, 0, _unlinked), left_out(len(family.builds) - MAX_CHILDREN, "tokens")
