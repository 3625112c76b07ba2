"""Guards the function tools of the OpenAI Agents SDK."""

import copy
import json
from collections.abc import Iterable
from typing import Any

from agents import FunctionTool, RunContextWrapper, ToolApprovalItem, ToolGuardrailFunctionOutput, ToolInputGuardrail
from agents.tool_guardrails import ToolInputGuardrailData

from .. import Guard
from ._gate import Call, Recent, Ruling


def guard_tools(guard: Guard, tools: Iterable[FunctionTool]) -> list[FunctionTool]:
    """Guarded copies of `tools`. An ask becomes one of the run's `interruptions`."""
    return [_guarded(guard, tool) for tool in tools]


def _guarded(guard: Guard, tool: FunctionTool) -> FunctionTool:
    if not isinstance(tool, FunctionTool):
        raise TypeError(f"only a FunctionTool can be guarded, not {type(tool).__name__}")
    # Deciding again in the guardrail would log the call twice, and find a once-grant spent.
    rulings: Recent[bytes, Ruling] = Recent()

    def call_of(call_id: str, arguments: object) -> Call:
        return Call(guard, "OpenAI Agents SDK", call_id, tool.qualified_name, arguments)

    async def needs_approval(context: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str) -> bool:
        call = call_of(call_id, arguments)
        ruling = call.decide()
        rulings.put(call.key(), ruling)
        if ruling.verdict != "allow":
            return ruling.verdict == "ask"
        own = tool.needs_approval
        wanted = own(context, arguments, call_id) if callable(own) else own
        return wanted if isinstance(wanted, bool) else await wanted

    def guardrail(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        context = data.context
        try:
            call = call_of(context.tool_call_id, json.loads(context.tool_arguments or "{}"))
        except (ValueError, RecursionError):
            return ToolGuardrailFunctionOutput.reject_content("Loadwall denied this: the arguments are not JSON.")
        earlier = rulings.take(call.key())
        approved = _answer(data)
        # A run can be set to try its guardrails before it pauses too.
        will_pause = approved is None and earlier is not None and earlier.verdict == "ask"
        ruling = earlier if approved is None and earlier is not None and not will_pause else call.decide(approved)
        if ruling.verdict == "allow" or (ruling.verdict == "ask" and will_pause):
            return ToolGuardrailFunctionOutput.allow()
        return ToolGuardrailFunctionOutput.reject_content(ruling.unasked if ruling.verdict == "ask" else ruling.reason)

    guarded = copy.copy(tool)
    guarded.needs_approval = needs_approval
    guarded.tool_input_guardrails = [*(tool.tool_input_guardrails or []), ToolInputGuardrail(guardrail, "loadwall")]
    if not callable(tool.needs_approval):
        # The SDK pauses without consulting `needs_approval` whenever its own invoker fills in a default or a type.
        invoke = guarded.on_invoke_tool
        guarded.on_invoke_tool = lambda context, arguments: invoke(context, arguments)
    return guarded


def _answer(data: ToolInputGuardrailData) -> bool | None:
    context, namespace = data.context, data.context.tool_namespace
    if context.tool_call is None:
        return None
    # An answer belongs to one agent's call, and is found only by that.
    item = ToolApprovalItem(data.agent, context.tool_call, tool_name=context.tool_name, tool_namespace=namespace)
    return context.get_approval_status(
        context.tool_name, context.tool_call_id, tool_namespace=namespace, current_invocation=item
    )
