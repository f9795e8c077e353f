"""The titles on a frame's border."""

from __future__ import annotations

from collections.abc import Sequence

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from learnboard_tui.basics.text import one_line


def set_titles(frame: Widget, title: str | Content, subtitle: str = "") -> None:
    """Title a frame. They are set as Content, since a plain string would be read as markup."""
    frame.border_title = Content(one_line(title)) if isinstance(title, str) else title
    frame.border_subtitle = Content(one_line(subtitle))


def view_switch(views: Sequence[str], current: str, lead: str = "", changed: Sequence[str] = ()) -> Content:
    """The names of a pane's views, each of which can be clicked. Those that `changed` have a dot."""
    names = [
        Content(f"{view}•" if view in changed else view)
        .stylize("bold" if view == current else "not bold $frame-title")
        .stylize(Style(underline=view == current and len(views) > 1) + Style.from_meta({"view": view}))
        for view in views
    ]
    return Content(lead) + Content.styled(" · ", "not bold $frame").join(names)
