"""Searching facts through MCP: against a peer, and at 10,000 and 100,000 facts.

LEARNBOARD_BENCH_PEER names the `memory` program of mcp-memory-service, installed in an environment of
its own with onnxruntime and `tokenizers<1`, on a Python that can load SQLite extensions. Without it the
baseline is embedding the query alone.
"""

import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from learnboard_tui.config import Settings
from learnboard_tui.keywords.terms import terms
from learnboard_tui.memory.embedding import download
from learnboard_tui.memory.embedding.loader import ModelLoader
from learnboard_tui.memory.facts import Facts
from learnboard_tui.memory.model import Record
from learnboard_tui.memory.scopes import Scopes
from learnboard_tui.memory.stores.hook_reader import HookFactReader
from learnboard_tui.memory.stores.sqlite import SqliteStore
from learnboard_tui.project import Project
from tests.agents.mcp.wire import Wire
from tests.bench.figure import Figure

PEER = os.environ.get("LEARNBOARD_BENCH_PEER")
PEER_FACTS = 1000
QUERIES = 60
_NOUNS = """cache queue worker invoice session token schema index webhook bucket router ledger importer
scheduler replica gateway parser tenant locale payment migration cursor snapshot thumbnail mailer backup
dashboard cluster certificate pipeline coupon shipment refund catalogue audit quota proxy sandbox"""
_VERBS = "retries rejects caches rebuilds validates drops locks batches signs expires mirrors throttles"
_ENDINGS = (
    "after {} seconds",
    "on port {}",
    "when more than {} are waiting",
    "since version {}",
    "only in the staging region {}",
)


def sentences(count, seed=1):
    """Common words shared by thousands of facts, and module names that follow Zipf's law."""
    chance, nouns, verbs = random.Random(seed), _NOUNS.split(), _VERBS.split()
    names = [one + other for one, other in itertools.permutations(nouns, 2)]
    modules = chance.choices(names, [1 / rank for rank in range(1, len(names) + 1)], k=count)
    return [
        "The {} {} in {} {} each {} {}.".format(
            *chance.sample(nouns, 2),
            module,
            chance.choice(verbs),
            chance.choice(nouns),
            chance.choice(_ENDINGS).format(number),
        )
        for number, module in enumerate(modules)
    ]


def questions(texts, seed=2):
    picked = (text.split() for text in random.Random(seed).sample(texts, QUERIES))
    return [f"which {words[1]} in {words[4]} {words[5]} the {words[7]}" for words in picked]


def fill(project, texts, embedder=None):
    """Store many facts at once. Past the first thousand, vectors are real ones with noise added."""
    import numpy as np

    noise = np.random.default_rng(1)
    real = [embedder.fact(text) for text in texts[:1000]] if embedder else []
    realm, now = Scopes(project).own[0], time.time()
    store = SqliteStore(os.path.join(project.data_dir, "facts.db"))
    with store.writing() as session:
        for number, text in enumerate(texts):
            at = now - number
            session.save(Record(f"f{number:07d}", realm, "", text, "active", "", 0.6, at, at, at, "", (), ()))
            if real:
                vector = real[number % 1000] + noise.normal(0, 0.03 * (number >= 1000), len(real[0]))
                session.put_vector(f"f{number:07d}", Settings.model, vector / np.linalg.norm(vector))
    store.close()


def measure():
    embedder = ModelLoader(Settings.model, None, None).load()
    with tempfile.TemporaryDirectory() as scratch:
        figures = _against_baseline(Path(scratch, "small"), embedder)
        (time_10k, memory_10k, *rest), (time_100k, memory_100k, *more) = (
            _at_size(Path(scratch, str(size)), size, embedder) for size in (10_000, 100_000)
        )
    return [
        *figures,
        *(time_10k, memory_10k, *rest, time_100k, memory_100k, *more),
        Figure("Fact search, 100,000 against 10,000", time_100k.value / time_10k.value, "x", at_most=10),
        Figure("MCP server's memory, 100,000 against 10,000", memory_100k.value / memory_10k.value, "x", 10),
    ]


def _workspace(folder):
    (folder / "project").mkdir(parents=True)
    ours = {name: value for name, value in os.environ.items() if not name.startswith("LEARNBOARD_")}
    options = {"cwd": folder / "project", "env": {**ours, "LEARNBOARD_HOME": str(folder)}}
    server = Wire([sys.executable, "-m", "learnboard_tui", "mcp"], **options)
    return Project(folder / "project", sandbox=str(folder)), server


