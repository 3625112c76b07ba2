//! Subagents' returns.
