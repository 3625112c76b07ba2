"""Guards every tool call of a LangChain agent."""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langgraph.types import Command, interrupt

from .. import Guard
from ._gate import Call

Result = ToolMessage | Command[Any]


class GuardMiddleware(AgentMiddleware):
    """An ask interrupts the graph as `HumanInTheLoopMiddleware` does. List it after middleware that changes calls."""

    def __init__(self, guard: Guard) -> None:
        super().__init__()
        self.guard = guard

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Result]) -> Result:
        return self._refusal(request) or handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Result]]
    ) -> Result:
        return self._refusal(request) or await handler(request)

    def _refusal(self, request: ToolCallRequest) -> ToolMessage | None:
        name, arguments, call_id = request.tool_call["name"], request.tool_call["args"], request.tool_call["id"]
        # The namespace names this step of this thread, and is the same when the step is resumed.
        step = request.runtime.config.get("configurable", {}).get("checkpoint_ns")
        call = Call(self.guard, "LangChain", (step, call_id), name, arguments)
        ruling = call.waiting() or call.decide()
        note = ""
        if ruling.verdict == "ask":
            question = {
                "action_requests": [{"name": name, "args": arguments, "description": ruling.reason}],
                "review_configs": [{"action_name": name, "allowed_decisions": ["approve", "reject"]}],
            }
            match interrupt(question):
                case True | {"decisions": [{"type": "approve"}]}:
                    approved = True
                case {"decisions": [{"message": str(message)}]}:
                    approved, note = False, f"\n{message}"
                case _:
                    approved = False
            ruling = call.decide(approved)
        if ruling.verdict == "allow":
            return None
        return ToolMessage(ruling.reason + note, name=name, tool_call_id=call_id, status="error")
