"""One name for a hosted repository, however its remote is spelled. No host is asked.

Facts were once stored under each spelling as it stood, so the other spellings are worked out too.
"""

from __future__ import annotations

from learnboard_tui.basics.git_config import CONFIG_UNREADABLE, read_config
from learnboard_tui.memory.errors import StoreError
from learnboard_tui.memory.ssh_aliases import SshAliases

_AZURE = "dev.azure.com"
_FORGES = ("github.com", "gitlab.com", "bitbucket.org", _AZURE)
_SECOND_DOORS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
    "www.github.com": "github.com",
}
_AZURE_SSH = ("ssh.dev.azure.com", "vs-ssh.visualstudio.com")
_BITBUCKET_PATHS = ("scm", "bitbucket/scm", "stash/scm")
_MAX_NAME = 200
_MAX_SPELLINGS = 30


class Remote:
    """A repository's `origin`, or else its first remote."""

    def __init__(self, git_dir: str) -> None:
        settings = read_config(git_dir)
        if settings is None:
            raise StoreError(f"The name of this project's facts is unknown. {CONFIG_UNREADABLE}")
        urls: dict[str, list[str]] = {}
        self._rewrites: list[tuple[str, str]] = []
        for key, value in settings:
            if key.startswith("remote.") and key.endswith(".url"):
                urls.setdefault(key, []).append(value)
            elif key.startswith("url.") and key.endswith(".insteadof"):
                self._rewrites.append((value, key[len("url.") : -len(".insteadof")]))
        self._written = urls.get("remote.origin.url") or next(iter(urls.values()), [""])
        self.url = self._rewritten(self._written[0])
        """The one that git fetches from."""
        self._aliases = SshAliases()

    def names(self) -> list[str]:
        """Its name, such as `host/owner/repository`, then as it is written. Empty if it is on no host."""
        name, written = self._name(self.url), self._name(self._written[0])
        # A mirror stands in for the repository on this machine alone.
        is_mirror = written.partition("/")[0] in _FORGES or _is_private(name.partition("/")[0])
        if written and (not name or (is_mirror and not _is_private(written.partition("/")[0]))):
            name = written
        return _unique([name, written, _as_written(self._written[-1])])

    def spellings(self) -> list[str]:
        """The names that other clones of it may have used."""
        names = self.names()[:1]
        if not names:
            return []
        names += [self._name(self.url), *_azure_spellings(names[0]), *self._bitbucket_spellings(names[0])]
        for name in _unique(names):
            host, _, path = name.partition("/")
            doors = [*self._aliases.named(), *_SECOND_DOORS]
            names += [f"{door}/{path}" for door in doors if self._host(door) == host]
        for name in _unique(names):
            for short, long in self._rewrites:
                start = _as_written(f"{long}x").removesuffix("x")
                if start and name.startswith(start):
                    names.append(_as_written(short + name[len(start) :]))
        return _unique(names)[:_MAX_SPELLINGS]

    def _rewritten(self, url: str) -> str:
        """The URL as git's `insteadOf` rewrites it, by the longest start that fits."""
        fitting = [(short, long) for short, long in self._rewrites if url and url.startswith(short)]
        short, long = max(fitting, key=lambda each: len(each[0]), default=("", ""))
        return long + url[len(short) :]

    def _name(self, url: str) -> str:
        host, _, path = _as_written(url).partition("/")
        if not host:
            return ""
        is_ssh = "://" not in url or "ssh" in url.partition("://")[0]
        host = self._host(host) if is_ssh else _SECOND_DOORS.get(host, host)
        parts = path.split("/")
        if azure := _azure_parts(host, parts):
            return "{}/{}/{}/_git/{}".format(_AZURE, *map(_quoted, azure))[:_MAX_NAME]
        if _is_bitbucket_path(host, parts):
            parts = parts[-2:]
        return "/".join([host, *parts])

    def _host(self, alias: str) -> str:
        """The host behind an ssh alias. A real host keeps its name, even if reached by IP or a gateway."""
        host = self._aliases.host_of(alias)
        host = _SECOND_DOORS.get(host, host)
        if "." in alias and host not in alias and host not in (*_FORGES, *_AZURE_SSH):
            is_beside = alias.split(".")[-2:] == host.split(".")[-2:]
            return alias if is_beside or _is_private(host) or alias in _FORGES else host
        return host

    def _bitbucket_spellings(self, name: str) -> list[str]:
        host, _, path = name.partition("/")
        is_named = host not in _FORGES and ("bitbucket" in host or "stash" in host)
        is_bitbucket = is_named or ":7999/" in self.url or "/scm/" in self.url
        return [f"{host}/{before}/{path}" for before in _BITBUCKET_PATHS if is_bitbucket]


def _as_written(url: str) -> str:
    """`host/path`, without login or port; empty for a folder."""
    scheme, found, rest = url.partition("://")
    if found:
        host, _, path = rest.partition("/")
        host = host.rpartition("@")[2].partition(":")[0]
    else:
        host, _, path = url.partition(":")
        host = host.rpartition("@")[2]
    if scheme == "file" or len(host) < 2 or "/" in host or not path:
        return ""
    return f"{host}/{path.strip('/').removesuffix('.git')}".lower()[:_MAX_NAME]


def _is_private(host: str) -> bool:
    """Whether a host is an address, or a name that means something on one machine or network only."""
    return "." not in host or host.replace(".", "").isdecimal()


def _is_bitbucket_path(host: str, parts: list[str]) -> bool:
    """Whether it is Bitbucket Server's https path: `scm/project/repository`, perhaps in a folder."""
    return len(parts) in (3, 4) and parts[-3] == "scm" and host not in _FORGES and "gitlab" not in host


def _azure_parts(host: str, parts: list[str]) -> list[str]:
    """Organisation, project and repository; empty for an address that is not Azure DevOps's."""
    if host in _AZURE_SSH:
        return parts[1:] if len(parts) == 4 and parts[0] == "v3" else []
    if host.endswith(".visualstudio.com"):
        inner = parts[1:] if parts[0] == "defaultcollection" else parts
        parts = [host.partition(".")[0], *inner]
    elif host != _AZURE:
        return []
    parts = [part for part in parts if part not in ("_optimized", "_full")]
    if len(parts) not in (3, 4) or parts[-2] != "_git":
        return []
    # An address may leave out a project that is named like its repository.
    return [parts[0], parts[1] if len(parts) == 4 else parts[-1], parts[-1]]


def _azure_spellings(name: str) -> list[str]:
    host, *parts = name.split("/")
    if host != _AZURE or not (azure := _azure_parts(host, parts)):
        return []
    owner, project, repository = azure
    homes = (f"{_AZURE}/{owner}", f"{owner}.visualstudio.com", f"{owner}.visualstudio.com/defaultcollection")
    folders = (f"{project}/_git", "_git") if project == repository else (f"{project}/_git",)
    over_ssh = [f"{host}/v3/{owner}/{project}/{repository}" for host in _AZURE_SSH]
    return [*over_ssh, *(f"{home}/{folder}/{repository}" for home in homes for folder in folders)]


def _quoted(part: str) -> str:
    """As Azure DevOps spells a name with spaces or Hangul in the addresses that it offers."""
    return "".join(chr(byte) if 32 < byte < 127 else f"%{byte:02x}" for byte in part.encode(errors="replace"))


def _unique(names: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, names)))
