"""Decides, before an AI agent's tool call runs, whether it may: allow, ask a person, or deny."""

from ._native import Decision, Effect, Finding, Guard, __version__

__all__ = ["Decision", "Effect", "Finding", "Guard", "__version__"]
