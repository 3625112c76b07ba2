"""Guards every tool call of the Claude Agent SDK."""

from dataclasses import replace
from typing import Any, cast

from claude_agent_sdk import (
    ClaudeAgentOptions,
    HookContext,
    HookInput,
    HookJSONOutput,
    HookMatcher,
    PermissionResult,
    PermissionResultAllow,
    PermissionResultDeny,
    PreToolUseHookInput,
    ToolPermissionContext,
)

from .. import Guard
from ._gate import Call, Recent

FRAMEWORK = "Claude Agent SDK"


def guard_options(guard: Guard, options: ClaudeAgentOptions) -> ClaudeAgentOptions:
    """A copy of `options` with the guard as a hook. An ask goes to its `can_use_tool`, and is refused without one."""
    ask_person = options.can_use_tool
    # The permission callback is not told the shell's folder.
    folders: Recent[str | None, str] = Recent()

    async def before_tool(given: HookInput, tool_use_id: str | None, context: HookContext) -> HookJSONOutput:
        event = cast(PreToolUseHookInput, given)
        call = Call(guard, FRAMEWORK, event["tool_use_id"], event["tool_name"], event["tool_input"], event["cwd"])
        ruling = call.decide()
        folders.put(event["tool_use_id"], event["cwd"])
        # An explicit allow skips the SDK's prompt, which must stay wherever it is more than a permission check.
        keeps_prompt = event.get("permission_mode") == "plan" or ruling.needs_sandbox
        if ruling.verdict == "allow" and (keeps_prompt or not guard._may_skip_prompt(event["tool_name"])):
            return {}
        return {
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": ruling.verdict,
                "permissionDecisionReason": ruling.reason,
            }
        }

    async def can_use_tool(name: str, arguments: dict[str, Any], context: ToolPermissionContext) -> PermissionResult:
        assert ask_person is not None
        cwd = folders.take(context.tool_use_id)
        result = await ask_person(name, arguments, context)
        if not isinstance(result, PermissionResultAllow):
            Call(guard, FRAMEWORK, context.tool_use_id, name, arguments, cwd).decide(approved=False)
            return result
        arguments = arguments if result.updated_input is None else result.updated_input
        ruling = Call(guard, FRAMEWORK, context.tool_use_id, name, arguments, cwd).decide(approved=True)
        return result if ruling.verdict == "allow" else PermissionResultDeny(message=ruling.reason)

    hooks = dict(options.hooks or {})
    hooks["PreToolUse"] = [*hooks.get("PreToolUse", []), HookMatcher(hooks=[before_tool], on_failure="block")]
    return replace(options, hooks=hooks, can_use_tool=None if ask_person is None else can_use_tool)
