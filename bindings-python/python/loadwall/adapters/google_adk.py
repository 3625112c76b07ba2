"""Guards every tool call of a Google ADK app."""

from typing import Any

from google.adk.plugins.base_plugin import BasePlugin
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.tool_context import ToolContext

from .. import Guard
from ._gate import Call


class GuardPlugin(BasePlugin):
    """An ask becomes an `adk_request_confirmation` call. List it after plugins that change arguments."""

    def __init__(self, guard: Guard, name: str = "loadwall") -> None:
        super().__init__(name)
        self.guard = guard

    async def before_tool_callback(
        self, *, tool: BaseTool, tool_args: dict[str, Any], tool_context: ToolContext
    ) -> dict[str, Any] | None:
        call = Call(self.guard, "Google ADK", tool_context.function_call_id, tool.name, tool_args)
        confirmation = tool_context.tool_confirmation
        ruling = call.decide(None if confirmation is None else confirmation.confirmed)
        if ruling.verdict == "ask":
            tool_context.request_confirmation(hint=ruling.reason)
            tool_context.actions.skip_summarization = True
        return None if ruling.verdict == "allow" else {"error": ruling.reason}
