from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping, Sequence
from datetime import datetime
from os import PathLike
from typing import Any, Final, Literal, TypeAlias, final, type_check_only

__all__ = [
    "Answer",
    "Assignment",
    "Change",
    "CleanTool",
    "Contract",
    "Database",
    "Decision",
    "Effect",
    "Envelope",
    "Exported",
    "Finding",
    "Grant",
    "Guard",
    "Listed",
    "Outcome",
    "Report",
    "Request",
    "Review",
    "Scope",
    "SetAside",
    "Signal",
    "Snapshot",
    "Untrusted",
    "Verified",
    "Wrapped",
    "_Pending",
    "__version__",
    "clean_mcp_tool",
    "read_log",
    "scan_untrusted",
    "verify_log",
    "wrap_untrusted",
]
__version__: str

_Path: TypeAlias = str | PathLike[str]
_Trust: TypeAlias = Literal["untrusted", "standard", "trusted"]
_Verdict: TypeAlias = Literal["allow", "ask", "deny"]
_Lifetime: TypeAlias = Literal["run"] | int
_Manifests: TypeAlias = Mapping[str, Iterable[_Path]]
_Answer: TypeAlias = bool | Answer
_Review: TypeAlias = bool | _Verdict | Review

@final
class Guard:
    """Judges actions for one workspace. Its settings are immutable, and it is safe to share between threads.

    A check raises only for an argument of the wrong type. `cwd` is absolute, or relative to the workspace.
    """

    def __new__(
        cls,
        workspace: _Path | None = None,
        *,
        policy: _Path | Mapping[str, object] | None = None,
        home: _Path | None = None,
        trust: _Trust | None = None,
        sandboxed: bool | None = None,
        filesystem: bool | None = None,
        host_folders: Sequence[_Path] | None = None,
    ) -> Guard:
        """By default: the current folder, the user's home, standard trust, no sandbox, and the real files.

        `policy` is a file, or a mapping with the same keys. It applies after the managed, user and project files.
        """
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
    @property
    def trace(self) -> str | None: ...
    @property
    def audit_logs(self) -> list[str]: ...
    def restrict(self, limits: Mapping[str, object] | None = None, /, **sections: object) -> Guard:
        """A subagent's guard, which can never hold more than this one. If both forms are given, both hold."""
    def with_trace(self, id: str) -> Guard:
        """The same guard, whose records and whose subagents' records carry this trace id."""
    def with_sandboxed(self, sandboxed: bool) -> Guard:
        """The same guard, with another word on whether actions will run contained."""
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
    def check_sql(self, query: str, dialect: str | None = None, *, cwd: _Path | None = None) -> Decision:
        """Judge SQL for one engine, or for any. An unknown dialect raises `ValueError`."""
    def check_patch(self, patch: str, *, cwd: _Path | None = None) -> Decision:
        """Judge a unified diff, or a patch in Codex's format."""
    def check_tool(self, name: str, input: object = None, *, cwd: _Path | None = None) -> Decision:
        """Judge a call to any of an agent's tools. `input` is its arguments, as JSON data."""
    def read_text(self, path: _Path, max_lines: int | None = None) -> str:
        """Check and read a file with no gap between the two, or raise a `ReadError`."""
    def list_dir(self, path: _Path | None = None) -> list[Listed]:
        """The names that may be read, or that lead to something that may. The default is the workspace."""
    def authorize(
        self,
        action: Mapping[str, object],
        approver: Callable[[Request], _Answer] | None = None,
        reviewer: Callable[[Request], _Review] | None = None,
        *,
        cwd: _Path | None = None,
    ) -> Decision:
        """Turn an ask into the approver's yes or no. A callback that raises, or returns anything else, refuses."""
    def authorize_async(
        self,
        action: Mapping[str, object],
        approver: Callable[[Request], _Answer | Awaitable[_Answer]] | None = None,
        reviewer: Callable[[Request], _Review | Awaitable[_Review]] | None = None,
        *,
        cwd: _Path | None = None,
    ) -> Coroutine[Any, Any, Decision]:
        """`authorize`, with callbacks that may be async."""
    def authorize_answered(
        self, action: Mapping[str, object], answer: _Answer, *, cwd: _Path | None = None
    ) -> Decision:
        """`authorize`, for an answer that was given in a framework's own approval flow."""
    def grant(self, rule: str, target: _Path, lifetime: _Lifetime | None = None, *, by: str | None = None) -> Grant:
        """Settle one rule for one target: for the run, which is the default, or for a number of seconds."""
    def grant_once(self, token: str, *, by: str | None = None) -> Grant:
        """Issue the grant that an ask carried. The next `authorize` of that action spends it."""
    def grants(self) -> list[Grant]: ...
    def revoke(self, id: str) -> Grant: ...
    def mark_untrusted(self, source: str, signals: Sequence[str] | None = None) -> None:
        """Note that the model has read untrusted content. No standing grant covers the network from then on."""
    def read_untrusted(self, source: str, text: str) -> Wrapped:
        """Wrap and scan the text, and mark this guard whatever the scan finds."""
    def untrusted(self) -> list[Untrusted]:
        """What this guard and its ancestors were marked with."""
    def may_load_instructions(self, file: _Path) -> bool:
        """Whether a file such as `AGENTS.md` may be given to a model as instructions."""
    def accept_return(self, assignment: Assignment, text: str, contract: Contract | None = None) -> Envelope:
        """Apply `contract` and the policy's contracts for the role, or raise `RefusalError`. Either is logged."""
    def record(self, kind: str, details: Mapping[str, object]) -> None:
        """Add a record of your own to the audit log. `details` is not redacted."""
    def snapshot(self, paths: _Path | Iterable[_Path], to: _Path | None = None) -> Snapshot:
        """Record digests and copies of files, folders and SQLite databases."""
    def verify_snapshot(self, snapshot: Snapshot | _Path, *, digest: str | None = None) -> Report:
        """What has changed since. A `Snapshot` brings its own digest."""
    def drill(self, snapshot: Snapshot | _Path, to: _Path | None = None, *, digest: str | None = None) -> Report:
        """Restore into a separate place, open the result and compare it."""
    def run(
        self,
        command: str | Sequence[_Path],
        approver: Callable[[Request], _Answer] | None = None,
        reviewer: Callable[[Request], _Review] | None = None,
        *,
        cwd: _Path | None = None,
        capture: bool = False,
        input: str | None = None,
        timeout: float | None = None,
    ) -> Outcome:
        """Authorize the command as sandboxed and, if it may run, run it under bubblewrap and wait for it."""
    def export(self, host: Literal["claude", "codex", "codex-profile", "srt"]) -> Exported:
        """This guard's boundary, as fail-closed settings for a host's own sandbox."""
    def _may_skip_prompt(self, tool: str) -> bool: ...
    def _begin(
        self, action: Mapping[str, object], cwd: _Path | None, approver: bool, reviewer: bool
    ) -> Decision | _Pending: ...
    def __copy__(self) -> Guard: ...
    def __deepcopy__(self, memo: object, /) -> Guard: ...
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
    @property
    def suggestion(self) -> str | None:
        """A safer command to run in this one's place."""
    @property
    def grant(self) -> str | None:
        """For an ask, the token that `Guard.grant_once` and `loadwall allow` take."""
    def to_dict(self) -> dict[str, Any]:
        """What `loadwall check --json` prints."""
    def __bool__(self) -> bool: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@type_check_only
