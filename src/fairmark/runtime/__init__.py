"""The code that runs in an assignment's own environment, and the whole of what a skeleton carries.

It imports nothing from the rest of fairmark, and keeps to the syntax of Python 3.13.
"""
