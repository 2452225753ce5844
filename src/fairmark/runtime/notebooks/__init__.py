"""Jupyter notebooks as data: their cells, and how a handed-in one lines up with the skeleton's."""
