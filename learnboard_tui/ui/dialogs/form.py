"""Adding and editing. What was typed stays in the form until it is saved, or knowingly discarded."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static, TextArea

from learnboard_tui.basics.text import one_line, printable
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.notebook.model import Field
from learnboard_tui.ui.dialogs.base import Dialog
from learnboard_tui.ui.text.prose import Paragraph, plain, verbatim
from learnboard_tui.ui.widgets.reader import ProseReader
from learnboard_tui.ui.widgets.text_box import LineBox, TextBox

Values = dict[str, str]


class RetryError(LearnboardError):
    """A warning that stops a save so that the user reads it; saving again goes ahead."""

    def __init__(self, message: str, details: Sequence[Paragraph]) -> None:
        super().__init__(message)
        self.details = details


class _Shown:
    """Control characters are edited as their pictures, and turned back on saving."""

    def __init__(self, original: str) -> None:
        self._original = original
        controls = {char for char in original if (char < " " and char not in "\n\t") or char == "\x7f"}
        self._hidden = {ord(printable(char)): char for char in controls if printable(char) not in original}
        self.text = editable(original)

    def restored(self, typed: str) -> str:
        return self._original if typed == self.text else typed.translate(self._hidden)


def editable(text: str) -> str:
    return "\t".join(map(printable, text.split("\t")))


class WrappingBox(TextArea, TextBox):
    """A text box that wraps its text over several lines."""

    def __init__(self, text: str) -> None:
        super().__init__(text, compact=True, highlight_cursor_line=False)
        self.cursor_blink = False

    @property
    def value(self) -> str:
        return self.text

    def put(self, text: str) -> None:
        self.replace(editable(text), *self.selection, maintain_selection_offset=False)


class Form(Dialog):
    """A dialog of fields to fill in.

    `save` gets every field's value; its error is shown in the form, which stays open.
    """

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        save: Callable[[Values], Awaitable[object]],
        *,
        intro: Sequence[Paragraph] = (),
        unsaved: bool = False,
        examples: Mapping[str, str] | None = None,
        start: int = 0,
    ) -> None:
        """`examples` show in the empty fields of those keys. The cursor starts in field number `start`."""
        super().__init__(title)
        self._fields = fields
        self._save = save
        self._unsaved = unsaved
        self._start = start
        self._discarding = False
        self._shown = [_Shown(field.value) for field in fields]
        self._boxes = [
            WrappingBox(shown.text)
            if index == 0 or field.multiline or cell_len(shown.text) > 36 or "\n" in shown.text
            else LineBox(
                shown.text, (examples or {}).get(field.key) or one_line(" · ".join(field.choices), 80)
            )
            for index, (field, shown) in enumerate(zip(fields, self._shown, strict=True))
        ]
        self._message = ProseReader(intro, id="message")
        self._message.can_focus, self._message.display = False, bool(intro)
        self.set_class(bool(intro), "-with-message")

    @property
    def values(self) -> Values:
        parts = zip(self._fields, self._shown, self._boxes, strict=True)
        return {field.key: shown.restored(box.value) for field, shown, box in parts}

    def body(self) -> list[Widget]:
        labels = [Static(plain(field.label), classes="label") for field in self._fields]
        for label in labels:
            label.styles.width = min(18, max(cell_len(field.label) for field in self._fields) + 2)
        rows = [Horizontal(*pair, classes="field") for pair in zip(labels, self._boxes, strict=True)]
        return [self._message, VerticalScroll(*rows, id="fields", can_focus=False)]

    def opened(self) -> None:
        for box in self._boxes:
            if isinstance(box, WrappingBox):
                box.move_cursor(box.document.end)
        self.set_focus(self._boxes[self._start])

    def hints(self) -> list[tuple[str, str]]:
        if self._discarding:
            return [("y", "discard what you typed"), ("escape", "keep editing")]
        field = self._fields[self._position]
        save = ("ctrl+s" if self._enter_breaks_line else "enter", "save")
        extra = [("down", "choices")] if field.choices else []
        step = [("tab", "next field")] if len(self._fields) > 1 else []
        return [save, *step, *extra, ("escape", "cancel")]

    async def press(self, key: str, event: events.Key) -> None:
        box = self._boxes[self._position]
        if self._discarding:
            self._discarding = False
            if key == "y":
                self.close()
        elif key == "escape" or (key == "ctrl+c" and not box.selected_text):
            self._cancel()
        elif key == "ctrl+s" or (key == "enter" and not self._enter_breaks_line):
            await self._submit()
        elif key in ("enter", "ctrl+j"):
            box.put("\n")
        elif key in ("tab", "shift+tab"):
            self._step(1 if key == "tab" else -1)
        elif key in ("up", "down") and isinstance(box, LineBox):
            self._cycle(box, 1 if key == "down" else -1)
        elif key in ("pageup", "pagedown") and self._message.max_scroll_y:
            self._message.move("page_up" if key == "pageup" else "page_down")
        else:
            await self.type(event)

    async def receive(self, event: events.Key | events.Paste) -> None:
        before = self.values
        await super().receive(event)
        if not self.closed and self.values != before:
            self.edited()

    def edited(self) -> None:
        """Called when a field's value has changed."""

    def unsaved_text(self) -> str:
        if self.closed:
            return ""
        values = self.values
        typed = [field for field in self._fields if self._unsaved or values[field.key] != field.value]
        return "\n".join(f"{field.label}: {values[field.key]}" for field in typed if values[field.key])

    def complain(self, error: Exception) -> None:
        details = error.details if isinstance(error, RetryError) else ()
        self.add_class("-with-message")
        self._message.announce([*verbatim(explain(error), "bad", Text("! ", "bad")), *details])

    def on_descendant_focus(self) -> None:
        self.hint_line.refresh()

    @property
    def _position(self) -> int:
        return next((index for index, box in enumerate(self._boxes) if box is self.focused), 0)

    @property
    def _enter_breaks_line(self) -> bool:
        field = self._fields[self._position]
        return field.multiline and (self._position > 0 or "\n" in field.value)

    def _step(self, step: int) -> None:
        self.set_focus(self._boxes[(self._position + step) % len(self._boxes)])

    def _cycle(self, box: LineBox, step: int) -> None:
        choices = [one_line(choice) for choice in self._fields[self._position].choices]
        if not choices:
            self._step(step)
            return
        folded = [choice.casefold() for choice in choices]
        typed = box.value.casefold()
        box.value = choices[(folded.index(typed) + step) % len(choices) if typed in folded else min(step, 0)]
        box.cursor_position = len(box.value)

    def _cancel(self) -> None:
        if self._unsaved or any(self.values[field.key] != field.value for field in self._fields):
            self._discarding = True
        else:
            self.close()

    async def _submit(self) -> None:
        try:
            await self._save(self.values)
        except (LearnboardError, OSError) as error:
            self.complain(error)
        else:
            self.close()
