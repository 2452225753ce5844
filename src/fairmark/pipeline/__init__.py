"""One run of `fairmark mark`: from a download to marks, doing only what the last run left undone."""
