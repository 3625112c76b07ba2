"""The exceptions. The native module fills in their attributes."""

from ._native import Decision, Outcome


class PolicyError(ValueError):
    """A policy cannot be read or has a fault. Nothing of it is in force."""

    file: str
    line: int | None = None
    """Counting from 1, if the policy was given as a file."""


class ReadError(OSError):
    """A file or folder was not read. Raised itself for one that is not UTF-8 text, or that the system refused."""


class DeniedError(ReadError, PermissionError):
    """The policy does not allow the read. This says nothing of whether the file exists."""

    decision: Decision


class TooLargeError(ReadError):
    """The file may be read, but is past `max_bytes`."""

    limit: int


class NotFoundError(ReadError, FileNotFoundError):
    """The path may be read, but nothing is there."""


class RefusalError(ValueError):
    """A return broke its contract. The error holds nothing from the return, so any model may see it."""

    kind: str
    path: str
    """The place in the contract, such as `$.evidence[]`."""
    can_retry: bool
    """Whether another answer could pass."""


class GrantError(ValueError):
    """A grant could not be issued, listed or revoked."""


class AuditError(Exception):
    """An audit log could not be written or read, or does not verify."""

    line: int | None = None
    """The first line that shows damage."""


class EvidenceError(Exception):
    """Evidence could not be taken or checked. A difference is no error: it is in the `Report`."""


class RunError(Exception):
    """A failure of the sandbox, as opposed to one of the command."""

    outcome: Outcome | None = None
    """Set if the command ran, but its result could not be put in place or logged."""
