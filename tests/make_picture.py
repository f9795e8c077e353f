"""Makes docs/board.png anew from the demo: `uv run --with pillow python -m tests.make_picture`.

It needs tmux, and the fonts DejaVu Sans Mono and NanumGothicCoding.
"""

import os
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from tests.terminal import Terminal

PICTURE = Path(__file__).parent.parent / "docs/board.png"
COLUMNS, ROWS = 130, 21
CELL_WIDTH, CELL_HEIGHT = 15, 29


def capture():
    """The moment at which the agent's commit is held."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        scratch = {**os.environ, "HOME": home, "LEARNBOARD_HOME": home, "TMPDIR": home}
        command = ("env", "COLORTERM=truecolor", Path(sys.executable).with_name("learnboard"), "demo")
        with Terminal(*command, size=(COLUMNS, ROWS), cwd=home, env=scratch) as terminal:
            terminal.sees("My commit was held")
            terminal.press("Escape")  # Dismisses the line about the denied repeat.
            time.sleep(2)
            return terminal.tmux("capture-pane", "-p", "-e", "-N")


@cache
def font(is_wide, is_bold):
    if is_wide:
        return ImageFont.truetype("NanumGothicCoding.ttf", 27)
    return ImageFont.truetype("DejaVuSansMono-Bold.ttf" if is_bold else "DejaVuSansMono.ttf", 25)


def cells(screen):
    console = Console()
    for row, line in enumerate(Text.from_ansi(screen).split("\n")):
        column = 0
        for offset, char in enumerate(line.plain):
            yield column * CELL_WIDTH, row * CELL_HEIGHT, char, line.get_style_at_offset(console, offset)
            column += cell_len(char)


def main():
    screen = list(cells(capture()))
    image = Image.new("RGB", (COLUMNS * CELL_WIDTH, ROWS * CELL_HEIGHT))
    draw = ImageDraw.Draw(image)
    for x, y, char, style in screen:
        box = (x, y, x + cell_len(char) * CELL_WIDTH, y + CELL_HEIGHT)
        draw.rectangle(box, style.bgcolor.get_truecolor().hex)
    for x, y, char, style in screen:
        if char != " ":
            face = font(cell_len(char) > 1, style.bold)
            draw.text((x, y + 23), char, style.color.get_truecolor().hex, face, anchor="ls")
    image.save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
