"""Lines of labelled boxes, measured in points, so that their text fits them in axes of any size."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D, ScaledTranslation

from ..errors import warn
from .style import GREY, INK, clipped, drawable, literal, room_in, text_width, wrapped

SMALLEST = 7  # points; the text under a box is never less than one point smaller
GUTTER = 16


class Box(NamedTuple):
    label: str
    below: str  # its id, say
    fill: str
    ink: str = INK


class Line(NamedTuple):
    boxes: list[Box]
    indent: int = 0  # in characters


class Panel(NamedTuple):
    title: str
    lines: Sequence[Line] = ()


class Lettering(NamedTuple):
    x: float
    y: float  # of the baseline
    text: str
    size: float
    ink: str = INK
    centred: bool = False
    mono: bool = False


@dataclass
class Sheet:
    """Panels laid out at one size of type. x runs right and y down."""

    size: int
    letterings: list[Lettering] = field(default_factory=list)
    outlines: list[tuple[float, float, float, str]] = field(default_factory=list)  # x, y, width and fill
    width: float = 0
    height: float = 0
    breaks_lines: bool = False  # whether it had to wrap a line of a text that has several

    @property
    def box_height(self) -> float:
        return 1.65 * self.size

    @property
    def small(self) -> float:
        return max(SMALLEST - 1, 0.65 * self.size)

    def add_row(self, panels: Sequence[Panel], width: float) -> None:
        """Panels side by side, under whatever is there."""
        column = (width - GUTTER * (len(panels) - 1)) / len(panels)
        top = self.height + 0.7 * self.size if self.height else 0
        bottoms = []
        for at, panel in enumerate(panels):
            left = 1 + at * (column + GUTTER)
            y = self._add_title(panel.title, left, top, column)
            for line in panel.lines:
                y = self._add_line(line, left, y, column - 2, is_alone=len(panel.lines) == 1)
            bottoms.append(y)
        self.height = max(bottoms)

    def _add_title(self, title: str, left: float, y: float, width: float) -> float:
        size = max(SMALLEST, 0.8 * self.size)
        for text in wrapped(drawable(title), width, size):
            self.letterings.append(Lettering(left, y + size, text, size))
            self.width = max(self.width, left + text_width(text, size))
            y += 1.45 * size
        return y + 0.2 * size

    def _add_line(self, line: Line, left: float, y: float, width: float, is_alone: bool) -> float:
        size = self.size
        pitch = self.box_height + 0.3 * size
        if any(box.below for box in line.boxes):
            pitch += 1.25 * self.small
        hang = 0 if is_alone else 1.6 * size  # tells a line that was wrapped from one that the text began
        x = min(line.indent * 0.62 * size, width / 2)
        for box in line.boxes:
            label = clipped(drawable(box.label), width - hang - 0.5 * size, size, mono=True)
            wide = max(text_width(label, size, mono=True) + 0.4 * size, text_width(box.below, self.small) + 0.3 * size)
            if x + wide > width and x > hang:
                x = hang
                y += pitch
                if hang:
                    self.breaks_lines = True
                    self.letterings.append(Lettering(left, y + 1.15 * size, "↪", size, GREY))
            middle = left + x + wide / 2
            self.outlines.append((left + x, y, wide, box.fill))
            self.letterings.append(Lettering(middle, y + 1.15 * size, label, size, box.ink, centred=True, mono=True))
            if box.below:
                baseline = y + self.box_height + 1.1 * self.small
                self.letterings.append(Lettering(middle, baseline, box.below, self.small, centred=True))
            self.width = max(self.width, left + x + wide + 1)
            x += wide + 0.15 * size
        return y + pitch

    def draw(self, ax: Axes) -> None:
        """From the top left corner of the axes."""
        corner = ScaledTranslation(0, 1, ax.transAxes)  # type: ignore[arg-type]
        points = Affine2D().scale(1 / 72, -1 / 72) + ax.figure.dpi_scale_trans + corner
        for x, y, width, fill in self.outlines:
            outline = Rectangle((x, y), width, self.box_height, facecolor=fill, edgecolor=GREY, linewidth=0.6)
            outline.set(transform=points, clip_on=False, in_layout=False)
            ax.add_artist(outline)
        for each in self.letterings:
            text = ax.text(each.x, each.y, each.text, fontsize=each.size, color=each.ink, **literal(each.mono))
            text.set(transform=points, in_layout=False, horizontalalignment="center" if each.centred else "left")


def lay_out(rows: Sequence[Sequence[Panel]], width: float, size: int) -> Sheet:
    sheet = Sheet(size)
    for row in rows:
        sheet.add_row(row, width)
    return sheet


def fitted(rows: Sequence[Sequence[Panel]], width: float, height: float, largest: int) -> Sheet:
    """In the largest type that fits: if possible, without wrapping a line of a text that has several."""
    sheets = (lay_out(rows, width, size) for size in range(largest, SMALLEST - 1, -1))
    fitting = []
    for sheet in sheets:
        if sheet.height <= height + 1:
            if not sheet.breaks_lines:
                return sheet
            fitting.append(sheet)
    return fitting[0] if fitting else sheet


def fill(ax: Axes, rows: Sequence[Sequence[Panel]], largest: int) -> None:
    width, height = room_in(ax)
    sheet = fitted(rows, width, height, largest)
    if sheet.height > height + 1:
        warn(
            f"To stay legible, this figure needs axes {sheet.height / 72 + 0.05:.1f} inches tall, and these are "
            f"{height / 72:.1f}. Make them larger, shorten the text, or pass ids=False."
        )
    sheet.draw(ax)
