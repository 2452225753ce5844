"""The reference solutions of the bundled course."""
