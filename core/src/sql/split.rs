//! Groups tokens into statements, and notices where the engines would disagree on them.

use alloc::{string::String, vec::Vec};

use sqlparser::keywords::Keyword as K;

use super::{
    Act, Dialect, Reader,
    lexer::Lexer,
    token::{Kind, Token},
};
use crate::Span;

/// Words that SQL Server reserves and that start a statement, which needs no semicolon before it.
const TSQL_STARTS: &str = "alter backup begin checkpoint close commit create dbcc deallocate declare delete deny drop \
    exec execute goto grant insert kill merge open print raiserror readtext reconfigure restore revert revoke rollback \
    save set setuser shutdown truncate update updatetext use waitfor while writetext";

impl Reader {
    pub(super) fn text(&mut self, text: &str) {
        self.statements(text);
        if self.dialect == Dialect::Generic {
            self.compare_engines(text);
        }
    }

    fn statements(&mut self, text: &str) {
        let mut tokens = Vec::with_capacity(text.len().min(1024) / 3);
        let mut depth = 0_usize;
        for token in Lexer::new(text, self.dialect) {
            let is_end = match token.kind {
                Kind::Comment => continue,
                Kind::Semicolon => true,
                Kind::Operator => self.dialect == Dialect::Snowflake && token.text == "->>",
                Kind::Word => depth == 0 && self.dialect.may_be(Dialect::Mssql) && self.starts_anew(&tokens, &token),
                _ => false,
            };
            if self.is_past_limit() {
                return;
            }
            if is_end && !tokens.is_empty() {
                self.statement(&tokens);
                tokens.clear();
                depth = 0;
            }
            match token.kind {
                Kind::Semicolon | Kind::Operator if is_end => continue,
                Kind::Open => depth += 1,
                Kind::Close => depth = depth.saturating_sub(1),
                _ => {}
            }
            tokens.push(token);
        }
        self.statement(&tokens);
    }

    /// Whether SQL Server would end the statement of `before` at `word`.
    fn starts_anew(&self, before: &[Token<'_>], word: &Token<'_>) -> bool {
        let (Some(first), Some(last)) = (before.first(), before.last()) else { return false };
        let awaits_more = matches!(last.kind, Kind::Comma | Kind::Dot)
            || (last.kind == Kind::Operator && !matches!(last.text, "*" | ":"))
            || matches!(last.keyword, K::SELECT | K::AS | K::BY | K::WHERE | K::AND | K::OR | K::ON | K::FOR | K::THEN);
        if awaits_more {
            return false;
        }
        match (first.keyword, word.keyword) {
            (K::SELECT | K::WITH, K::SELECT) if self.dialect == Dialect::Mssql => {
                (last.kind != Kind::Close || first.keyword == K::SELECT)
                    && !matches!(last.keyword, K::UNION | K::ALL | K::EXCEPT | K::INTERSECT)
            }
            (K::DECLARE | K::SET | K::USE, K::SELECT) => true,
            // These take such words as clauses, and ask whatever follows.
            (K::ALTER | K::GRANT | K::REVOKE | K::DENY | K::CREATE, _) => false,
            (K::UPDATE | K::MERGE | K::INSERT | K::WITH, K::SET) if before.iter().rev().take(64).any(is_update) => {
                false
            }
            (K::INSERT, K::UPDATE) if last.is_any("do key") => false,
            (K::WITH, K::INSERT | K::UPDATE | K::DELETE | K::MERGE) if last.kind == Kind::Close => false,
            (_, K::FROM | K::WHERE | K::AND | K::AS | K::ON | K::BY) => false,
            _ => word.is_any(TSQL_STARTS),
        }
    }

    /// Reads the text again as each engine that would find other strings, comments or statements in it.
    fn compare_engines(&mut self, text: &str) {
        let signs = ['\\', '#', '$', '[', '`', '\r', '@'];
        if !text.contains(signs) && !"-- /* // ''' \"\"\"".split(' ').any(|sign| text.contains(sign)) {
            return;
        }
        for engine in Dialect::ENGINES {
            let (mut ours, mut theirs) = (boundaries(text, Dialect::Generic), boundaries(text, engine));
            let difference = loop {
                match (ours.next(), theirs.next()) {
                    (None, None) => break None,
                    (one, other) if one != other => break one.into_iter().chain(other).min(),
                    _ => {}
                }
            };
            if let Some(span) = difference {
                self.note(Act::Ambiguous, String::new(), span);
                let mut reader = Self::new(engine, Self::DEEPEST_QUOTING);
                reader.statements(text);
                let is_doubt = |act| matches!(act, Act::Unreadable | Act::UnknownFunction);
                self.found.extend(reader.found.into_iter().filter(|found| !is_doubt(found.act)));
            }
        }
    }
}

fn is_update(token: &Token<'_>) -> bool {
    token.keyword == K::UPDATE
}

/// The tokens that hide text or end a statement. A quoted name of plain words hides nothing.
fn boundaries(text: &str, dialect: Dialect) -> impl Iterator<Item = Span> {
    let is_plain = |name: &str| name.chars().all(|c| c.is_alphanumeric() || " _.,:[]`".contains(c));
    Lexer::new(text, dialect).filter_map(move |token| match token.kind {
        Kind::Quoted if is_plain(token.text) => None,
        Kind::Stray if matches!(token.text, "`" | "@") => None,
        // Prefixes such as `N` are a word to some engines.
        Kind::String => Some(Span::new(token.start as usize + token.text.find(['\'', '"', '$'])?, token.end())),
        Kind::Comment => Some(Span::new(token.start as usize, token.start as usize + token.text.trim_end().len())),
        Kind::Quoted | Kind::Semicolon | Kind::Stray => Some(token.span()),
        _ => None,
    })
}
