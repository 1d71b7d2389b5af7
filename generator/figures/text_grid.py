"""One artist for the many short texts of a matrix, which draws several times faster than a `Text` each."""

from collections.abc import Sequence
from typing import NamedTuple, override

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Text


class GridText(NamedTuple):
    """One line of `text`, centred on `position` in data coordinates, with the font and colour of `style`."""

    position: tuple[float, float]
    text: str
    style: Text


class TextGrid(Artist):
    """Draws `items` without the layout, clipping and bookkeeping that each `Text` artist has."""

    zorder = Text.zorder

    def __init__(self, items: Sequence[GridText]) -> None:
        super().__init__()
        self.items = items
        self.set_in_layout(False)

    @override
    def draw(self, renderer: RendererBase) -> None:
        if not (self.get_visible() and self.items):
            return
        transform = self.get_transform()
        centres = transform.transform(np.array([item.position for item in self.items], dtype=float))
        _, canvas_height = renderer.get_canvas_width_height()
        graphics = renderer.new_gc()
        sizes: dict[tuple[str, Text], tuple[float, float, float]] = {}

        def measure_text(text: str, style: Text) -> tuple[float, float, float]:
            if (text, style) not in sizes:
                font = style.get_fontproperties()
                sizes[text, style] = renderer.get_text_width_height_descent(text, font, ismath=False)
            return sizes[text, style]

        renderer.open_group("text_grid", self.get_gid())
        for item, (x, y) in zip(self.items, centres.tolist(), strict=True):
            style = item.style
            width, _, _ = measure_text(item.text, style)
            # All texts share the baseline that centres a digit.
            _, digit_height, _ = measure_text("0", style)
            baseline = y - digit_height / 2
            if renderer.flipy():
                baseline = canvas_height - baseline
            graphics.set_foreground(style.get_color())
            # The SVG backend anchors the text at the position and alignment of this artist.
            style.set_transform(transform)
            style.set_position(item.position)
            style.set_horizontalalignment("center")
            renderer.draw_text(
                graphics, x - width / 2, baseline, item.text, style.get_fontproperties(), 0, mtext=style
            )
        renderer.close_group("text_grid")
        graphics.restore()
