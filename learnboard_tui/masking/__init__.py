"""Masking the secrets in what is already stored."""
