"""Guards every tool call of a Pydantic AI agent."""

from dataclasses import dataclass
from typing import Any

from pydantic_ai import ApprovalRequired, RunContext, ToolDefinition, ToolFailed
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.messages import ToolCallPart
from pydantic_core import to_jsonable_python

from .. import Guard
from ._gate import Call


@dataclass
class GuardCapability(AbstractCapability[Any]):
    """An ask ends the run with `DeferredToolRequests`, which must be among the agent's output types."""

    guard: Guard

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_ordering(self) -> CapabilityOrdering:
        # Other capabilities may change the arguments.
        return CapabilityOrdering(position="innermost")

    async def before_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any]
    ) -> dict[str, Any]:
        validated = to_jsonable_python(args, serialize_unknown=True)
        # A tool whose one parameter is a model shows that model's fields as its arguments.
        match list(validated.items()):
            case [(name, dict(fields))] if name not in tool_def.parameters_json_schema.get("properties", {}):
                validated = fields
        judged = Call(self.guard, "Pydantic AI", call.tool_call_id, call.tool_name, validated)
        ruling = judged.decide(True if ctx.tool_call_approved else None)
        if ruling.verdict == "ask":
            raise ApprovalRequired(metadata={"reason": ruling.reason})
        if ruling.verdict == "deny":
            raise ToolFailed(ruling.reason)
        return args
