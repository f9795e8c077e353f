"""One package per agent client. Of each, the hook loads only `__init__`, the adapter that `base` describes.

`setup` has its files, hooks and switches, and `samples` has payloads in its shape for `doctor`. Its
transcripts are read in `sessions.readers`, since the layers below this one need them.
"""
