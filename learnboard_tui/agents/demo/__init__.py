"""The demo: a scratch copy of the sample, and a scripted agent at work in it."""
