"""Guards every tool of an MCP server."""

import json
from dataclasses import replace
from typing import Any

from mcp import MCPError
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, ElicitRequest, ElicitRequestFormParams, InputRequiredResult, TextContent
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from .. import Guard
from ._gate import Call

KEY = "loadwall"
NO_FIELDS = {"type": "object", "properties": {}}
Context = ServerRequestContext[Any, Any]


def guard_server(guard: Guard, server: MCPServer[Any]) -> None:
    """An ask becomes an elicitation, and is refused if the client takes none. Call it after adding other middleware."""

    async def middleware(ctx: Context, call_next: CallNext) -> HandlerResult:
        if ctx.method != "tools/call":
            return await call_next(ctx)
        params = dict(ctx.params or {})
        name, arguments = params.get("name"), params.get("arguments") or {}
        # The server reads a string that holds JSON as the list or object that a parameter wants.
        if isinstance(name, str) and isinstance(arguments, dict) and (tool := server._tool_manager.get_tool(name)):
            arguments = tool.fn_metadata.pre_parse_json(arguments)
        call = Call(guard, "MCP", None, name, arguments)

        shown, approved = _resume(params)
        ruling = call.decide(approved, shown)
        if ruling.verdict == "ask":
            if not _can_ask(ctx):
                return _error(ruling.unasked)
            shown, question = ruling.token, f"{name}: {ruling.reason}"
            if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
                request = ElicitRequest(params=ElicitRequestFormParams(message=question, requested_schema=NO_FIELDS))
                return InputRequiredResult(input_requests={KEY: request}, request_state=_state(shown, False, None))
            try:
                approved = (await ctx.session.elicit_form(question, NO_FIELDS, ctx.request_id)).action == "accept"
            except MCPError:
                return _error(ruling.unasked)
            ruling = call.decide(approved, shown)
        if ruling.verdict != "allow":
            return _error(ruling.reason)
        result = await call_next(replace(ctx, params=params))
        if approved and isinstance(result, dict) and result.get("resultType") == "input_required":
            # The tool has questions of its own, and the approval must last through their rounds.
            return {**result, "requestState": _state(shown, True, result.get("requestState"))}
        return result

    server.middleware.append(middleware)


def _state(token: str | None, is_approved: bool, tools_own: str | None) -> str:
    """The server seals this, and binds it to the call."""
    return KEY + json.dumps([token, is_approved, tools_own])


def _resume(params: dict[str, Any]) -> tuple[str | None, bool | None]:
    """Takes our part out of a retried call, and gives the token of the ask with its answer."""
    state = params.get("requestState") or ""
    if not state.startswith(KEY + "["):
        return None, None
    token, is_approved, params["requestState"] = json.loads(state.removeprefix(KEY))
    if is_approved:
        return token, True
    match params.pop("inputResponses", None):
        case {"loadwall": {"action": "accept"}}:
            return token, True
    return token, False


def _can_ask(ctx: Context) -> bool:
    elicitation = getattr(ctx.session.client_capabilities, "elicitation", None)
    return elicitation is not None and (elicitation.form is not None or elicitation.url is None)


def _error(reason: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=reason)], is_error=True)
