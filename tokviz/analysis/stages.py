"""One text after each stage of a tokenizer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..labels import label, shorten
from ..pipeline.added import Part
from ..pipeline.normalizers import SURROGATES
from ..pipeline.stage import Span
from ..result import Shown, table
from ..tokens import Tokenization

if TYPE_CHECKING:
    import pandas as pd


class Row(NamedTuple):
    stage: str
    how: str
    parts: list[tuple[str, str]]  # each a label, and its role: text, gap, or a token's


@dataclass(frozen=True, eq=False, repr=False)
class Stages(Shown):
    tokens: Tokenization

    def _rows(self) -> list[Row]:
        tokens, encoder = self.tokens, self.tokens._encoder
        lexicon = encoder.lexicon

        def shown(parts: list[Part]) -> list[tuple[str, str]]:
            return [
                (label(span.text.encode()), "text") if id is None else (lexicon.label_of[id], "special")
                for span, id in parts
            ]

        found = list(encoder.finders[0].split(SURROGATES.follow(Span.of(tokens.text)), False))
        normalized = list(encoder.parts(tokens.text, False))
        if not encoder.normalizers:
            found = normalized
        pieces = [(piece._span, None if piece._scheme else piece._matches[0][0]) for piece in tokens._pieces]
        cut = [(token.label, tokens._role(token)) for token, piece, _ in tokens._placed if piece]
        added = [token.label for token, piece, _ in tokens._placed if not piece]
        count = sum(id is not None for _, id in normalized)
        return [
            Row("special tokens", f"{count or 'none'} found", shown(found)),
            Row(
                "normalize", ", ".join(dict.fromkeys(s.name for s in encoder.normalizers)) or "none", shown(normalized)
            ),
            Row("split", ", ".join(stage.name for stage in encoder.splitters) or "none", shown(pieces)),
            Row(
                "scheme",
                encoder.scheme.name
                + " over bytes" * lexicon.byte_level
                + f" ({lexicon.space} shows as ·)" * bool(lexicon.space),
                cut,
            ),
            Row("framing", f"adds {' '.join(added) or 'nothing'}", [(t.label, tokens._role(t)) for t in tokens]),
        ]

    def to_frame(self) -> "pd.DataFrame":
        """A row per stage: what it is here, and the labels of the parts that it hands on."""
        rows = ((stage, how, [text for text, _ in parts]) for stage, how, parts in self._rows())
        return table(rows, ["stage", "how", "parts"])

    def __repr__(self) -> str:
        return f"<Stages of {self.tokens._name}: {shorten(' → '.join(row.how for row in self._rows()), 120)}>"
