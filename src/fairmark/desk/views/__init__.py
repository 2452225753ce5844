"""The desk's pages and the actions on them, one module for each part."""
