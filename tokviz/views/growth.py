"""How a vocabulary grew: a training history step by step, and a token's family."""

from ..analysis.comparison import Comparison
from ..analysis.family import Family
from ..labels import number, plural, quote, shorten
from ..training.history import Merge, Rival, Training
from ..vocabulary import Entry
from .markup import Content, Html, chips, div, grid, left_out, note, sentence, span, tag
from .player import controls, stepper
from .rows import Rows

EXCERPT, NEWEST, CURVE_POINTS = 250, 24, 60
MAX_ROWS, MAX_FRAMES, MAX_DEPTH, MAX_CHILDREN = 12, 400, 10, 60


def _meters(rows: list[tuple[str, float, str, str]]) -> Html:
    """Horizontal bars, each a label, a value, a caption and a look."""
    longest = max((value for _, value, _, _ in rows), default=0) or 1
    cells = (
        (
            tag("bdi", "quoted", shorten(label, 24)),
            div(
                "gauge",
                div(f"meter {look}", style=f"width:{max(1, round(150 * value / longest))}px"),
                span("key", caption),
            ),
        )
        for label, value, caption, look in rows
    )
    return div("meters", cells, style="grid-template-columns:auto auto")


def _contest(training: Training, step: int) -> Content:
    if training.rounds:
        dropped = training.rounds[step].dropped[:6]
        rows = [(label, max(0, loss), f"loss {loss:.1f}", "c1") for label, loss in dropped]
        return div("title", "Dropped, the most useful first"), _meters(rows)
    merge, wordpiece = training.merges[step], training._settings.scheme == "wordpiece"
    pairs: list[Merge | Rival] = [merge, *merge.runners_up]
    rows = [
        (
            " + ".join(shorten(half, 10) for half in each.labels),
            each.score,
            f"{each.count:,}"
            + f", score {each.score:.3g}" * wordpiece
            + " ← merged" * (each is merge)
            + ", tie" * tied,
            "won" if each is merge else "c1" if tied else "plain",
        )
        for each in pairs
        for tied in [merge.tie and each.score == merge.score]
    ]
    return div("title", "Pair counts"), _meters(rows)


def _curve(training: Training, done: int) -> Content:
    counts = training._token_counts
    steps = sorted({round(at * (len(counts) - 1) / CURVE_POINTS) for at in range(CURVE_POINTS + 1)})
    ratios = [training._bytes / max(1, counts[at]) for at in steps]
    bars = (
        div(
            "column " + ("won" if at <= done else "ahead"), style=f"height:{max(1, round(110 * ratio / max(ratios)))}px"
        )
        for at, ratio in zip(steps, ratios)
    )
    now = f"Compression: {training._bytes / max(1, counts[done]):.2f} bytes per token"
    noun = training._noun
    ends = (
        span("key", f"{ratios[0]:.2f} at the start"),
        span("key", f"{ratios[-1]:.2f} after {plural(training._steps, noun)}"),
    )
    return div("title", now), div("curve", bars), div("axis", ends)


def _text(training: Training, done: int, new: int | None) -> Content:
    tok, excerpt = training.at(done), training._excerpt

    def drawn(text: str) -> tuple[Html, bool]:
        tokens = tok.tokenize(text)
        return Rows(Comparison([tokens]), (0, len(text)), []).flow(new), new in tokens.ids

    head, lit = drawn(excerpt[:EXCERPT])
    word = tok.vocabulary[new].bytes.decode(errors="ignore") if new is not None and not lit else ""
    at = excerpt.find(word, EXCERPT - len(word)) if word and len(word) < EXCERPT else -1
    later = (note("Further on:"), drawn(excerpt[max(0, at - 20) : at + len(word) + 20])[0]) if at >= 0 else None
    return div("title", "The text begins" if len(excerpt) > EXCERPT else "The text"), head, later


def training_frame(training: Training, step: int) -> Content:
    """Step `step` (from 0) and the state it leaves. One past the last is the result."""
    done, final = min(step + 1, training._steps), step >= training._steps
    new = training.merges[step].id if training.merges and not final else None
    size = training.rounds[done - 1].size if training.rounds else len(training.at(done).vocabulary)
    counts = training._token_counts
    summary = f"The text went from {counts[0]:,} to {plural(counts[-1], 'token')}. {training.stopped_early or ''}"
    newest = [
        (
            each.id,
            "won" if each.id == new else "ordinary",
            shorten(
                each.labels[0] + each.labels[1].removeprefix("##" * (training._settings.scheme == "wordpiece")), 24
            ),
        )
        for each in training.merges[max(0, done - NEWEST) : done]
    ]
    grown = (
        div("title", f"Vocabulary: {plural(size, 'token')}" + ". The newest:" * bool(newest)),
        div("cell", chips(newest)),
    )
    return (
        div("why steady", sentence(summary if final else training._explanation(step))),
        div("columns", None if final else div("half", _contest(training, step)), div("half", _curve(training, done))),
        div("section", grown),
        div("section", _text(training, done, new)),
    )


def draw_training(training: Training) -> Content:
    shown = range(min(MAX_ROWS, training._steps))
    if training.rounds:
        listing = grid(["round", "why"], ((str(at + 1), training._explanation(at)) for at in shown))
    else:
        rows = (
            (
                str(at),
                div("cell", chips((0, "text", shorten(half)) for half in training.merges[at].labels)),
                div("", sentence(training._explanation(at))),
            )
            for at in shown
        )
        listing = grid(["rank", "merge", "why"], rows)
    stopped = note(training.stopped_early) if training.stopped_early else None
    return (
        listing,
        left_out(training._steps - len(shown), "steps"),
        stopped,
        div("half", _curve(training, training._steps)),
    )


def playable_training(training: Training) -> Content:
    steps = min(training._steps, MAX_FRAMES)
    frames = (div("frame", training_frame(training, at), hidden=bool(at)) for at in (*range(steps), training._steps))
    noun = training._noun
    return stepper(controls(steps, noun=noun), div("pane", frames)), left_out(training._steps - steps, "steps")


def draw_family(family: Family) -> Content:
    lexicon, built = family._vocabulary._lexicon, {each.token.id: each for each in family.built_by}
    if lexicon.merges is None:
        return note(f"{quote(family.token.label)} has no family: this vocabulary was not built by merges.")

    def tree(token: Entry, depth: int) -> Html:
        joining, look = built.get(token.id), "won" if not depth else "c0" if token.id in built else "plain"
        rank = (
            span(
                "small",
                f"{'score' if lexicon.scores else 'rank'} {number(-joining.rank if lexicon.scores else joining.rank)}",
            )
            if joining
            else None
        )
        node = div(f"bar {look} knot", tag("bdi", "", shorten(token.label)), rank, title=f"id {token.id}")
        if joining is None or depth == MAX_DEPTH:
            return div("branch", node, div("key", "…") if joining else None)
        return div("branch", node, div("twigs", tree(joining.left, depth + 1), tree(joining.right, depth + 1)))

    children = [(each.token.id, "ordinary", shorten(each.token.label)) for each in family.builds[:MAX_CHILDREN]]
    return (
        div("title", f"Built by {plural(len(built), 'merge')}"),
        div("scroll", div("twigs tree", tree(family.token, 0))),
        div("title", f"Merged into {plural(len(family.builds), 'later token')}"),
        div("cell", chips(children)),
        left_out(len(family.builds) - MAX_CHILDREN, "tokens"),
    )
