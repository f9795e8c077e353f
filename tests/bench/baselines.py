"""The Textual apps that the board is measured against. With a file, the app follows it."""

import sys

from textual.app import App
from textual.widgets import Static


class Bare(App):
    def compose(self):
        yield Static("first row")


class Following(App):
    def compose(self):
        yield Static("first row", markup=False)

    def on_mount(self):
        self.run_worker(self.follow())

    async def follow(self):
        from pathlib import Path

        import watchfiles

        path = Path(sys.argv[1])
        async for _ in watchfiles.awatch(path.parent):
            self.query_one(Static).update(path.read_text().splitlines()[-1])


if __name__ == "__main__":
    (Following if sys.argv[1:] else Bare)().run()
