"""The error that users see."""


class SinewError(Exception):
    """A mistake in the user's input. The message names the object, bone or file, and the fix."""
