"""Finding an embedding model's two files, in a folder or on the Hugging Face hub."""

from __future__ import annotations

import hashlib
import io
import logging
import os
from typing import Any, NamedTuple

from learnboard_tui.basics.files import discard
from learnboard_tui.memory.errors import ModelError
from learnboard_tui.memory.model import Progress

_PROBE_TIMEOUT = 10
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_PROXY_VARIABLES = ("all_proxy", "https_proxy", "http_proxy")


class _Pin(NamedTuple):
    """A model as it was measured. Stored vectors name no revision, so the name must keep its meaning."""

    revision: str
    digests: tuple[str, str]
    """SHA-256 of the tokenizer and of the weights."""


_PINS = {
    "Xenova/all-MiniLM-L6-v2": _Pin(
        "751bff37182d3f1213fa05d7196b954e230abad9",
        (
            "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        ),
    )
}


def model_key(name: str) -> str:
    """What a vector records as its model: the hub name, or the folder and the size of its weights."""
    folder = _folder(name)
    weights = _weights_in(folder) if folder else None
    return f"{folder}:{os.path.getsize(weights)}" if weights else name


def is_folder(name: str) -> bool:
    return _folder(name) is not None


def on_disk(name: str) -> tuple[str, str] | None:
    """The tokenizer and the weights, if they need no download."""
    if folder := _folder(name):
        return _files_in(folder)
    _prepare_the_hub()
    from huggingface_hub import try_to_load_from_cache

    for revision in (_PINS[name].revision, "main") if name in _PINS else ("main",):
        try:
            tokenizer = try_to_load_from_cache(name, _TOKENIZER, revision=revision)
        except (OSError, ValueError):  # The cache cannot be read, or the name is not one of the hub's.
            return None
        if not isinstance(tokenizer, str):
            continue
        snapshot = os.path.dirname(tokenizer)
        files = _files_in(snapshot)
        # A mirror may have the same files under a commit of its own.
        if files and (os.path.basename(snapshot) == revision or _is_as_pinned(name, files)):
            return files
    return None


def download(name: str, progress: Progress | None, *, again: bool) -> tuple[str, str]:
    """Fetch the tokenizer and the weights; `again` replaces those in the cache."""
    # The hub's client lets the errors of its HTTP library through, so nothing narrower will do.
    try:
        _prepare_the_hub()
        from huggingface_hub import hf_hub_download

        revision = _served_revision(name)

        def fetch(file: str, listener: Progress | None) -> str:
            return hf_hub_download(
                name, file, revision=revision, force_download=again, tqdm_class=_reporter(listener)
            )

        tokenizer = fetch(_TOKENIZER, None)
    except Exception as error:
        raise _unfetched(name, error) from None
    failures = []
    for file in _WEIGHTS[:1] if name in _PINS else _WEIGHTS:
        try:
            files = tokenizer, fetch(file, progress)
        except Exception as error:
            failures.append(error)
            continue
        if _is_as_pinned(name, files):
            return files
        if not again:
            return download(name, progress, again=True)
        # Else the next call would take them from the cache.
        for path in files:
            discard(path)
        raise ModelError(f"The hub's copy of {name} differs from the pinned one; check HF_ENDPOINT.")
    raise _unfetched(name, failures[0], "its ONNX weights")


def _served_revision(name: str) -> str:
    """The pinned one, unless the hub is a mirror that keeps only `main`.

    It is one try each, as a download would retry for half a minute before it admits to being offline.
    """
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    def probe(revision: str) -> str:
        get_hf_file_metadata(hf_hub_url(name, _TOKENIZER, revision=revision), timeout=_PROBE_TIMEOUT)
        return revision

    try:
        return probe(_PINS[name].revision if name in _PINS else "main")
    except HfHubHTTPError as error:
        if name not in _PINS or error.response.status_code not in (400, 403, 404):
            raise
        return probe("main")


def _is_as_pinned(name: str, files: tuple[str, str]) -> bool:
    return name not in _PINS or tuple(map(_sha256, files)) == _PINS[name].digests


def _sha256(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unfetched(name: str, error: Exception, what: str = "it") -> ModelError:
    return ModelError(
        f"The model {name} is not on this machine, and fetching {what} failed ({type(error).__name__});"
        " check the network, any proxy and the setting `model`."
    )


def _folder(name: str) -> str | None:
    """A bare `owner/name` is always the hub's: else a cloned repository could put a model in its place."""
    if os.path.isabs(name) or name.startswith(("~", ".")):
        return os.path.realpath(os.path.expanduser(name))
    return None


def _weights_in(folder: str) -> str | None:
    return next(filter(os.path.isfile, (os.path.join(folder, file) for file in _WEIGHTS)), None)


def _files_in(folder: str) -> tuple[str, str] | None:
    tokenizer, weights = os.path.join(folder, _TOKENIZER), _weights_in(folder)
    return (tokenizer, weights) if weights and os.path.isfile(tokenizer) else None


def _prepare_the_hub() -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_SYMLINKS_WARNING"] = "1"
    for variable, value in list(os.environ.items()):
        # Desktops write `socks://`, for which the HTTP library refuses to start.
        if variable.lower() in _PROXY_VARIABLES and value.startswith("socks://"):
            os.environ[variable] = value.replace("socks", "socks5", 1)
    import huggingface_hub.utils

    # Its warnings would land in the middle of the board.
    huggingface_hub.utils.logging.set_verbosity(logging.CRITICAL)


def _reporter(progress: Progress | None) -> Any:
    from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

    class Reporter(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **{**options, "file": io.StringIO(), "disable": False})  # type: ignore[no-untyped-call]

        def display(self, *_: object, **__: object) -> None:
            if progress and self.total:
                progress(int(self.n), int(self.total))

    return Reporter
