"""Makes an assignment from another tool's files."""
