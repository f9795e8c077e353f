"""Finding an embedding model's two files, in a folder or on the Hugging Face hub."""

from __future__ import annotations

import hashlib
import io
import logging
import os
from contextlib import suppress
from typing import Any

from learnboard_tui.basics.files import discard
from learnboard_tui.memory.errors import ModelError
from learnboard_tui.memory.model import Progress

Files = tuple[str, str]
"""The paths of the tokenizer and the weights."""

_ANSWER_SECONDS = 10
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_PROXY_VARIABLES = ("all_proxy", "https_proxy", "http_proxy")
# Stored vectors name no revision, so the default model's name must keep its meaning.
_PINNED = "Xenova/all-MiniLM-L6-v2"
_PINNED_COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
_PINNED_DIGESTS = (
    "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
)


def model_key(name: str) -> str:
    """What a vector records as its model: the hub name, or the folder and the size of its weights."""
    files = on_disk(name) if is_folder(name) else None
    return f"{_folder(name)}:{os.path.getsize(files[1])}" if files else name


def is_folder(name: str) -> bool:
    """Whether a model's name is a folder. `owner/name` never is, or a clone could plant a model there."""
    return os.path.isabs(name) or name.startswith(("~", "."))


def on_disk(name: str) -> Files | None:
    """The model's files, if they need no download. It never uses the network."""
    if is_folder(name):
        return _files_in(_folder(name))
    for revision in _revisions(name):
        with suppress(OSError, ValueError):  # It is not in the cache, or the name is not one of the hub's.
            files = _snapshot(name, revision, [_TOKENIZER], local_files_only=True)
            if files and (revision == _PINNED_COMMIT or _is_genuine(name, files)):
                return files
    return None


def download(name: str, progress: Progress | None, *, again: bool) -> Files:
    """Fetch the model's files; `again` replaces those in the cache."""
    try:
        revision, wanted = _offer(name)
        files = _snapshot(name, revision, wanted, force_download=again, tqdm_class=_reporter(progress))
    except Exception as error:  # The hub's client lets the errors of its HTTP library through.
        raise ModelError(
            f"The model {name} is not on this machine, and fetching it failed ({type(error).__name__});"
            " check the network, any proxy and the setting `model`."
        ) from None
    if files is None:
        raise ModelError(f"{name} has no {_TOKENIZER} or no ONNX weights; check the setting `model`.")
    if _is_genuine(name, files):
        return files
    if not again:
        return download(name, progress, again=True)
    for path in files:
        discard(path)
    raise ModelError(f"The hub's copy of {name} differs from the pinned one; check HF_ENDPOINT.")


def _revisions(name: str) -> list[str]:
    """Where the model may be. A mirror may keep only `main`, under a commit of its own."""
    return [_PINNED_COMMIT, "main"] if name == _PINNED else ["main"]


def _offer(name: str) -> tuple[str, list[str]]:
    """The revision that the hub has, and the files to take. Unlike a download, this fails soon if offline."""
    hub, revisions = _hub(), _revisions(name)
    while True:
        revision = revisions.pop(0)
        try:
            info = hub.model_info(name, revision=revision, timeout=_ANSWER_SECONDS)
        except hub.errors.HfHubHTTPError as error:
            if not revisions or not error.response.is_client_error:
                raise
        else:
            listed = {file.rfilename for file in info.siblings}
            weights = [file for file in _WEIGHTS if file in listed]
            return revision, [_TOKENIZER, *weights[:1]]


def _snapshot(name: str, revision: str, wanted: list[str], **options: object) -> Files | None:
    return _files_in(_hub().snapshot_download(name, revision=revision, allow_patterns=wanted, **options))


def _is_genuine(name: str, files: Files) -> bool:
    return name != _PINNED or tuple(map(_sha256, files)) == _PINNED_DIGESTS


def _sha256(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _folder(name: str) -> str:
    return os.path.realpath(os.path.expanduser(name))


def _files_in(folder: str) -> Files | None:
    tokenizer = os.path.join(folder, _TOKENIZER)
    weights = next(filter(os.path.isfile, (os.path.join(folder, file) for file in _WEIGHTS)), None)
    return (tokenizer, weights) if weights and os.path.isfile(tokenizer) else None


def _hub() -> Any:
    """The hub's client, set to report nothing to its maker and to print nothing over the board."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_SYMLINKS_WARNING"] = "1"
    for variable, value in list(os.environ.items()):
        # Desktops write `socks://`, for which the HTTP library refuses to start.
        if variable.lower() in _PROXY_VARIABLES and value.startswith("socks://"):
            os.environ[variable] = value.replace("socks", "socks5", 1)
    import huggingface_hub

    huggingface_hub.logging.set_verbosity(logging.CRITICAL)
    return huggingface_hub


def _reporter(progress: Progress | None) -> type:
    """A progress bar that draws nothing, and passes on the count of bytes."""

    class Reporter(_hub().utils.tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: object, **options: object) -> None:
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: object, **__: object) -> None:
            if progress and self.unit == "B" and self.total:
                progress(int(self.n), int(self.total))

    return Reporter