class _Record:
    """Frozen, compared by value and picklable."""

    def to_dict(self) -> dict[str, Any]: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Finding(_Record):
    """One reason for a verdict."""

    rule: Final[str]
    """A stable id. It starts with `unknown.` exactly when Loadwall could not tell."""
    verdict: Final[_Verdict]
    span: Final[tuple[int, int]]
    """The deciding words, as a range of UTF-8 bytes."""
    target: Final[str]
    """What the rule objects to: a path, a host, a package or the deciding words."""
    message: Final[str]
    """For the person."""
    hint: Final[str]
    """What the model can do instead."""

@final
class Effect(_Record):
    """Something that the action would do."""

    kind: Final[str]
    """Such as `read`, `write`, `network` or `run_code`."""
    target: Final[str]
    """An absolute path or pattern, a host, a package or a program."""
    span: Final[tuple[int, int]]
    """The words that cause it, as a range of UTF-8 bytes."""

@final
class Listed(_Record):
    """A name in a folder."""

    name: Final[str]
    is_folder: Final[bool]

@final
class Request:
    """What a reviewer or an approver is shown."""

    action: Final[dict[str, Any]]
    """In its JSON shape, and not redacted."""
    cwd: Final[str | None]
    decision: Final[Decision]
    untrusted: Final[list[Untrusted]]
    standing: Final[list[Scope]]
    """The grants that an answer with `remember` would issue."""

@final
class Answer(_Record):
    """An approver's answer, with more to say than a bool."""

    approved: Final[bool]
    by: Final[str | None]
    remember: Final[_Lifetime | None]
    """With a yes, also issues the grants in `Request.standing`."""
    def __new__(cls, approved: bool, *, by: str | None = None, remember: _Lifetime | None = None) -> Answer: ...
    def __bool__(self) -> bool: ...

@final
class Review(_Record):
    """A reviewer's opinion. It can only tighten."""

    verdict: Final[_Verdict]
    reason: Final[str]
    def __new__(cls, verdict: _Verdict, reason: str = "no reason was given") -> Review: ...

@final
class _Pending:
    """An authorization that waits for a callback."""

    request: Final[Request]
    is_review: Final[bool]
    def resume(self, reply: object) -> Decision | _Pending: ...
    def fail(self, error: BaseException) -> Decision | _Pending: ...

@final
class Grant(_Record):
    """A person's permission. It holds digests and redacted text alone."""

    id: Final[str]
    once: Final[bool]
    workspace: Final[str | None]
    rules: Final[list[str]]
    summary: Final[str | None]
    effects: Final[list[str]]
    expires: Final[int | None]
    """In milliseconds since 1970. With none, it ends with the run."""
    by: Final[str | None]

@final
class Scope(_Record):
    """What a standing grant covers."""

    rule: Final[str]
    target: Final[str]

