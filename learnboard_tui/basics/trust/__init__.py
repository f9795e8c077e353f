"""Telling what this user made in a project from what came with a clone, a pull or an archive."""
