"""Text to vectors with an ONNX sentence model. Importing this loads numpy, onnxruntime and tokenizers."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
import numpy.typing as npt
import tokenizers

from learnboard_tui.keywords.terms import terms

# Official builds report to their maker unless this is set before the import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime  # type: ignore[import-untyped]

Vector = npt.NDArray[np.float32]

_MAX_TOKENS = 256
_PLAIN_SHARE = 0.25
_WORD_STARTS = ("▁", "Ġ")
_MULTILINGUAL_VOCABULARY = 100_000
_TOKENS_OF_A_KNOWN_SCRIPT = 1000
_UNRELATED = (
    "The invoice was paid late.",
    "Run the linter before merging.",
    "Penguins huddle in winter.",
    "She tuned the old violin.",
)


class Embedder:
    """A loaded model that turns texts into vectors."""

    def __init__(self, name: str, tokenizer_file: str, weights_file: str) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # One sentence at a time gains nothing from threads, and idle ones would spin.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(weights_file, options, ["CPUExecutionProvider"])
        self._inputs = {each.name for each in self._session.get_inputs()}
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self._tokenizer = tokenizers.Tokenizer.from_file(tokenizer_file).compile()
        self._truncation = tokenizers.Truncation(_MAX_TOKENS)
        is_e5 = re.search(r"\be5\b", os.path.basename(name), re.IGNORECASE)
        self._fact_prefix, self._query_prefix = ("passage: ", "query: ") if is_e5 else ("", "")
        self._background = ThreadPoolExecutor(1)
        queries = [self._embed(self._query_prefix + text) for text in _UNRELATED]
        cosines = np.inner(queries, [self._embed(self._fact_prefix + text) for text in _UNRELATED])
        self.chance = max(0.0, float(cosines[~np.eye(len(_UNRELATED), dtype=bool)].mean()))
        """The cosine of unrelated texts."""

    def fact(self, text: str) -> Vector | None:
        """A fact's vector, of length 1; None if the model cannot read the text's script."""
        return self._embed(self._fact_prefix + text) if self._reads(text) else None

    def start_query(self, text: str) -> Callable[[dict[str, float]], Vector] | None:
        """Start the model on a query, so that the caller can weigh its terms meanwhile.

        Given those weights, the result makes a vector that leans towards the heavy words: a name that
        half the facts share would otherwise decide its direction. None as for `fact`.
        """
        if not self._reads(text):
            return None
        running = self._background.submit(self._run, self._query_prefix + text)

        def finish(weights: dict[str, float]) -> Vector:
            ids, states = running.result()
            plain = _unit(states.mean(axis=0))
            shares = _token_shares(self._tokenizer.decode_tokens(ids), weights)
            if len(shares) != len(states) or not any(shares):
                return plain
            leaning = _unit(np.array(shares, dtype=np.float32) @ states)
            return _unit(_PLAIN_SHARE * plain + (1 - _PLAIN_SHARE) * leaning)

        return finish

    def similarity(self, cosine: float) -> float:
        """A cosine rescaled so that unrelated texts get about 0, where some models give them 0.7."""
        return min(1.0, (cosine - self.chance) / (1 - self.chance))

    def _embed(self, text: str) -> Vector:
        _, states = self._run(text)
        return _unit(states.mean(axis=0))

    def _run(self, text: str) -> tuple[list[int], Vector]:
        """The tokens and a state for each; or one state in all, from a model that pools by itself."""
        tokens = self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids
        ids = np.array([tokens], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run([self._output], {name: given[name] for name in self._inputs})[0][0]
        return tokens, np.atleast_2d(output)

    def _reads(self, text: str) -> bool:
        """Whether the model knows the text's script. An English one finds all Korean sentences alike."""
        if text.isascii() or self._tokenizer.get_vocab_size() >= _MULTILINGUAL_VOCABULARY:
            return True
        # A wide character says about as much as three letters.
        known = unknown = 0
        for char in filter(str.isalpha, text[: 4 * _MAX_TOKENS]):
            amount = 3 if unicodedata.east_asian_width(char) == "W" else 1
            if _script(char) == "LATIN" or _script(char) in self._scripts:
                known += amount
            else:
                unknown += amount
        return known >= 2 * unknown

    @cached_property
    def _scripts(self) -> set[str]:
        tokens = Counter(_script(token[-1]) for token in self._tokenizer.get_vocab() if not token.isascii())
        return {script for script, count in tokens.items() if count >= _TOKENS_OF_A_KNOWN_SCRIPT}


def _unit(vector: npt.ArrayLike) -> Vector:
    return np.asarray(vector, dtype=np.float32) / np.float32(np.linalg.norm(vector))


def _token_shares(tokens: list[str], weights: dict[str, float]) -> list[float]:
    """Each word's weight, spread over its tokens."""
    # WordPiece marks the tokens that continue a word; SentencePiece and BPE mark those that start one.
    marks_starts = any(token.startswith(_WORD_STARTS) for token in tokens)
    words: list[list[str]] = []
    for token in tokens:
        continues = not token.startswith((*_WORD_STARTS, "<")) if marks_starts else token.startswith("##")
        if continues and words:
            words[-1].append(token.removeprefix("##"))
        else:
            words.append([token.lstrip("".join(_WORD_STARTS))])
    shares: list[float] = []
    for pieces in words:
        weight = max((weights.get(term, 0.0) for term in terms("".join(pieces))), default=0.0)
        shares += [weight / len(pieces)] * len(pieces)
    return shares


def _script(char: str) -> str:
    script = unicodedata.name(char, "").partition(" ")[0]
    return "CJK" if script.startswith(("HIRAGANA", "KATAKANA")) else script