def _timed(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return (time.perf_counter() - start) * 1000


def _against_baseline(folder, embedder):
    texts = sentences(PEER_FACTS)
    _, server = _workspace(folder)
    with server:
        remembering = statistics.median(_timed(server.call, "remember", text=text) for text in texts)
        rounds = [
            (_timed(server.call, "search", query=query), _timed(embedder.fact, query))
            for query in questions(texts)
        ]
        ours, embedding = map(statistics.median, zip(*rounds, strict=True))
        detail = f"{ours:.1f} ms against {embedding:.1f} ms"
        figures = [
            Figure("Remember through MCP, 1,000 facts", remembering, "ms"),
            Figure(
                "Fact search through MCP, against embedding the query", ours / embedding, "x", detail=detail
            ),
        ]
        return [*figures, _against_peer(folder / "peer", server, texts)] if PEER else figures


def _against_peer(home, server, texts):
    """The peer gets the full-precision MiniLM that it uses by default, with no padding to slow it."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    tokenizer, _ = download.on_disk(Settings.model)
    weights = hf_hub_download(Settings.model, "onnx/model.onnx")
    models = home / ".cache/mcp_memory/onnx_models/all-MiniLM-L6-v2/onnx"
    models.mkdir(parents=True)
    shutil.copy(weights, models / "model.onnx")
    unpadded = {**json.loads(Path(tokenizer).read_text(encoding="utf-8")), "padding": None}
    (models / "tokenizer.json").write_text(json.dumps(unpadded))
    off = ("MCP_SEMANTIC_DEDUP_ENABLED", "MCP_QUALITY_SYSTEM_ENABLED", "MCP_MDNS_ENABLED")
    environment = {
        **dict.fromkeys((*off, "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD"), "false"),
        **dict.fromkeys(("MCP_MEMORY_USE_ONNX", "HF_HUB_OFFLINE", "ORT_DISABLE_TELEMETRY"), "1"),
        "HOME": str(home),
        "PATH": os.environ["PATH"],
    }
    with Wire([PEER, "server"], cwd=home, env=environment, stderr=subprocess.DEVNULL) as peer:
        for text in texts:
            peer.call("memory_store", content=text)
        answer = peer.call("memory_search", query=texts[7], mode="hybrid", limit=5)
        assert texts[7] in answer["content"][0]["text"], answer
        # In turns of a whole round: after each search the peer's threads keep a core busy for a while.
        our_times, their_times = [], []
        for seed in range(3, 6):
            for query in questions(texts, seed):
                our_times.append(_timed(server.call, "search", query=query))
            for query in questions(texts, seed):
                their_times.append(_timed(peer.call, "memory_search", query=query, mode="hybrid", limit=5))
    ours, theirs = statistics.median(our_times), statistics.median(their_times)
    work = "mcp-memory-service's hybrid search against ours, 1,000 facts"
    return Figure(work, theirs / ours, "x", at_least=3, detail=f"{theirs:.1f} ms against {ours:.1f} ms")


def _at_size(folder, size, embedder):
    texts = sentences(size)
    project, server = _workspace(folder)
    fill(project, texts, embedder)
    with server:
        first = _timed(server.call, "search", query="cache")
        search = statistics.median(_timed(server.call, "search", query=each) for each in questions(texts))
        remember = statistics.median(_timed(server.call, "remember", text=each) for each in sentences(20, 3))
        resident = subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.process.pid)])
    with Facts(project) as facts:
        listing = _timed(facts.list)
    return [
        Figure(f"Fact search through MCP, {size:,} facts", search, "ms"),
        Figure(f"MCP server's memory, {size:,} facts", int(resident) / 1024, "MB"),
        Figure(f"First search, with the model's loading, {size:,} facts", first, "ms"),
        Figure(f"Remember through MCP, {size:,} facts", remember, "ms"),
        Figure(f"List every fact, {size:,} facts", listing, "ms"),
        Figure(
            f"The hook's reads, {size:,} facts",
            statistics.median(_timed(_hook_reads, project, each) for each in questions(texts)[:15]),
            "ms",
        ),
    ]


def _hook_reads(project, prompt):
    with HookFactReader(project) as facts:
        return facts.totals(), facts.trusted(20), facts.candidates(terms(prompt))
