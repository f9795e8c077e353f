"""Reflect: an agent reads what the person typed and proposes, history checks it, and the person accepts."""
