"""The training player: edit the text or the settings to train, then play, step or scrub through the history."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import TokvizError
from ..pipeline.splitters import PATTERNS
from ..pipeline.word_ends import LONGEST_MARKER
from ..samples import SAMPLES, sample_text
from ..stats.counting import EXCERPT
from ..stats.documents import Document
from ..training.history import Training
from ..training.merge_queue import TIES
from ..training.settings import ALPHABETS, TRAINABLE, Settings, WordCounts, as_lines, from_lines, settings_for
from ..training.train import AT_WHITESPACE_ALONE, TooSmall, learn, train
from ..views.markup import Content, Html, div, note, span, tag
from ..views.player import controls, stepper
from ..views.training import MAX_TRIED, training_slide, tried
from .widget import Widget, button, choice, chosen, menu, region, text_box, typed, within_limit

TEXT, COUNTS = "text", "word counts"  # what the box may hold


def _labelled(label: str, element: str, classes: str, *contents: Content, **attributes: object) -> Html:
    return tag("label", "", span("key", label), " ", tag(element, classes, *contents, aria_label=label, **attributes))


def _beginning(text: str) -> str:
    """As many whole lines as the box is given."""
    return text if len(text) < EXCERPT else text[:EXCERPT].rpartition("\n")[0]


class Trainer(Widget):
    """Set `text` to train on it, and `step` to go to a step, counted from 0. `training` is what it now shows."""

    text = typed()
    step = chosen()
    _holds = typed()
    _size = chosen()
    _scheme = typed()
    _alphabet = typed()
    _pattern = typed()
    _ties = typed()
    _marker = typed()
    _tried = typed()

    def __init__(self, training: Training) -> None:
        settings = training.settings
        lines = as_lines(training.word_counts)
        super().__init__(
            text=_beginning(lines) if lines else training.excerpt,
            _holds=COUNTS if lines else TEXT,
            _size=settings.vocab_size,
            _scheme=settings.scheme,
            _alphabet=settings.alphabet,
            _pattern=settings.pattern,
            _ties=settings.ties,
            _marker=settings.end_of_word,
        )
        self._specials = [each for each in settings.special_tokens if each != settings.method.unknown]
        self._patterns = list(dict.fromkeys([*PATTERNS, "none", settings.pattern]))
        self._training = training
        self._trained_on = self._wanted()
        self._partial = len(lines or training.excerpt) >= EXCERPT
        self._start(self._shell(has_counts=bool(lines)))

    @property
    def training(self) -> Training:
        """The training on the text and settings as they now stand. Its `tokenizer` is the result."""
        # It is kept until one of those changes, so scrubbing never retrains.
        if (wanted := self._wanted()) != self._trained_on:
            settings, earlier = wanted[-1], self._trained_on[-1]
            try:
                self._training = learn(self._corpus(), settings)
            except TooSmall as refusal:
                if settings.vocab_size != earlier.vocab_size:
                    raise
                self._size = refusal.least + 100  # the alphabet grew, and nobody asked for this size with it
                return self.training
            self._trained_on, self._partial = wanted, False
        return self._training

    def _wanted(self) -> tuple[str, str, Settings]:
        marker = self._marker if "end_of_word" in TRAINABLE[self._scheme].options else ""
        options = self._size, self._scheme, self._alphabet, self._pattern, self._ties, self._specials
        return self.text, self._holds, settings_for(*options, marker or None)

    def _corpus(self) -> Sequence[Document] | WordCounts:
        text = within_limit(self.text)
        return from_lines(text) if self._holds == COUNTS else [Document("text", text)]

    def _shell(self, has_counts: bool) -> Content:
        about_text = (
            menu("samples", "sample", {name: name for name in SAMPLES}),
            choice("as", "_holds", (TEXT, COUNTS)) if has_counts else None,
        )
        options = (
            _labelled("vocabulary size", "input", "number", type="number", min=1, data_trait="_size"),
            choice("scheme", "_scheme", TRAINABLE),
            region("tools", "contents"),
        )
        hint = "Try it: type a text to cut"
        trial = tag(
            "input",
            "trial",
            type="text",
            maxlength=MAX_TRIED,
            placeholder=hint,
            aria_label="try it",
            data_trait="_tried",
        )
        download = button("download tokenizer.json", "download", title="The finished tokenizer, for tokviz.load")
        return (
            div("top", text_box("text", "Paste a text to train on"), div("beside", about_text)),
            div("tools", options),
            region("error", role="alert"),
            stepper(region("controls", "section"), region("slide")),
            div("top section", trial, region("tried", "tried"), download),
        )

    def _tools(self) -> Content:
        """Only the settings that bear on the chosen scheme."""
        options = TRAINABLE[self._scheme].options
        splits = (tag("option", "", name, value=pattern) for pattern, name in self._splits().items())
        marker = _labelled(
            "end of word",
            "input",
            "",
            type="text",
            size=4,
            maxlength=LONGEST_MARKER,
            placeholder="none",
            data_trait="_marker",
        )
        return (
            choice("alphabet", "_alphabet", ALPHABETS) if "alphabet" in options else None,
            _labelled("split", "select", "split", splits, data_trait="_pattern"),
            choice("ties", "_ties", TIES) if "ties" in options else None,
            marker if "end_of_word" in options else None,
        )

    def _splits(self) -> dict[str, str]:
        """Each pattern on offer, under the name of what it does here."""
        method = TRAINABLE[self._scheme]
        names = {pattern: pattern for pattern in self._patterns}
        if method.own_split:
            return names | {"gpt2": method.own_split}
        if self._marker:
            plain = self._pattern if self._pattern in AT_WHITESPACE_ALONE else "whitespace"
            return {plain: "whitespace"} | {each: each for each in names if each not in AT_WHITESPACE_ALONE}
        return names

    def _on_sample(self, name: str) -> None:
        self.text = sample_text(name)
        self._holds = TEXT
        self.step = 0

    def _on_download(self, _: str) -> dict[str, str]:
        with TemporaryDirectory() as folder:  # `save` proves that the file holds the tokenizer
            path = Path(folder, "tokenizer.json")
            self.training.tokenizer.save(path)
            return {"name": path.name, "text": path.read_text(encoding="utf-8"), "about": "the finished tokenizer"}

    def _draw(self) -> Mapping[str, Content]:
        training, step = self.training, max(0, self.step)
        partial = note("The box holds only the corpus's beginning. Editing anything trains on the box alone.")
        return {
            "controls": controls(training.steps, noun=training.settings.method.step_noun, data_trait="step"),
            "slide": (training_slide(training, step), partial if self._partial else None),
            "tried": tried(training, step, self._tried),
        }

    def _still(self) -> Content:
        return training_slide(self.training, max(0, self.step))


def explore_training(training: Training | None = None) -> Trainer:
    """The training player, on what `train` returned or on the sample prose."""
    if not isinstance(training, Training | None):
        raise TokvizError("explore_training takes the result of tokviz.train(text, vocab_size), or nothing.")
    return Trainer(training or train(sample_text(), 500))
