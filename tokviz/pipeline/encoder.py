"""The stages of one tokenizer. trace.py runs them and keeps all that happens; quick.py runs them for the ids alone."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

from ..caching import SharedOnArrival
from ..schemes.lexicon import Lexicon
from ..schemes.scheme import Scheme
from .decoders import Decoder, concatenate
from .piece import Piece, Range
from .special_tokens import AddedToken, Finder, PostProcessor
from .stage import SURROGATES, Rewriter, Stage, align_all, apply_all, check_growth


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
    post_processor: PostProcessor = field(default_factory=PostProcessor)
    decoder: Decoder = concatenate
    as_written: Mapping[str, Any] | None = None  # how its file put these stages, which a writer follows where it can
    about: Mapping[str, Any] = field(default_factory=dict)  # what else its files said; no part of encoding
    in_folder: Callable[[], "Encoder"] | None = None  # of a file that was named alone: as its whole folder reads

    def find_special_tokens(self, whole: Piece, split_special_tokens: bool = False) -> list[Piece]:
        """The added tokens that are looked for in the text as written, and the text between them."""
        for stage in self.preparation:
            whole = stage.follow(whole)
        return list(self._early_finder.split(whole, split_special_tokens))

    def normalize(self, pieces: list[Piece], split_special_tokens: bool = False, offsets: bool = True) -> list[Piece]:
        """The pieces rewritten, and split again at the added tokens that are looked for after that."""
        if not self.normalizers and not self._late_finder.tokens:
            return pieces
        normalized = []
        for old in pieces:
            if old.is_added:
                normalized.append(old)
                continue
            new = old
            for stage in self.normalizers:
                new = stage.follow(new) if offsets else Piece.of(stage.rewrite(new.text))
                check_growth(len(old.text), len(new.text))
            normalized += self._late_finder.split(new, split_special_tokens)
        return normalized

    def split(self, pieces: list[Piece]) -> tuple[list[Piece], list[Range]]:
        """The pieces for the scheme, and the ranges of any text that the split's pattern did not match."""
        smaller: list[Piece] = []
        unmatched: list[Range] = []
        for piece in pieces:
            smaller += [piece] if piece.is_added else align_all(self.splitters, piece, unmatched)
        return smaller, unmatched

    def spell(self, piece: str) -> str:
        """A piece in the vocabulary's own spelling."""
        return self.spelling.rewrite(piece) if self.spelling else piece

    def with_lexicon(self, lexicon: Lexicon) -> "Encoder":
        return replace(self, lexicon=lexicon, scheme=replace(self.scheme, lexicon=lexicon), in_folder=None)

    @cached_property
    def positional(self) -> bool:
        return any(stage.positional for stage in self.splitters)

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
