//! Keeps hostile TOML from overflowing the stack.

use toml_parser::{Source, lexer::TokenKind};

/// Where `toml` passes this many open brackets, or 60 levels that way and by dotted keys. The library limits the two
/// apart, but together they multiply.
pub fn too_deep_at(toml: &str, most_brackets: usize) -> Option<usize> {
    const MOST_LEVELS: usize = 60;
    // For each open bracket, the depth at which its keys start.
    let mut starts = alloc::vec::Vec::new();
    let mut depth = 0;
    Source::new(toml).lex().find_map(|token| {
        match token.kind() {
            TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => {
                depth += 1;
                starts.push(depth);
            }
            TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket => _ = starts.pop(),
            TokenKind::Dot => depth += 1,
            TokenKind::Comma | TokenKind::Newline => depth = starts.last().copied().unwrap_or(0),
            _ => {}
        }
        (starts.len() > most_brackets || depth > MOST_LEVELS).then(|| token.span().start())
    })
}
