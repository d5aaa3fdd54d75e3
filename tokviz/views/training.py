"""A training history, step by step."""

import re
from heapq import nlargest
from itertools import islice

from ..comparison.alignment import Alignment, Item
from ..labels import plural, shorten
from ..pipeline.piece import Range
from ..tokenizer import Tokenizer
from ..training.history import Merge, Training
from ..training.merge_queue import Candidate
from ..training.settings import WordCounts
from .export import MAX_PAGE, as_changes
from .flow import Flow
from .markup import Content, Html, chips, div, grid, join, left_out, note, sentence, span, tag, when
from .player import controls, stepper

EXCERPT = 200  # bytes shown of the corpus's beginning
CONTEXT = 18  # and on each side of the new token, where it stands further on
MARGIN = 40  # characters that are tokenized, but not shown, on each side of those
MAX_LOOKS = 20  # places at which the new token is looked for
MAX_WORDS = 12
LONGEST_WORD = 40
MAX_TRIED = 200
NEWEST = 10
CURVE_POINTS = 40
MAX_ROWS = 12
MAX_SLIDES = 1000


def _meters(rows: list[tuple[str, float, str, str]]) -> Html:
    """Horizontal bars, each a label, a value, a caption and a look."""
    longest = max((value for _, value, _, _ in rows), default=0) or 1
    cells = (
        (
            tag("bdi", "quoted", shorten(label, 24)),
            div(
                "gauge",
                div(f"meter {look}", style=f"width:{max(1, round(90 * value / longest))}px"),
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
    merge = training.merges[step]
    candidates: list[Merge | Candidate] = [merge, *merge.runners_up]
    rows = []
    for each in candidates:
        tied = merge.tie and each.score == merge.score
        caption = f"{each.count:,}"
        if training.settings.method.by_likelihood:
            caption += f", score {each.score:.3g}"
        if each is merge:
            caption += " ← merged"
        if tied:
            caption += ", tie"
        look = "c1" if tied else "plain"
        pair = " + ".join(shorten(half, 10) for half in each.labels)
        rows.append((pair, each.score, caption, "won" if each is merge else look))
    return div("title", "Pair counts"), _meters(rows)


def _curve(training: Training, done: int) -> Content:
    counts = training.token_counts
    steps = sorted({round(at * (len(counts) - 1) / CURVE_POINTS) for at in range(CURVE_POINTS + 1)})
    ratios = [training.bytes / max(1, counts[at]) for at in steps]
    bars = (
        div(
            "column " + ("won" if at <= done else "ahead"), style=f"height:{max(1, round(110 * ratio / max(ratios)))}px"
        )
        for at, ratio in zip(steps, ratios)
    )
    now = f"{training.bytes / max(1, counts[done]):.2f} bytes per token"
    ends = span("key", f"start: {ratios[0]:.2f}"), span("key", f"end: {ratios[-1]:.2f}")
    return div("title", now), div("curve", bars), div("axis", ends)


def _tokens(tok: Tokenizer, text: str, new: int | None, window: Range | None = None) -> tuple[Html, bool]:
    """A text or a range of it with the new token lit, and whether that token is there."""
    start, end = window or (0, len(text))

    def lit_look(item: Item) -> str | None:
        if item.role != "ordinary":
            return None
        return "won" if item.token.id == new else when(len(item.token.bytes) == 1, "plain")

    # A word that the range cuts short is still tokenized whole.
    opening = max(0, start - MARGIN)
    tokens = tok.tokenize(text[opening : end + MARGIN])
    start -= opening
    end -= opening
    is_lit = any(token.id == new and start < token.end and token.start < end for token in tokens)
    return Flow(Alignment([tokens]), (start, min(end, len(tokens.text))), lit=lit_look).draw(), is_lit


def _sought(tok: Tokenizer, id: int) -> re.Pattern[str]:
    """What to look for in the corpus, to find a token there."""
    text = tok.vocabulary[id].bytes.decode(errors="ignore")[:EXCERPT]
    if tok.encoder.lexicon.end_of_word and text.endswith(" "):
        return re.compile(re.escape(text[:-1]) + r"(?!\S)")
    return re.compile(re.escape(text) or "(?!)")


def _text(tok: Tokenizer, excerpt: str, new: int | None) -> Content:
    # Both are measured in bytes, as a character of Japanese takes three times the room. WordPiece's ## take some too.
    room = EXCERPT * 3 // 5 if tok.encoder.lexicon.prefix else EXCERPT
    size = len(excerpt[:room].encode(errors="replace")[:room].decode(errors="ignore"))
    context = max(6, CONTEXT * size // EXCERPT)
    head, is_lit = _tokens(tok, excerpt, new, (0, size))
    later = None
    if new is not None and not is_lit:
        # Its letters may also stand where they are cut in another way.
        for found in islice(_sought(tok, new).finditer(excerpt), MAX_LOOKS):
            drawn, is_lit = _tokens(tok, excerpt, new, (max(0, found.start() - context), found.end() + context))
            if is_lit:
                later = div("captioned", span("key", "Further on:"), drawn)
                break
    return div("title", "The text begins" if len(excerpt) > size else "The text"), head, later


def _words(tok: Tokenizer, counts: WordCounts, new: int | None) -> Content:
    shown = list(islice(counts, MAX_WORDS))
    if new is not None and not any(new in tok.encode(word[:EXCERPT]) for word in shown):
        sought = _sought(tok, new)
        shown += islice((word for word in counts if sought.search(word) and new in tok.encode(word[:EXCERPT])), 1)
    rows = (
        div("captioned", span("key", f"{counts[word]:,} ×"), _tokens(tok, word, new, (0, LONGEST_WORD))[0])
        for word in shown
    )
    more = note(f"… and {plural(len(counts) - len(shown), 'more word')}.") if len(counts) > len(shown) else None
    return div("title", "The words"), div("columns", rows), more


def _state(training: Training, step: int) -> tuple[int, int | None]:
    """How many steps are done once this one is, and the token that it makes."""
    if step >= training.steps:
        return training.steps, None
    return step + 1, training.merges[step].id if training.merges else None


def _vocabulary(tok: Tokenizer, merges: list[Merge], new: int | None) -> Content:
    lexicon = tok.encoder.lexicon
    if lexicon.scores:
        key, ids = "The likeliest:", nlargest(NEWEST, lexicon.ordinary.values(), key=lexicon.scores.__getitem__)
    else:
        key, ids = "The newest:", [merge.id for merge in merges]
    tokens = chips((id, "won" if id == new else "ordinary", shorten(lexicon.label_of[id], 16)) for id in ids)
    title = div("title", f"Vocabulary: {plural(len(tok.vocabulary), 'token')}")
    return title, (div("key", key), div("cell close", tokens)) if ids else None


def training_slide(training: Training, step: int) -> Content:
    """Step `step` (from 0) and the state it leaves. One past the last is the result."""
    done, new = _state(training, step)
    is_result = step >= training.steps
    tok = training.at(done)
    corpus = _words(tok, training.word_counts, new) if training.word_counts else _text(tok, training.excerpt, new)
    panels = (
        None if is_result else div("third contest", _contest(training, step)),
        div("third", _vocabulary(tok, training.merges[max(0, done - NEWEST) : done], new)),
        div("third", _curve(training, done)) if training.steps else None,
    )
    return (
        div("why steady", sentence(training.summary if is_result else training.explanation(step))),
        div("columns", panels),
        div("section", corpus),
    )


def tried(training: Training, step: int, text: str) -> Content:
    """Some other text, as the tokenizer cuts it after that step."""
    if not text:
        return None
    done, new = _state(training, step)
    tok, text = training.at(done), text[:MAX_TRIED]
    return div("captioned", _tokens(tok, text, new)[0], span("key", str(tok.tokenize(text).counts)))


def draw_training(training: Training) -> Content:
    if not training.steps:
        return note(training.summary)
    shown = range(min(MAX_ROWS, training.steps))
    if training.rounds:
        listing = grid(["round", "why"], ((str(at + 1), training.explanation(at)) for at in shown))
    else:
        rows = (
            (
                str(at),
                div("cell", chips((0, "text", shorten(half)) for half in training.merges[at].labels)),
                div("", sentence(training.explanation(at))),
            )
            for at in shown
        )
        listing = grid(["rank", "merge", "why"], rows)
    stopped = note(training.stopped_early) if training.stopped_early else None
    return (
        listing,
        left_out(training.steps - len(shown), "steps"),
        stopped,
        div("half", _curve(training, training.steps)),
    )


def playable_training(training: Training) -> Content:
    result = join(training_slide(training, training.steps))
    slides = (join(training_slide(training, at)) for at in range(min(training.steps, MAX_SLIDES)))
    changes, count = as_changes(map(_without_details, slides), MAX_PAGE - len(result.encode()))
    steps = controls(count, noun=training.settings.method.step_noun, total=training.steps)
    return stepper(steps, div("rebuilt"), div("result", result), changes), left_out(training.steps - count, "steps")


def _without_details(html: Html) -> Html:
    """What hovering would say of each token is most of a slide, and changes little."""
    return Html(re.sub(r' (title|data-low|data-high)="[^"]*"', "", html))
