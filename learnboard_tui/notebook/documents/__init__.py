"""Notebooks that are a folder with one document for each lesson."""