@final
class Verified(_Record):
    """What `verify_log` found in a sound log."""

    records: Final[int]
    head: Final[str]
    """The last record's hash. Keep it elsewhere to detect a cut or a rewrite."""
    torn_bytes: Final[int]

@final
class Untrusted(_Record):
    """Untrusted content that the model has seen."""

    source: Final[str]
    signals: Final[list[str]]

@final
class Signal(_Record):
    """One sign of injection."""

    kind: Final[str]
    span: Final[tuple[int, int]]

@final
class Wrapped(_Record):
    """Untrusted text inside its boundary, ready for a model."""

    text: Final[str]
    signals: Final[list[Signal]]

@final
class CleanTool(_Record):
    """An MCP tool's definition, fit to show to a model."""

    tool: Final[dict[str, Any]]
    shortened: Final[bool]
    signals: Final[list[str]]

@final
class Contract:
    """What a subagent may return: one JSON object with exactly these keys."""

    def __new__(cls, terms: Mapping[str, object]) -> Contract:
        """`terms` has `fields` and, optionally, `manifests`. A fault raises `ValueError`."""
    def validate(self, text: str, manifests: _Manifests | None = None) -> dict[str, Any]:
        """The value that the text holds, or a `RefusalError`."""
    def accept(self, assignment: Assignment, text: str) -> Envelope:
        """`Guard.accept_return`, with no policy or log."""
    def describe(self, manifests: _Manifests | None = None) -> str:
        """The contract in words, for the subagent's prompt."""
    def __eq__(self, other: object, /) -> bool: ...

@final
class Assignment(_Record):
    """What the orchestrator knows of a subagent's task. None of it may come from the subagent."""

    agent_id: Final[str]
    task_id: Final[str]
    role: Final[str]
    request: Final[str]
    manifests: Final[dict[str, set[str]]]
    def __new__(
        cls, *, agent_id: str, task_id: str, role: str, request: str, manifests: _Manifests | None = None
    ) -> Assignment: ...

@final
class Envelope(_Record):
    """A return that kept its contracts. The subagent supplies only `value`."""

    version: Final[int]
    agent_id: Final[str]
    task_id: Final[str]
    role: Final[str]
    request_digest: Final[str]
    return_digest: Final[str]
    value: Final[dict[str, Any]]

@final
class Snapshot(_Record):
    """A snapshot that was taken."""

    path: Final[str]
    digest: Final[str]
    files: Final[int]
    databases: Final[list[Database]]
    not_copied: Final[list[str]]

@final
class Database(_Record):
    """What a SQLite database holds."""

    path: Final[str]
    digest: Final[str]
    tables: Final[dict[str, int]]
    """The number of rows in each."""
    intact: Final[bool | None]
    """Whether it passed SQLite's integrity check, if a drill could run that."""

@final
class Change(_Record):
    """One difference from a snapshot."""

    kind: Final[str]
    path: Final[str]
    table: Final[str | None]
    rows: Final[tuple[int, int] | None]
    """Before and after."""

@final
class Report(_Record):
    """The outcome of verifying a snapshot, or of a drill. It is true if nothing differs."""

    same: Final[bool]
    snapshot: Final[str]
    digest: Final[str]
    changes: Final[list[Change]]
    databases: Final[list[Database]]
    restored: Final[str | None]
    not_copied: Final[list[str]]
    def __bool__(self) -> bool: ...

@final
class Outcome:
    """What came of `Guard.run`. It is true if the command ran and exited with 0."""

    decision: Final[Decision]
    status: Final[int | None]
    """The exit status, 128 plus a signal's number, or `None` if nothing ran."""
    timed_out: Final[bool]
    stdout: Final[bytes]
    stderr: Final[bytes]
    truncated: Final[bool]
    set_aside: Final[list[SetAside]]
    new_protected: Final[list[str]]
    refused_hosts: Final[list[str]]
    def __bool__(self) -> bool: ...

@final
class SetAside(_Record):
    """A guarded path that appeared during a run, and was moved away."""

    path: Final[str]
    moved_to: Final[str]

@final
class Exported(_Record):
    """A settings file's text, and what its host cannot express."""

    settings: Final[str]
    gaps: Final[list[str]]

def wrap_untrusted(source: str, text: str) -> str:
    """The text between tags that name its source and mark it as data."""

def scan_untrusted(text: str) -> list[Signal]:
    """The signs of injection in the text. An empty list proves nothing."""

def clean_mcp_tool(tool: Mapping[str, object], max_characters: int | None = None) -> CleanTool:
    """Strip the connector identity that a tool from `tools/list` claims, and bound its descriptions."""

def read_log(
    path: _Path,
    *,
    kind: str | None = None,
    verdict: _Verdict | None = None,
    rule: str | None = None,
    tool: str | None = None,
    trace: str | None = None,
    since: datetime | None = None,
) -> list[dict[str, Any]]:
    """The records that match every filter, oldest first. `since` needs a time zone."""

def verify_log(path: _Path, head: str | None = None) -> Verified:
    """Check the chain of hashes, and that an earlier `head` is still in it, or raise `AuditError`."""
