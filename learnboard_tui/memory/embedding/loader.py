"""Loading the embedding model when it is first wanted, and doing without it while it is unavailable."""

from __future__ import annotations

import functools
import importlib
import threading
import time
from concurrent.futures import Future
from typing import TYPE_CHECKING

from learnboard_tui.basics.text import one_line
from learnboard_tui.memory.embedding import download, runtime
from learnboard_tui.memory.errors import ModelError
from learnboard_tui.memory.model import Progress

if TYPE_CHECKING:
    from learnboard_tui.memory.embedding.embedder import Embedder

SAME_MEANING, ALIKE_MEANING = 0.7, 0.6
"""The similarity of vectors at which two texts seem to be wordings of one rule, and at which three do."""

_RETRY_AFTER = 120.0


class ModelLoader:
    """The holder of the embedding model, which loads it when it is first wanted."""

    def __init__(self, name: str, on_download: Progress | None, patience: float | None) -> None:
        self._name = name
        self._on_download = on_download
        self._patience = patience
        self._lock = threading.Lock()
        self._attempt: Future[Embedder] | None = None
        self._started = 0.0

    @functools.cached_property
    def key(self) -> str:
        return download.model_key(self._name)

    def load(self) -> Embedder:
        """Wait for the model however long it takes, trying again at once if it failed before."""
        return self._current_attempt(retry_after=0).result()

    def available(self) -> tuple[Embedder | None, str]:
        """The model, or else None and the reason."""
        attempt = self._current_attempt(_RETRY_AFTER)
        # Patience counts from the start, so that a slow download delays one call and not each.
        wait = None if self._patience is None else max(0, self._started + self._patience - time.monotonic())
        try:
            return attempt.result(wait), ""
        except TimeoutError:
            return None, f"The model {self._name} is still being fetched."
        except ModelError as error:
            return None, str(error)

    def _current_attempt(self, retry_after: float) -> Future[Embedder]:
        with self._lock:
            attempt = self._attempt
            failed = attempt is not None and attempt.done() and attempt.exception() is not None
            if attempt is None or (failed and time.monotonic() - self._started >= retry_after):
                attempt = self._attempt = Future()
                self._started = time.monotonic()
                threading.Thread(target=self._load_into, args=[attempt], daemon=True).start()
            return attempt

    def _load_into(self, attempt: Future[Embedder]) -> None:
        try:
            attempt.set_result(self._open())
        except Exception as error:
            attempt.set_exception(error)

    def _open(self) -> Embedder:
        if not runtime.is_installed():
            raise ModelError(runtime.MISSING)
        try:
            importlib.import_module("learnboard_tui.memory.embedding.embedder")
        except ImportError as error:
            cause = one_line(str(error), 100)
            raise ModelError(f"Search by meaning cannot start ({cause}); install learnboard again.") from None
        files = download.on_disk(self._name)
        if download.is_folder(self._name):
            if files is None:
                raise ModelError(f"{self._name} needs a tokenizer.json and a model.onnx; check `model`.")
            return _embedder(self._name, *files)
        damage = None
        if files:
            try:
                return _embedder(self._name, *files)
            except ModelError as error:
                damage = error
        try:
            files = download.download(self._name, self._on_download, again=damage is not None)
        except ModelError as error:
            raise damage or error from None
        return _embedder(self._name, *files)


@functools.lru_cache(maxsize=1)
def _embedder(name: str, tokenizer: str, weights: str) -> Embedder:
    from learnboard_tui.memory.embedding.embedder import Embedder

    try:
        return Embedder(name, tokenizer, weights)
    except Exception as error:
        # onnxruntime and tokenizers raise classes that share no narrower base.
        cause = one_line(str(error).rpartition("failed:")[2], 80)
        raise ModelError(
            f"The model {name} is damaged or incomplete ({cause}); fetch it again, or change `model`."
        ) from None
