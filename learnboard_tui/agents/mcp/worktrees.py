"""Following the client from one worktree to another.

Claude Code keeps its servers running when it enters a worktree, and sends no notice. But its first root
is always where it works, so each call asks for the roots, in a repository that has worktrees.
"""

from __future__ import annotations

import os
import threading
from typing import Any
from urllib.parse import urlsplit

import mcp.types as types
from mcp.server.context import ServerRequestContext

from learnboard_tui.agents.mcp.greeting import HANDSHAKE_VERSIONS
from learnboard_tui.agents.mcp.tools import Tools
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project

_ROOTS = "roots"
_ROOTS_SECONDS = 2.0


class Worktrees:
    """The tools of each worktree that the client has worked in."""

    def __init__(self, project: Project) -> None:
        self._start = project
        self._lock = threading.Lock()
        self._tools = {} if project.opted_out else {project.root: Tools(project)}
        self._answers_roots = True

    def close(self) -> None:
        for tools in self._tools.values():
            tools.close()

    def question(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.InputRequiredResult | None:
        """Where a server may send no request, it asks by having the call repeated with the answer."""
        is_repeated = params.request_state == _ROOTS or params.input_responses is not None
        if context.protocol_version in HANDSHAKE_VERSIONS or is_repeated or not self._asks(context):
            return None
        return types.InputRequiredResult(
            input_requests={_ROOTS: types.ListRootsRequest()}, request_state=_ROOTS
        )

    async def folder(self, context: ServerRequestContext[Any], params: types.CallToolRequestParams) -> str:
        """Where the client works; empty if it does not say."""
        answer = (params.input_responses or {}).get(_ROOTS)
        if context.protocol_version in HANDSHAKE_VERSIONS and self._asks(context):
            try:
                request = types.ListRootsRequest()
                answer = await context.session.send_request(request, types.ListRootsResult, _ROOTS_SECONDS)
            except Exception:  # However the client fails to answer, the call is served where it was.
                self._answers_roots = False
        if not isinstance(answer, types.ListRootsResult) or not answer.roots:
            return ""
        from urllib.request import url2pathname

        return url2pathname(urlsplit(str(answer.roots[0].uri)).path)

    def tools(self, folder: str) -> Tools:
        """Raises if the project has opted out, also since the server started."""
        found = Project.find(folder) if os.path.isdir(folder) else self._start
        project = found if self._start.is_other_worktree(found) else self._start
        project.reload_settings()
        if project.opted_out:
            raise LearnboardError("learnboard is off in this project; go on without it.")
        with self._lock:
            if project.root not in self._tools:
                self._tools[project.root] = Tools(project)
            return self._tools[project.root]

    def _asks(self, context: ServerRequestContext[Any]) -> bool:
        declared = context.session.client_capabilities
        has_roots = declared is not None and declared.roots is not None
        return has_roots and self._answers_roots and self._start.has_worktrees
