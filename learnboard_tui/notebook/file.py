"""Finding and reading a project's notebook, by way of a cache of its entries. A hit imports no parser."""

from __future__ import annotations

import hashlib
import os

from learnboard_tui.basics import cache
from learnboard_tui.basics.files import is_read_only
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.notebook.citations import UnwrittenCitations
from learnboard_tui.notebook.location import keeper_of, main_candidates, main_path
from learnboard_tui.notebook.markdown.encoding import decode, read_bytes
from learnboard_tui.notebook.model import KINDS, Entry, Snapshot
from learnboard_tui.notebook.parsing.excerpt import excerpt_of
from learnboard_tui.project import Project

_CODE = cache.code_stamp("notebook", "keywords")
_SLOTS = 160
_MAX_CACHE_BYTES = 256 * 1024 * 1024


class NotebookFile:
    """A notebook's place and present content: all that an edit needs to know of it."""

    lesson_id = ""
    """Set if the whole file is one lesson, whatever it looks like."""
    folder = ""
    """The folder of documents that such a file is in."""

    def __init__(self, project: Project, *, path: str | None = None) -> None:
        """Without `path`, the project's main notebook."""
        self.project = project
        self.given_path = path

    @property
    def candidates(self) -> list[str]:
        """Every path at which the notebook could appear, the preferred one first."""
        return [self.given_path] if self.given_path else main_candidates(self.project)

    @property
    def path(self) -> str:
        """The first candidate that exists, in any letter case; else the one that an edit would create."""
        return self.given_path or main_path(self.project)

    @property
    def keeper(self) -> Project:
        """The project, or its main checkout if a worktree borrows the file from there."""
        return keeper_of(self.project, self.path)

    def read(self) -> Snapshot:
        """Its entries now. This never raises: what is wrong with the file is in `Snapshot.problem`."""
        return self._read(skim=False)

    def skim(self) -> Snapshot:
        """`read`, in bounded time, for a hook: of a very long file, only the entries at its two ends."""
        return self._read(skim=True)

    def _read(self, *, skim: bool) -> Snapshot:
        path = self.path  # Finding it may list several folders.
        keeper = keeper_of(self.project, path)
        citations = UnwrittenCitations(keeper, self.folder or path)
        return citations.counted_in(_snapshot_of(keeper, path, skim=skim))

    @property
    def citations(self) -> UnwrittenCitations:
        """The unwritten ones. Those of a lesson's document are kept with its folder's."""
        return UnwrittenCitations(self.keeper, self.folder or self.path)


def _snapshot_of(project: Project, path: str, *, skim: bool) -> Snapshot:
    try:
        require_trusted(project, path)
        data = read_bytes(path)
    except (FileNotFoundError, NotADirectoryError):
        return Snapshot(path)
    except OSError as error:
        return Snapshot(path, True, problem=f"Cannot read {explain(error)}; check its permissions.")
    except LearnboardError as error:
        return Snapshot(path, True, problem=str(error))
    digest = digest_of(data)
    decoded = decode(data, os.path.basename(path))
    excerpt = excerpt_of(decoded.text) if skim else None
    purpose = "excerpt" if excerpt else "entries"
    snapshot = _recall(project, path, digest, purpose)
    if snapshot is None:
        from learnboard_tui.notebook.parsing.document import ParsedNotebook
        from learnboard_tui.notebook.upgrade import added_lines

        text, was_added = excerpt.text if excerpt else decoded.text, added_lines(project, path, decoded.text)
        snapshot = ParsedNotebook(text, project.settings, path, was_added=was_added).snapshot
        keep_entries(project, snapshot, digest, purpose=purpose)
    if excerpt:
        snapshot = excerpt.placed(snapshot, os.path.basename(path))
    problem = decoded.problem or snapshot.problem or why_read_only(path)
    return snapshot._replace(text=decoded.text, problem=problem, digest=digest)


def require_trusted(project: Project, path: str) -> None:
    """Refuse a notebook that a cloned repository made a link, as to a key or a shell's start-up file."""
    target = os.path.realpath(path)
    if target == path:
        return
    settings = project.settings
    named = os.path.normpath(os.path.join(project.root, os.path.expanduser(settings.file)))
    if path == named and settings.sources.get("file") in ("flag", "environment", "user"):
        return
    if not target.lower().endswith((".md", ".markdown")):
        name = os.path.basename(path)
        raise LearnboardError(f"{name} links to a file that is not Markdown; name it with --file to use it.")
    from learnboard_tui.basics.trust.links import require_own_links

    require_own_links(project.root, path)


def why_read_only(path: str) -> str:
    target, name = os.path.realpath(path), os.path.basename(path)
    if is_read_only(target):
        return f"{name} is read-only; make it writable to edit it."
    if is_read_only(os.path.dirname(target)):
        return f"The folder of {name} is read-only; make it writable to edit the file."
    return ""


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def keep_entries(project: Project, snapshot: Snapshot, digest: str, *, purpose: str = "entries") -> None:
    """Cache the entries of this content. Each notebook has one slot, and the least recently written go."""
    groups = [list(map(tuple, snapshot.entries(kind))) for kind in KINDS]
    record = groups, snapshot.stats, snapshot.problem, snapshot.warnings
    slot = slot_for(project, snapshot.path, purpose)
    cache.save(slot, _inputs(project, snapshot.path, digest), record)
    try:
        with os.scandir(os.path.dirname(slot)) as listing:
            files = sorted(
                ((each.stat().st_mtime, each.stat().st_size, each.path) for each in listing), reverse=True
            )
        total = 0
        for rank, (_, size, file) in enumerate(files):
            total += size
            if rank >= _SLOTS or (rank and total > _MAX_CACHE_BYTES):
                os.unlink(file)
    except OSError:
        return


def slot_for(project: Project, path: str, purpose: str) -> str:
    return os.path.join(project.cache_dir, "notebook", f"{digest_of(os.fsencode(path))}.{purpose}")


def _recall(project: Project, path: str, digest: str, purpose: str) -> Snapshot | None:
    record = cache.load(slot_for(project, path, purpose), _inputs(project, path, digest))
    if record is None:
        return None
    groups, stats, problem, warnings = record
    snapshot = Snapshot(path, True, stats=stats, problem=problem, warnings=warnings)
    return snapshot.with_entries(map(Entry._make, rows) for rows in groups)


def _inputs(project: Project, path: str, digest: str) -> object:
    """All that the entries depend on: the content, the settings, and the code."""
    settings = project.settings
    return digest, path, _CODE, settings.accept_at, settings.sections, settings.columns
