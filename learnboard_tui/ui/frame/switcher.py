"""Which project the board shows, and going from one to another."""

from __future__ import annotations

import asyncio
import gc
import itertools
import os
from collections import defaultdict, deque
from typing import TYPE_CHECKING

from learnboard_tui.basics.files import stamp
from learnboard_tui.basics.folders import ASKS_FOLDER
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project
from learnboard_tui.ui.panes.registry import PLACES
from learnboard_tui.ui.state.project_state import ProjectState
from learnboard_tui.ui.state.undo_stack import UNDO_DEPTH, UndoSteps
from learnboard_tui.ui.window import Window, release_drawings
from learnboard_tui.ui.workspace import Workspace

if TYPE_CHECKING:
    from learnboard_tui.sessions.state import Ask
    from learnboard_tui.ui.state.attention import Denial

POLL_SECONDS = 2.0
_POLLS_PER_LISTING = 10
_ASK_POLL_SECONDS = 0.5


class Switcher:
    """Keeps one workspace open, and looks out for denials and questions in the other projects."""

    def __init__(self, app: Window, *, use_model: bool, outside: bool) -> None:
        self.app = app
        self._use_model = use_model
        self._steps: defaultdict[str, UndoSteps] = defaultdict(lambda: deque(maxlen=UNDO_DEPTH))
        self._places: dict[str, tuple[str, str]] = {}
        """The tab and the row at which each project was left."""
        self._stopping: set[asyncio.Task[None]] = set()
        self._elsewhere: list[tuple[Denial, str]] = []
        self.workspace = self._new_workspace(app.home, None if outside else "")

    @property
    def root(self) -> str:
        return self.workspace.root

    @property
    def denials(self) -> list[tuple[Denial, str]]:
        """The denials not yet seen, each with its project's root. The next to be shown comes last."""
        others = [(denial, root) for denial, root in self._elsewhere if root != self.root]
        return [*others, *((denial, self.root) for denial in self.workspace.attention.denials)]

    def start(self) -> None:
        """Begin the background work, after the first frame."""
        if not self.app.home.is_sandbox:
            self.app.spawn(self._keep_lookout)
        self.app.spawn(self._listen_for_asks)
        self.workspace.start()

    async def stop(self) -> None:
        await self._retire(self.workspace)
        await asyncio.gather(*self._stopping)

    async def switch_to(self, root: str, tab: str = "") -> Workspace:
        """Open that project, at `tab` or where it was left."""
        old = self.workspace
        if old.root and root in (old.root, old.memories.project.root):
            if tab:
                await old.show_pane(tab)
            elif old.pane_name not in PLACES:
                await old.leave_pane()
            return old
        if not os.path.isdir(root):
            raise LearnboardError(f"The project at {root} has moved or gone.")
        self._places[old.root] = old.position
        # Its rows are read behind the old screen, so that no empty frame is drawn.
        new = self._new_workspace(self._project_at(root), tab)
        new.build()
        await new.mount(new.pane)
        await new.reloader.load()
        self.workspace = new
        new.bring_to_front()
        left_tab, row = self._places.pop(new.root, ("", ""))
        if row and left_tab == new.pane_name:
            await new.pane.reveal(row)
        if (theme := new.memories.project.settings.theme) != self.app.current_theme.name:
            self.app.use_theme(theme)
        await self._retire(old)
        self.app.call_after_refresh(new.start)
        return new

    async def step(self, step: int) -> None:
        """Switch to the next project by name, on the same tab."""
        from learnboard_tui.basics import registry

        self.require_real()
        known = await asyncio.to_thread(registry.known_projects)
        places = {(each.name.casefold(), each.root) for each in known if each.state == registry.HERE}
        if self.root:
            places.add((registry.name_of(self.root).casefold(), self.root))
        roots = [root for _, root in sorted(places)]
        if roots in ([], [self.root]):
            key = self.workspace.keymap.shown("projects")
            self.workspace.flash(f"No other project is known yet. {key} looks for more.")
            return
        place = (roots.index(self.root) + step) % len(roots) if self.root else 0
        workspace = await self.switch_to(roots[place], self.workspace.last_tab if self.root else "")
        workspace.flash(f"{registry.name_of(self.root)}, project {place + 1} of {len(roots)}")

    async def show_denial(self) -> None:
        """Show the next unseen denial, in whichever project, or else the latest in this one."""
        if waiting := self.denials:
            denial, root = waiting[-1]
            self._elsewhere = [(each, where) for each, where in self._elsewhere if where != root]
            await (await self.switch_to(root)).show_denial((denial.kind, denial.id))
        elif not self.root:
            self.workspace.flash("No denial waits to be seen.")
        else:
            await self.workspace.show_denial(None)

    async def see_denials(self) -> None:
        self.workspace.see_denials()
        if self._elsewhere:
            self._elsewhere = []
            await asyncio.to_thread(self.app.lookout.see_all)

    def require_real(self) -> None:
        if self.app.home.is_sandbox:
            raise LearnboardError("The demo has only its sample project.")

    def _project_at(self, root: str) -> Project:
        if root in (self.app.home.root, self.app.home.main_root):
            return self.app.home
        project = Project(root)
        # A bare repository has its files in a worktree.
        checkouts = project.worktrees()
        return project if project.root in checkouts or not checkouts else Project(checkouts[0])

    def _new_workspace(self, project: Project, tab: str | None) -> Workspace:
        memories = ProjectState(project, use_model=self._use_model)
        return Workspace(self.app, memories, self._steps[project.root], self.switch_to, tab)

    async def _retire(self, workspace: Workspace) -> None:
        """Close it. Its threads take a moment to end, which the next key need not wait for."""
        await workspace.close()
        release_drawings()
        # What the launch made was put beyond the collector's reach, and the workspace may be part of it.
        gc.unfreeze()
        task = asyncio.create_task(workspace.reloader.stop())
        self._stopping.add(task)
        task.add_done_callback(self._stopping.discard)

    async def _keep_lookout(self) -> None:
        for turn in itertools.count():
            await asyncio.sleep(POLL_SECONDS)
            lookout = self.app.lookout
            if turn % _POLLS_PER_LISTING == 0:
                await asyncio.to_thread(lookout.list_again)
            await asyncio.to_thread(lookout.poll, self.root)
            if lookout.denials != self._elsewhere:
                self._elsewhere = lookout.denials
                self.app.refresh_bars()
            if self._elsewhere:
                denial, root = self._elsewhere[-1]
                self.workspace.alert(denial.time, denial.title, denial.subject, root)

    async def _listen_for_asks(self) -> None:
        """Keep the list of agents that ask up to date. While none does, it costs one `stat` a turn."""
        folder, seen = os.path.join(self.app.home.data_dir, ASKS_FOLDER), None
        while True:
            before, seen = seen, stamp(folder)
            if seen != before or self.app.asks:
                asks = await asyncio.to_thread(_asking, self.app.home)
                if asks != self.app.asks:
                    self.app.asks = asks
                    for ask in asks:
                        self.workspace.alert(ask.time, f"{ask.client} asks", ask.question, ask.root)
                    self.workspace.asks_changed()
            await asyncio.sleep(_ASK_POLL_SECONDS)


def _asking(home: Project) -> list[Ask]:
    from learnboard_tui.sessions.state import asking

    return asking(home)
