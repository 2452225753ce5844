"""The only code that shares a process with a submission. It imports nothing but the wire."""
