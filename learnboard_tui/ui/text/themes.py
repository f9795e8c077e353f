"""Our themes, and the named tones that all text is drawn in, whichever theme is chosen."""

from __future__ import annotations

from rich.style import Style
from textual.color import Color
from textual.design import DEFAULT_DARK_BACKGROUND, DEFAULT_LIGHT_BACKGROUND
from textual.theme import BUILTIN_THEMES, Theme

DARK = Theme(
    name="learnboard",
    primary="#7fb4f5",
    secondary="#c5a3f7",
    accent="#f5c06f",
    success="#8fd6a0",
    warning="#f5c06f",
    error="#f58a92",
    foreground="#d8dee9",
    background="#141821",
    surface="#1c2230",
    panel="#262e40",
)
LIGHT = Theme(
    name="learnboard-light",
    primary="#1f5fbf",
    secondary="#7442b8",
    accent="#935800",
    success="#1c7238",
    warning="#935800",
    error="#bb2535",
    foreground="#252a33",
    background="#fbfaf6",
    surface="#f0eee6",
    panel="#e4e1d6",
    dark=False,
)
# The terminal's own palette. It marks by reversing, so it also serves NO_COLOR.
TERMINAL = Theme(
    name="terminal",
    ansi=True,
    primary="ansi_cyan",
    secondary="ansi_magenta",
    accent="ansi_yellow",
    success="ansi_green",
    warning="ansi_yellow",
    error="ansi_red",
    foreground="ansi_default",
    background="ansi_default",
    surface="ansi_default",
    panel="ansi_default",
    boost="ansi_default",
    variables={
        **BUILTIN_THEMES["ansi-dark"].variables,
        "ansi-background": "ansi_default",
        "ansi-foreground": "ansi_default",
        "input-cursor-background": "ansi_default",
        "input-cursor-foreground": "ansi_default",
        "input-cursor-text-style": "reverse",
    },
)
THEMES = (DARK, LIGHT, TERMINAL)
NAMES = (*(theme.name for theme in THEMES), *sorted(BUILTIN_THEMES))

_TERMINAL_TONES = {
    "muted": "dim",
    "faint": "dim",
    "primary": "cyan",
    "secondary": "magenta",
    "good": "green",
    "warn": "yellow",
    "bad": "red",
    "code": "magenta",
    "key": "bold cyan",
    "heading": "bold cyan",
    "match": "bold underline",
    "cursor": "reverse",
    "cursor.blurred": "bold",
    "changed": "bold",
    "chip": "bold reverse",
    "added": "green",
    "removed": "red",
}
_READABLE = 4.5


def tones(theme: Theme, *, colourless: bool) -> dict[str, Style]:
    """Rich styles by name. Each colour is moved until it is readable on the page and on the cursor."""
    if theme.ansi:
        styles = {name: Style.parse(style) for name, style in _TERMINAL_TONES.items()}
        return {**styles, "code": Style(italic=True)} if colourless else styles
    page, ink = _page_and_ink(theme)
    primary, secondary, good, warn, bad = (
        Color.parse(colour or theme.primary)
        for colour in (theme.primary, theme.secondary, theme.success, theme.warning, theme.error)
    )
    cursor = page.blend(primary, 0.2)
    extreme = Color(255, 255, 255) if theme.dark else Color(0, 0, 0)

    def style(colour: Color, on: Color | None = None, *, bold: bool | None = None) -> Style:
        while contrast(colour, on or cursor) < _READABLE and (nearer := colour.blend(extreme, 0.1)) != colour:
            colour = nearer
        return Style(color=colour.rich_color, bgcolor=on.rich_color if on else None, bold=bold)

    return {
        "muted": style(page.blend(ink, 0.55)),
        "faint": Style(color=page.blend(ink, 0.3).rich_color),
        "primary": style(primary),
        "secondary": style(secondary),
        "good": style(good),
        "warn": style(warn),
        "bad": style(bad),
        "code": style(secondary),
        "key": style(primary, bold=True),
        "heading": style(primary, bold=True),
        "match": style(warn, bold=True) + Style(underline=True),
        "cursor": style(ink, cursor),
        "cursor.blurred": style(ink, page.blend(ink, 0.08)),
        "changed": style(ink, page.blend(good, 0.14)),
        "chip": style(primary, cursor, bold=True),
        "added": style(good, page.blend(good, 0.1)),
        "removed": style(bad, page.blend(bad, 0.1)),
    }


def frame_variables(theme: Theme) -> dict[str, str]:
    """The stylesheet's own variables, for a theme that was not written with them in mind."""
    if theme.ansi:
        return {"frame": "ansi_bright_black", "frame-title": "ansi_default"}
    page, ink = _page_and_ink(theme)
    return {"frame": page.blend(ink, 0.22).hex, "frame-title": page.blend(ink, 0.65).hex}


def contrast(first: Color, second: Color) -> float:
    """The WCAG contrast ratio, from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def _page_and_ink(theme: Theme) -> tuple[Color, Color]:
    page = Color.parse(
        theme.background or (DEFAULT_DARK_BACKGROUND if theme.dark else DEFAULT_LIGHT_BACKGROUND)
    )
    return page, Color.parse(theme.foreground) if theme.foreground else page.inverse


def _luminance(colour: Color) -> float:
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else float(((part + 0.055) / 1.055) ** 2.4)
        for part in colour.normalized
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
