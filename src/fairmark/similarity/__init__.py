"""Finding submissions that are suspiciously alike. A lead for a person: it never changes a mark."""
