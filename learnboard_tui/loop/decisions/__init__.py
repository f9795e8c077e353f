"""Carrying out and undoing the choices made in review."""
