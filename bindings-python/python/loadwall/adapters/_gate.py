"""What every adapter does with a tool call, in words that suit any framework."""

import hashlib
import threading
from collections import OrderedDict
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from .. import Answer, Decision, Guard, Request

MAX_REASONS = 5
MAX_RECENT = 4096
Key = TypeVar("Key")
Value = TypeVar("Value")


class Recent(Generic[Key, Value]):
    """Notes about calls in progress. An abandoned call never takes its note, so the oldest are dropped."""

    def __init__(self) -> None:
        self._notes: OrderedDict[Key, Value] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Key) -> Value | None:
        return self._notes.get(key)

    def put(self, key: Key, value: Value) -> None:
        with self._lock:
            self._notes[key] = value
            if len(self._notes) > MAX_RECENT:
                self._notes.popitem(last=False)

    def take(self, key: Key) -> Value | None:
        with self._lock:
            return self._notes.pop(key, None)


# The asks that people are looking at. Servers often build a new adapter to resume a run.
_waiting: Recent[bytes, "Ruling"] = Recent()


@dataclass(frozen=True)
class Ruling:
    verdict: Literal["allow", "ask", "deny"]
    reason: str
    """For the person and the model."""
    token: str = ""
    needs_sandbox: bool = False

    @property
    def unasked(self) -> str:
        """For an ask that nobody can be shown."""
        advice = "Ask the user to run this in their own terminal, then repeat the call unchanged:"
        return f"The call is denied, as nobody can be asked. {self.reason}\n{advice}\nloadwall allow {self.token}"


@dataclass(frozen=True)
class Call:
    """One tool call. Deciding never raises: a failure is a deny."""

    guard: Guard
    framework: str
    id: object
    name: object
    arguments: object
    cwd: str | None = None

    def waiting(self) -> Ruling | None:
        """The ask that this call is paused on, if this process gave it."""
        return _waiting.get(self.key())

    def decide(self, approved: bool | None = None, shown: str | None = None) -> Ruling:
        """Judges the call afresh, with the person's answer if there is one.

        A yes covers only the ask that was shown, whose token is `shown` or was remembered here.
        """
        try:
            key = self.key()
            asked = _waiting.take(key)
            decision = self._authorize(approved, shown if asked is None else shown or asked.token)
            ruling = Ruling(decision.verdict, _reason(decision), decision.grant or "", decision.needs_sandbox)
            if ruling.verdict == "ask":
                _waiting.put(key, ruling)
            return ruling
        except Exception as error:
            return Ruling("deny", f"Loadwall denied this, because it could not check it: {error!r}")

    def _authorize(self, approved: bool | None, shown: str | None) -> Decision:
        action = {"kind": "tool", "name": self.name, "input": self.arguments}
        by = f"the user, through {self.framework}"

        def approver(request: Request) -> Answer:
            if shown not in (None, request.decision.grant):
                raise RuntimeError("what the call does changed after the person was asked")
            return Answer(True, by=by)

        if approved is False:
            return self.guard.authorize_answered(action, Answer(False, by=by), cwd=self.cwd)
        return self.guard.authorize(action, approver if approved is True else None, cwd=self.cwd)

    def key(self) -> bytes:
        parts = (self.guard.workspace, self.framework, self.id, self.name, self.arguments)
        return hashlib.sha256(ascii(parts).encode()).digest()


def _reason(decision: Decision) -> str:
    if decision:
        return "Loadwall allows this."
    lines = ["Loadwall denied this." if decision.verdict == "deny" else "Loadwall needs the user's approval for this."]
    objections = [finding for finding in decision.findings if finding.verdict != "allow"]
    for finding in objections[:MAX_REASONS]:
        lines += [f"{finding.message} [{finding.rule}]", finding.hint]
    if len(objections) > MAX_REASONS:
        lines.append(f"There are {len(objections) - MAX_REASONS} more objections.")
    if decision.suggestion is not None:
        lines.append(f"A safer command: {decision.suggestion}")
    return "\n".join(filter(None, dict.fromkeys(lines)))
