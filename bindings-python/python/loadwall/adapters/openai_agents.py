"""Guards the function and shell tools of the OpenAI Agents SDK."""

import copy
import json
import shlex
from collections.abc import Awaitable, Iterable
from inspect import isawaitable
from typing import Any

from agents import (
    FunctionTool,
    RunContextWrapper,
    ShellActionRequest,
    ShellCommandRequest,
    ShellResult,
    ShellTool,
    Tool,
    ToolApprovalItem,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
)
from agents.tool_guardrails import ToolInputGuardrailData

from .. import Guard
from ._gate import Call, Recent, Ruling

FRAMEWORK = "OpenAI Agents SDK"


def guard_tools(guard: Guard, tools: Iterable[Tool]) -> list[Tool]:
    """Guarded copies of `tools`. An ask becomes one of the run's `interruptions`."""
    return [_function(guard, tool) if isinstance(tool, FunctionTool) else _shell(guard, tool) for tool in tools]


async def _pauses(call: Call, rulings: Recent[bytes, Ruling], own: object, *given: object) -> bool:
    """Whether the guard, or else the tool's `own` setting, wants approval."""
    ruling = call.decide()
    rulings.put(call.key(), ruling)
    if ruling.verdict != "allow":
        return ruling.verdict == "ask"
    wanted = own(*given) if callable(own) else own
    return bool(await wanted if isawaitable(wanted) else wanted)


def _function(guard: Guard, tool: FunctionTool) -> FunctionTool:
    # Deciding again in the guardrail would log the call twice, and find a once-grant spent.
    rulings: Recent[bytes, Ruling] = Recent()

    def call_of(call_id: str, arguments: object) -> Call:
        return Call(guard, FRAMEWORK, call_id, tool.qualified_name, arguments)

    async def needs_approval(context: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str) -> bool:
        return await _pauses(call_of(call_id, arguments), rulings, tool.needs_approval, context, arguments, call_id)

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


def _shell(guard: Guard, tool: Tool) -> ShellTool:
    if not isinstance(tool, ShellTool) or tool.executor is None:
        raise TypeError(f"only function tools and local shell tools can be guarded, not this {type(tool).__name__}")
    execute = tool.executor
    rulings: Recent[bytes, Ruling] = Recent()

    def call_of(call_id: str, commands: list[str]) -> Call:
        # An executor may give each command a shell of its own, or give them all one.
        apart = [f"bash -c -- {shlex.quote(command)}" for command in commands if len(commands) > 1]
        return Call(guard, FRAMEWORK, call_id, "shell", {"command": "\n".join([*apart, *commands])})

    async def needs_approval(context: RunContextWrapper[Any], action: ShellActionRequest, call_id: str) -> bool:
        return await _pauses(call_of(call_id, action.commands), rulings, tool.needs_approval, context, action, call_id)

    def executor(request: ShellCommandRequest) -> str | ShellResult | Awaitable[str | ShellResult]:
        call = call_of(request.data.call_id, request.data.action.commands)
        earlier = rulings.take(call.key())
        approved = request.ctx_wrapper.is_tool_approved(tool.name, request.data.call_id)
        ruling = earlier if approved is None and earlier is not None else call.decide(approved)
        if ruling.verdict != "allow":
            raise PermissionError(ruling.reason)
        return execute(request)

    guarded = copy.copy(tool)
    guarded.needs_approval, guarded.executor = needs_approval, executor
    return guarded
