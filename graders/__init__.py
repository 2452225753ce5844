"""The checks, rubrics and variants of the bundled course."""
