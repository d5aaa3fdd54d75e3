"""What a fit holds besides switches, put into words."""

from collections.abc import Iterator

from ..core.labels import plural, quote, visible
from ..engine.quick import quick_ids
from ..inspection.finding import Finding
from ..inspection.in_ids import double_bos
from ..inspection.markers import markers_of
from ..tokenizer import Tokenizer
from .case import Case
from .envelopes import is_truncated, padding_in
from .other_text import other_text_finding
from .search import Fit
from .two_parts import Seam


def opens_twice(tok: Tokenizer, ids: list[int]) -> bool:
    return tok.encoder.framing.inward(ids[:2]) == [markers_of(tok.encoder).bos] * 2


def findings_of(case: Case, fit: Fit) -> Iterator[Finding]:
    encoder = case.tok.using(*fit.inner).encoder
    body = encoder.framing.outward(quick_ids(encoder, case.text if fit.other_text is None else fit.other_text))
    right = fit.envelope.around(body)
    if fit.envelope.frame.before and opens_twice(case.tok, right):
        yield double_bos(encoder)
    if fit.envelope.finding == "missing-frame":
        yield _missing_frame(case, fit)
    if fit.other_text is not None:
        yield other_text_finding(case, fit.other_text)
    if fit.seam:
        yield _two_parts(case.text, fit.seam, len(fit.envelope.frame.before))
    if fit.parts:
        yield Finding(
            "in-parts",
            [(case.first_difference, case.first_difference + 1)],
            f"A sound encoder gives these ids if it is handed the text {fit.parts}.",
            "If that is what happens, hand it the whole text at once.",
            way=fit.parts,
        )
        return
    if padding := padding_in(case.tok, case.given, right):
        start, end = padding
        yield Finding(
            "padded",
            [padding],
            f"The text's ids are {'followed' if start else 'preceded'} by {plural(end - start, 'id')} of padding "
            f"(id {case.given[start]}).",
            "Compare only the ids whose attention mask is 1. The model must be given that mask too.",
        )
    if is_truncated(case.given, body, fit.envelope):
        kept = len(case.given) - len(fit.envelope.frame.ids)
        end = len(fit.envelope.frame.before) + kept
        yield Finding(
            "truncated",
            [(end - 1, end)],
            f"The ids stop after {kept:,} of the text's {len(body):,} tokens.",
            "Raise max_length or turn truncation off. A tokenizer.json can turn it on by itself.",
        )


def _missing_frame(case: Case, fit: Fit) -> Finding:
    needed, there = case.tok.encoder.framing.frame, fit.envelope.frame
    missing, places = [], []
    if needed.before and not there.before:
        missing.append(f"{side_of_frame(case, needed.before)} before the text")
        places.append((0, 0))
    if needed.after and not there.after:
        missing.append(f"{side_of_frame(case, needed.after)} after the text")
        places.append((len(case.given), len(case.given)))
    return Finding(
        "missing-frame",
        places or [(0, 0)],
        f"The ids lack {' and '.join(missing) or 'their frame'}, which the model expects.",
        "Encode with add_special_tokens=True, or put the frame there yourself.",
    )


def side_of_frame(case: Case, ids: tuple[int, ...]) -> str:
    return quote("|".join(case.tok.encoder.lexicon.label_of[id] for id in ids))


def _two_parts(text: str, seam: Seam, opening: int) -> Finding:
    at = opening + seam.position
    return Finding(
        "two-parts",
        [(max(0, at - 1), at + 1)],
        f"A sound encoder gives these ids if it is handed the text in two parts, cut {seam_in_words(text, seam)}.",
        "If that is what happens, encode the text whole, or cut it before a space and not after it.",
        seam=seam.offset,
    )


def seam_in_words(text: str, seam: Seam) -> str:
    before, after = text[max(0, seam.offset - 16) : seam.offset], text[seam.offset : seam.offset + 16]
    return f"at character {seam.offset}, between {quote(visible(before))} and {quote(visible(after))}"
