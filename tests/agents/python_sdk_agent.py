"""An agent on the Claude Agent SDK, guarded by the adapter. test_python_sdk.py runs it in a throwaway machine.

Usage: python_sdk_agent.py MODE ANSWER

ANSWER is what the person says: yes, no, absent, broken, or a path that they put in place of the call's own.
"""

import asyncio
import sys

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, PermissionResultAllow, PermissionResultDeny
from loadwall import Guard
from loadwall.adapters.claude_agent_sdk import guard_options

mode, answer = sys.argv[1:]


async def person(name, arguments, context):
    print("asked:", context.decision_reason)
    if answer == "broken":
        raise RuntimeError("planted")
    if answer == "no":
        return PermissionResultDeny(message="The person said no.")
    return PermissionResultAllow(updated_input=None if answer == "yes" else {**arguments, "file_path": answer})


async def main():
    guard = Guard(policy={"audit": {"path": "~/audit.jsonl"}})
    can_use_tool = None if answer == "absent" else person
    options = ClaudeAgentOptions(permission_mode=mode, setting_sources=[], can_use_tool=can_use_tool)
    async with ClaudeSDKClient(guard_options(guard, options)) as client:
        await client.query("MAIN")
        async for _ in client.receive_response():
            pass


asyncio.run(main())
