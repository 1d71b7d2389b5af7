"""The exit statuses of the command."""

from enum import IntEnum


class ExitStatus(IntEnum):
    """A non-zero exit status. A crash has its own, so that CI can't mistake it for a failed requirement."""

    REQUIREMENT_FAILED = 1
    INVALID_INPUT = 2
    CRASHED = 3
    INTERRUPTED = 130
