"""The place of two functions of `secrets` in 0.1."""

from learnboard_tui.secrets import mask_command, mask_line

__all__ = ["mask_command", "mask_line"]
