"""A Gradescope autograder: `package` builds the zip, and `runner` is what runs inside it."""
