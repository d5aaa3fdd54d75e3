"""What `chat` returns."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ..core.display import table
from ..core.labels import plural, quote
from ..core.pickling import WithoutCaches
from ..engine.piece import Token
from ..engine.tokens import Tokenization
from .rendering import Rendered, Source

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Chat(Tokenization, WithoutCaches):
    """The tokens of a rendered chat, each with its source."""

    rendered: Rendered

    @cached_property
    def sources(self) -> list[Source]:
        """For each token, its message's index, or "template". One that spans both counts as the message's."""
        return [self.source_of(token) for token in self]

    @cached_property
    def smuggled(self) -> list[int]:
        """The positions of special tokens that came in with the messages, the tools or the documents."""
        special = self.run.lexicon.special
        return [
            at
            for at, (placed, source) in enumerate(zip(self.run.placed, self.sources))
            if placed.piece and placed.piece.is_added and placed.match.id in special
            if source not in ("template", "unknown")
        ]

    @property
    def explanation(self) -> str:
        own = self.sources.count("template")
        lines = [f"{plural(len(self), 'token')}, of which the template adds {own:,}."]
        for at in self.smuggled[:5]:
            lines.append(
                f"The special token {quote(self[at].label)} at position {at} was smuggled in by "
                f"{self.describe(self.sources[at])}. The model cannot tell it from one of the template's."
            )
        if len(self.smuggled) > 5:
            lines.append(f"So were {len(self.smuggled) - 5:,} more.")
        if self.smuggled:
            lines.append("Fix: pass sanitize_control_tokens=True, or take such text out of whatever others write.")
        return "\n".join(lines)

    def describe(self, source: Source) -> str:
        if isinstance(source, int):
            return f"message {source} ({self.rendered.roles[source][:30] or 'no role'})"
        return "a source that is not known" if source == "unknown" else f"the {source}"

    def source_of(self, token: Token) -> Source:
        passages = self.rendered.passages
        start, end = token.start, token.end
        written = self.text[start:end]
        if written.strip():  # a space that it took from a neighbour does not count
            start += len(written) - len(written.lstrip())
            end = start + len(written.strip())
        if start == end:
            return "template"
        first = bisect_right(passages, start, key=lambda passage: passage.end)
        last = bisect_right(passages, end - 1, key=lambda passage: passage.end)
        return next((each.source for each in passages[first : last + 1] if each.source != "template"), "template")

    def to_frame(self) -> "pd.DataFrame":
        """A row per token, with its source and whether it was smuggled in."""
        smuggled = set(self.smuggled)
        rows = ((*token, source, at in smuggled) for at, (token, source) in enumerate(zip(self, self.sources)))
        return table(rows, [*Token._fields, "source", "smuggled"])

    def __repr__(self) -> str:
        parts = [plural(len(self.rendered.roles), "message"), plural(len(self), "token")]
        if self.smuggled:
            parts.append(f"{len(self.smuggled):,} smuggled")
        return f"<Chat: {', '.join(parts)}>"
