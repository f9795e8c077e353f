"""Which project the board shows, and going from one to another."""

from __future__ import annotations

import asyncio
import gc
import itertools
import os
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from learnboard_tui.basics.folders import user_dir
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project
from learnboard_tui.ui.state.project_state import ProjectState
from learnboard_tui.ui.state.undo_stack import UndoSteps
from learnboard_tui.ui.state.workspace import Workspace
from learnboard_tui.ui.system.leftovers import release_drawings

if TYPE_CHECKING:
    from learnboard_tui.ui.frame.window import Window
    from learnboard_tui.ui.state.attention import Denial
    from learnboard_tui.ui.state.lookout import Lookout
    from learnboard_tui.ui.state.overview import OverviewHost
    from learnboard_tui.ui.state.pane_host import PaneHost

POLL_SECONDS = 2.0
_POLLS_PER_LISTING = 10


class Switcher:
    """The open workspace and the overview. One of them is in front."""

    front: PaneHost

    def __init__(self, window: Window, project: Project, *, use_model: bool, counts_review: bool) -> None:
        self._window = window
        self._use_model = use_model
        self._counts_review = counts_review
        self._since = time.time()
        self._steps: defaultdict[str, UndoSteps] = defaultdict(UndoSteps)
        self._rows: dict[str, tuple[str, str]] = {}
        """The tab and the row at which each project was left."""
        self._stopping: set[asyncio.Task[None]] = set()
        self._elsewhere: list[tuple[Denial, str]] = []
        self.home = project
        """Where the board was started: maybe a worktree, a named file, or no project at all."""
        self.workspace: Workspace | None = None
        self.overview: OverviewHost | None = None

    @cached_property
    def lookout(self) -> Lookout:
        from learnboard_tui.ui.state.lookout import Lookout

        return Lookout(self._since)

    @property
    def in_view(self) -> Workspace | None:
        return self.workspace if self.front is self.workspace else None

    @property
    def root(self) -> str:
        """Of the open project, as the registry knows it."""
        return self.workspace.memories.project.main_root if self.workspace else ""

    @property
    def denials(self) -> list[tuple[Denial, str]]:
        """All that wait to be seen, each with its project's root. The next to be shown comes last."""
        own = self.workspace.attention.denials if self.workspace else []
        others = [each for each in self._elsewhere if each[1] != self.root]
        return [*others, *((denial, self.root) for denial in own)]

    def begin(self, *, on_overview: bool) -> None:
        self.front = self._new_overview() if on_overview else self._new_workspace(self.home, "")

    def start(self, when_ready: Callable[[], object] | None) -> None:
        """After the first frame."""
        if self.home.data_dir == user_dir("data"):
            self._window.spawn(self._keep_lookout)
        if self.workspace:
            self.workspace.start(when_ready, counts_review=self._counts_review)
        if self.overview:
            self.overview.start()

    async def stop(self) -> None:
        for host in filter(None, (self.workspace, self.overview)):
            await self._retire(host)
        await asyncio.gather(*self._stopping)

    async def show_overview(self) -> None:
        self.require_real()
        overview = self._new_overview()
        await self._bring(overview)
        await overview.pane.reveal(self.root)
        self._window.call_after_refresh(overview.start)

    async def switch_to(self, root: str, tab: str = "") -> Workspace:
        """Open that project, at `tab` or where it was left."""
        old, overview = self.workspace, self.overview
        if old and root in (self.root, old.memories.project.root):
            self.front = workspace = old
            await workspace.show_pane(tab or workspace.pane_name)
        else:
            if not os.path.isdir(root):
                raise LearnboardError(f"The project at {root} has moved or gone.")
            if old:
                self._rows[self.root] = old.pane_name, old.selected_key
            workspace = self._new_workspace(self._project_at(root), tab)
            await self._bring(workspace)
            await self._settle_in(workspace, old)
        if overview:
            self.overview = None
            await self._retire(overview)
        return workspace

    async def step(self, step: int) -> None:
        """To the next project by name, on the same tab."""
        from learnboard_tui.basics import registry

        self.require_real()
        known = await asyncio.to_thread(registry.known_projects)
        places = {(each.name.casefold(), each.root) for each in known if each.state == registry.HERE}
        if self.root:
            places.add((registry.name_of(self.root).casefold(), self.root))
        roots = [root for _, root in sorted(places)]
        if roots in ([], [self.root]):
            key = self._window.keymap.shown("projects")
            self._window.flash(f"No other project is known yet. {key} looks for more.")
            return
        place = (roots.index(self.root) + step) % len(roots) if self.root else 0
        workspace = await self.switch_to(roots[place], self.workspace.last_tab if self.workspace else "")
        workspace.flash(f"{registry.name_of(self.root)}, project {place + 1} of {len(roots)}")

    async def show_denial(self) -> None:
        """The next that waits, in whichever project; else the latest in this one."""
        if waiting := self.denials:
            denial, root = waiting[-1]
            self._elsewhere = [each for each in self._elsewhere if each[1] != root]
            await (await self.switch_to(root)).show_denial((denial.kind, denial.id))
        elif self.in_view:
            await self.in_view.show_denial(None)
        else:
            self._window.flash("No denial waits to be seen.")

    async def see_denials(self) -> None:
        if self.workspace:
            self.workspace.see_denials()
        if self._elsewhere:
            self._elsewhere = []
            await asyncio.to_thread(self.lookout.see_all)

    def require_real(self) -> None:
        if self.home.data_dir != user_dir("data"):
            raise LearnboardError("The demo has only its sample project.")

    def _project_at(self, root: str) -> Project:
        if root in (self.home.root, self.home.main_root):
            return self.home
        project = Project(root)
        # A bare repository has its files in a worktree.
        checkouts = project.worktrees()
        return project if project.root in checkouts or not checkouts else Project(checkouts[0])

    def _new_workspace(self, project: Project, tab: str) -> Workspace:
        memories = ProjectState(project, use_model=self._use_model)
        self.workspace = Workspace(self._window, memories, self._steps[project.root], tab, self._since)
        return self.workspace

    def _new_overview(self) -> OverviewHost:
        from learnboard_tui.ui.state.overview import OverviewHost
        from learnboard_tui.ui.state.overview_state import OverviewState

        project = self.workspace.memories.project if self.workspace else self.home
        state = OverviewState(project, lambda: self.lookout, self.root)
        self.overview = OverviewHost(self._window, state, counts_review=self._counts_review)
        return self.overview

    async def _bring(self, host: PaneHost) -> None:
        """Its rows are read behind the old screen, so that no empty frame is drawn."""
        host.build()
        await self._window.mount_pane(host.pane)
        await host.load()
        self.front = host
        self._window.reveal_front()

    async def _settle_in(self, workspace: Workspace, old: Workspace | None) -> None:
        tab, row = self._rows.pop(self.root, ("", ""))
        if row and tab == workspace.pane_name:
            await workspace.pane.reveal(row)
        if (theme := workspace.memories.project.settings.theme) != self._window.current_theme.name:
            self._window.use_theme(theme)
        if old:
            await self._retire(old)
        self._window.call_after_refresh(partial(workspace.start, None, counts_review=self._counts_review))

    async def _retire(self, host: PaneHost) -> None:
        """Its threads take a moment to end, which the next key need not wait for."""
        await host.close()
        release_drawings()
        # What the launch made was put beyond the collector's reach, and the host may be part of it.
        gc.unfreeze()
        task = asyncio.create_task(host.stop())
        self._stopping.add(task)
        task.add_done_callback(self._stopping.discard)

    async def _keep_lookout(self) -> None:
        for turn in itertools.count():
            await asyncio.sleep(POLL_SECONDS)
            lookout = self.lookout
            if turn % _POLLS_PER_LISTING == 0:
                await asyncio.to_thread(lookout.list_again)
            await asyncio.to_thread(lookout.poll, self.root)
            if lookout.denials != self._elsewhere:
                self._elsewhere = lookout.denials
                self._window.refresh_bars()
            if self._elsewhere:
                self._window.alert(*self._elsewhere[-1])
