"""Finding an embedding model's two files, in a folder or on the Hugging Face hub."""

from __future__ import annotations

import io
import logging
import os
from typing import Any

from learnboard_tui.memory.errors import ModelError
from learnboard_tui.memory.model import Progress

_PROBE_TIMEOUT = 10
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


def model_key(name: str) -> str:
    """What a vector records as its model: the hub name, or the folder and the size of its weights."""
    folder = _folder(name)
    weights = _weights_in(folder) if folder else None
    return f"{folder}:{os.path.getsize(weights)}" if weights else name


def is_folder(name: str) -> bool:
    return _folder(name) is not None


def on_disk(name: str) -> tuple[str, str] | None:
    """The tokenizer and the weights, if they need no download."""
    folder = _folder(name) or _cached_snapshot(name)
    if folder and (weights := _weights_in(folder)) and os.path.isfile(os.path.join(folder, _TOKENIZER)):
        return os.path.join(folder, _TOKENIZER), weights
    return None


def download(name: str, progress: Progress | None, *, again: bool) -> tuple[str, str]:
    """Fetch the tokenizer and the weights; `again` replaces those in the cache."""
    _silence_the_hub()
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    def fetch(file: str, listener: Progress | None) -> str:
        return hf_hub_download(name, file, force_download=again, tqdm_class=_reporter(listener))

    # The hub's client lets the errors of its HTTP library through, so nothing narrower will do.
    try:
        # One try, as a download would retry for half a minute before it admits to being offline.
        get_hf_file_metadata(hf_hub_url(name, _TOKENIZER), timeout=_PROBE_TIMEOUT)
        tokenizer = fetch(_TOKENIZER, None)
    except Exception as error:
        raise _unfetched(name, error) from None
    failures = []
    for file in _WEIGHTS:
        try:
            return tokenizer, fetch(file, progress)
        except Exception as error:
            failures.append(error)
    raise _unfetched(name, failures[0], "its ONNX weights")


def _unfetched(name: str, error: Exception, what: str = "it") -> ModelError:
    return ModelError(
        f"The model {name} is not on this machine, and fetching {what} failed ({type(error).__name__});"
        " check the network and the setting `model`."
    )


def _folder(name: str) -> str | None:
    """A bare `owner/name` is always the hub's: else a cloned repository could put a model in its place."""
    if os.path.isabs(name) or name.startswith(("~", ".")):
        return os.path.realpath(os.path.expanduser(name))
    return None


def _weights_in(folder: str) -> str | None:
    return next(filter(os.path.isfile, (os.path.join(folder, file) for file in _WEIGHTS)), None)


def _cached_snapshot(name: str) -> str | None:
    # The cache's documented layout is read directly: importing the hub's client takes longer than a search.
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.join("~", ".cache")
    home = os.environ.get("HF_HOME") or os.path.join(caches, "huggingface")
    cache = os.path.expanduser(os.environ.get("HF_HUB_CACHE") or os.path.join(home, "hub"))
    repository = os.path.join(cache, "models--" + name.replace("/", "--"))
    try:
        with open(os.path.join(repository, "refs", "main"), encoding="ascii") as file:
            return os.path.join(repository, "snapshots", file.read().strip())
    except (OSError, ValueError):
        return None


def _silence_the_hub() -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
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
