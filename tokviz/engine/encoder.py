"""The stages of one tokenizer.

    text → special tokens → normalize → split → scheme → framing

recording.py walks through them and keeps everything that happened. quick.py walks through them for the ids alone.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

from ..core.lexicon import Entry, Lexicon
from ..core.memo import Memo
from ..core.pickling import SharedOnArrival
from ..pipeline.added import AddedToken, Finder, Part
from ..pipeline.decoders import Decoder, concatenate
from ..pipeline.normalizers import SURROGATES
from ..pipeline.span import Span
from ..pipeline.stage import Rewriter, Stage, apply_all, check_growth
from ..schemes.scheme import Scheme
from .framing import Framing


@dataclass(frozen=True, eq=False, repr=False)
class Encoder(SharedOnArrival):
    lexicon: Lexicon
    scheme: Scheme
    _: KW_ONLY
    preparation: tuple[Rewriter, ...] = (SURROGATES,)  # applied to the whole text first
    added: tuple[AddedToken, ...] = ()
    normalizers: tuple[Rewriter, ...] = ()
    splitters: tuple[Stage, ...] = ()
    spelling: Rewriter | None = None  # applied to each piece last: the byte table
    framing: Framing = field(default_factory=Framing)
    decoder: Decoder = concatenate
    as_written: Mapping[str, Any] | None = None  # how its file put these stages, which a writer follows where it can
    about: Mapping[str, Any] = field(default_factory=dict)  # what else its files said; no part of encoding
    in_folder: Callable[[], "Encoder"] | None = None  # of a file that was named alone: as its whole folder reads

    def find_added(self, span: Span, specials_as_text: bool) -> Iterator[Part]:
        """The added tokens that are looked for in the text as written, and the text between them."""
        for stage in self.preparation:
            span = stage.follow(span)
        return self._early_finder.split(span, specials_as_text)

    def normalize(self, parts: Iterable[Part], specials_as_text: bool, with_offsets: bool) -> Iterator[Part]:
        """The parts with their text normalized, and cut again at the added tokens that are looked for after that."""
        nothing_to_do = not self.normalizers and not self._late_finder.tokens
        for part in parts:
            if part.id is not None or nothing_to_do:
                yield part
                continue
            span = part.span
            for stage in self.normalizers:
                span = stage.follow(span) if with_offsets else Span.of(stage.rewrite(span.text))
                check_growth(len(part.span.text), len(span.text))
            yield from self._late_finder.split(span, specials_as_text)

    def spell(self, piece: str) -> str:
        """A piece in the vocabulary's own spelling."""
        return self.spelling.rewrite(piece) if self.spelling else piece

    def with_lexicon(self, lexicon: Lexicon) -> "Encoder":
        return replace(self, lexicon=lexicon, scheme=replace(self.scheme, lexicon=lexicon), in_folder=None)

    @cached_property
    def entries(self) -> Mapping[int, Entry]:
        """For each of the vocabulary's ids, the token as the caller gets it."""
        return Memo(self._entry)

    @cached_property
    def positional(self) -> bool:
        return any(stage.positional for stage in self.splitters)

    def _entry(self, id: int) -> Entry:
        (given,) = self.framing.outward([id])
        return Entry(given, self.lexicon.bytes_of[id], self.lexicon.label_of[id])

    @cached_property
    def _early_finder(self) -> Finder:
        return Finder(token for token in self.added if not token.normalized)

    @cached_property
    def _late_finder(self) -> Finder:
        tokens = []
        for token in self.added:
            if token.normalized:
                content = token.content if token.verbatim else "".join(apply_all(self.normalizers, token.content))
                tokens.append(token._replace(content=content))
        return Finder(tokens)
