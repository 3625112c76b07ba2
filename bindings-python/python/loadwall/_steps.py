"""Awaits the callbacks of `Guard.authorize_async`, on any event loop."""

from collections.abc import Awaitable, Callable, Mapping
from os import PathLike

from ._native import Decision, Guard, Request

Callback = Callable[[Request], object]


async def authorize(
    guard: Guard,
    action: Mapping[str, object],
    approver: Callback | None,
    reviewer: Callback | None,
    cwd: str | PathLike[str] | None,
) -> Decision:
    step = guard._begin(action, cwd, approver is not None, reviewer is not None)
    while not isinstance(step, Decision):
        callback = reviewer if step.is_review else approver
        try:
            reply = callback(step.request) if callback is not None else None
            if isinstance(reply, Awaitable):
                reply = await reply
        except Exception as error:
            step = step.fail(error)
        except BaseException as error:
            # A cancelled question is logged as a refusal.
            step.fail(error)
            raise
        else:
            step = step.resume(reply)
    return step
