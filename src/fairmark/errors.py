"""The one exception that commands turn into a line of text and a non-zero exit."""


class UserError(Exception):
    """Something that the person running fairmark can put right. The message says how."""
