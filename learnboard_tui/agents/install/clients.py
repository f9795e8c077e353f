"""The clients that can be set up, by name."""

from __future__ import annotations

from importlib import import_module

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.install.client import Client

__all__ = ["CLIENTS", "Client"]

CLIENTS: dict[str, Client] = {
    name: import_module(f"learnboard_tui.agents.clients.{name}.setup").CLIENT for name in base.CLIENTS
}
