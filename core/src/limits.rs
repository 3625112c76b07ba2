//! The limits past which an action is denied. They count work, never time, so a verdict is the same on every run.

/// Bytes in one command, path, URL or file content.
pub const INPUT_BYTES: usize = 8 << 20;
/// Levels of nested commands, substitutions, wrappers and function calls. Starting a shell takes two.
pub const DEPTH: u32 = 64;
/// Words from one brace expansion.
pub const BRACE_WORDS: usize = 4096;
/// Words, word parts and commands in one input.
pub const SYNTAX_NODES: usize = 3_000_000;
/// Steps that loops, function calls and expansions may add to a single pass over the input.
pub const EXTRA_STEPS: usize = 500_000;

/// Commands, paths and addresses in one tool call.
pub const TOOL_TASKS: usize = 4096;

/// Effects of one action.
pub const EFFECTS: usize = 1_000_000;

/// Bytes that the syntax tree and the analysis may reserve.
pub const MEMORY_BYTES: usize = 600 << 20;

/// A limit that an action went past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Limit {
    Size,
    Depth,
    Braces,
    Work,
    Memory,
    ToolTasks,
}
