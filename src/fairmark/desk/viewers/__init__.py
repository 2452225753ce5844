"""Showing what a student handed in. Nothing here lets their content run in the browser or in the desk."""
