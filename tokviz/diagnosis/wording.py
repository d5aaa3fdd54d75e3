"""The sentences of a verdict that need nothing but the case."""

from ..core.labels import quote, visible
from ..mistakes.framing import ADD_BOS, ADD_EOS
from .case import Case, Causes, own_frame
from .findings import seam_in_words, side_of_frame
from .seen import Seen
from .two_parts import find_seam


def about_the_frame(case: Case, carried: Causes) -> str:
    """For ids that have some or all of the model's frame, which was not asked for."""
    frame = case.tok.encoder.framing.frame
    sides = {
        ADD_BOS.name: f"{side_of_frame(case, frame.before)} before the text",
        ADD_EOS.name: f"{side_of_frame(case, frame.after)} after the text",
    }
    lacking = [sides[name] for name in own_frame(case.tok) if name not in carried]
    also = f" The model also expects {lacking[0]}, which is missing." if lacking else ""
    return (
        f"The ids have {' and '.join(sides[name] for name in carried)}. That is the model's own frame, so keep it, "
        f"and pass add_special_tokens=True (--add-special-tokens) to have it expected here.{also}"
    )


def opening(case: Case, seen: Seen, is_a_programs: bool) -> str:
    text = quote(visible(case.text[:50])) if case.text else "the empty text"
    subject = f"On {text}, the program's ids" if is_a_programs else "These ids"
    return f"{subject} {seen.sentence}"


def other_candidates(case: Case, seen: Seen, has_seam: bool) -> list[str]:
    """What one text cannot rule out."""
    lines = [seen.other_causes]
    if not has_seam and (seam := find_seam(case.tok, case.text, case.tok.encode(case.text), case.body)):
        lines.append(f"Encoding in two parts, cut {seam_in_words(case.text, seam)}, would give exactly these ids.")
    return [" ".join(filter(None, ["Also possible:", *lines]))] if any(lines) else []
