from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypeAlias, final

__all__ = ["Decision", "Effect", "Finding", "Guard", "__version__"]
__version__: str

_Path: TypeAlias = str | PathLike[str]
_Trust: TypeAlias = Literal["untrusted", "standard", "trusted"]
_Verdict: TypeAlias = Literal["allow", "ask", "deny"]

@final
class Guard:
    """Judges actions for one workspace. It is immutable, picklable and safe to share between threads.

    A check raises only for an argument of the wrong type. `cwd` is absolute, or relative to the workspace.
    """

    def __new__(
        cls,
        workspace: _Path | None = None,
        *,
        home: _Path | None = None,
        trust: _Trust | None = None,
        sandboxed: bool | None = None,
        filesystem: bool | None = None,
    ) -> Guard:
        """By default: the current folder, the user's home, standard trust, no sandbox, and the real files."""
    @property
    def workspace(self) -> str: ...
    @property
    def home(self) -> str: ...
    @property
    def trust(self) -> _Trust: ...
    @property
    def sandboxed(self) -> bool: ...
    @property
    def filesystem(self) -> bool: ...
    def check(self, action: Mapping[str, object], *, cwd: _Path | None = None) -> Decision:
        """Judge an action in its JSON shape, such as `{"kind": "shell", "command": "ls"}`. Another shape is denied."""
    def check_shell(self, command: str | Sequence[_Path], *, cwd: _Path | None = None) -> Decision:
        """Judge a command line for bash, or a program and its arguments run with no shell."""
    def check_read(self, path: _Path, *, cwd: _Path | None = None) -> Decision:
        """Judge a read of one file."""
    def check_write(self, path: _Path, content: str | None = None, *, cwd: _Path | None = None) -> Decision:
        """Judge a write to one file."""
    def check_fetch(self, url: str, *, cwd: _Path | None = None) -> Decision:
        """Judge a request for a URL."""
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Decision:
    """The answer to an action. It is true for allow alone."""

    @property
    def verdict(self) -> _Verdict: ...
    @property
    def needs_sandbox(self) -> bool:
        """Whether the verdict relies on the action running contained."""
    @property
    def policy(self) -> str:
        """A digest of the rules in force."""
    @property
    def findings(self) -> list[Finding]:
        """The reasons, strictest first."""
    @property
    def effects(self) -> list[Effect]:
        """What the action would do, in the order of the input."""
    def to_dict(self) -> dict[str, Any]:
        """What `loadwall check --json` prints."""
    def __bool__(self) -> bool: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Finding:
    """One reason for a verdict."""

    @property
    def rule(self) -> str:
        """A stable id. It starts with `unknown.` exactly when Loadwall could not tell."""
    @property
    def verdict(self) -> _Verdict: ...
    @property
    def span(self) -> tuple[int, int]:
        """The deciding words, as a range of UTF-8 bytes."""
    @property
    def message(self) -> str:
        """For the person."""
    @property
    def hint(self) -> str:
        """What the model can do instead."""
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Effect:
    """Something that the action would do."""

    @property
    def kind(self) -> str:
        """Such as `read`, `write`, `network` or `run_code`."""
    @property
    def target(self) -> str:
        """An absolute path or pattern, a host, a package or a program."""
    @property
    def span(self) -> tuple[int, int]:
        """The words that cause it, as a range of UTF-8 bytes."""
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
