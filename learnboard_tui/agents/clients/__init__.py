"""One package per agent client. Of each, the hook loads only `__init__`, the adapter that `base` describes.

`setup` has its switches and what else `init` and `doctor` do differently for it. Its plain facts are in
`basics.clients`, and its transcripts are read in `sessions.readers`, since lower layers need them.
"""
