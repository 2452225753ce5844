"""The data of the bundled course: the synthetic sample, and converters for real data."""
