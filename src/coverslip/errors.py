"""Errors that a user can act on. Each message names the file, the cause and the way out."""


class InputError(Exception):
    """Nothing can be done until the input changes."""


class LostJobError(InputError):
    """A cluster's workers kept dying under one job."""


class SlideError(Exception):
    """One slide or feature file cannot be used; the others can go on."""
