//! Clauses and calls that count wherever they stand, even in a statement that does not parse.

use alloc::vec::Vec;

use sqlparser::keywords::Keyword as K;

use super::{
    Act, Dialect, Reader, functions,
    names::Name,
    token::{Kind, Token},
};

impl Reader {
    /// sqlparser rejects some of these and takes others for an alias, so they are read from the tokens.
    pub(super) fn clauses(&mut self, tokens: &[Token<'_>]) {
        let (mut previous, mut has_output) = (Token::BLANK, false);
        (self.has_condition, self.has_loose_alternative) = (false, false);
        self.unions.clear();
        // Whether a SELECT stands at this level of brackets, and at each level around it.
        let (mut in_select, mut outer) = (false, Vec::new());
        for (index, token) in tokens.iter().enumerate() {
            let rest = tokens.get(index + 1..).unwrap_or_default();
            let next = rest.first().unwrap_or(&Token::BLANK);
            let is_before_string = || rest.get(1).is_some_and(|token| token.kind == Kind::String);
            match token.kind {
                Kind::Open => outer.push(core::mem::take(&mut in_select)),
                Kind::Close => in_select = outer.pop().unwrap_or_default(),
                _ => in_select |= matches!(token.keyword, K::SELECT | K::TABLE | K::VALUES | K::FROM),
            }
            has_output |= token.keyword == K::OUTPUT;
            self.has_condition |= matches!(token.keyword, K::UPDATE | K::DELETE | K::MERGE);
            let act = match token.keyword {
                _ if previous.kind == Kind::Dot => None,
                K::CALL if previous.text == "|>" => Some(Act::Dynamic),
                K::INTO if next.is_any("outfile dumpfile") && is_before_string() => Some(Act::ServerFiles),
                K::INTO if next.text.starts_with('@') => Some(Act::Setting),
                K::INTO if previous.is_any("insert merge replace") && index < 2 => None,
                K::INTO
                    if self.dialect.may_be(Dialect::Mssql)
                        && has_output
                        && !in_select
                        && previous.keyword != K::INSERT =>
                {
                    self.name_after(Act::Insert, rest, tokens);
                    None
                }
                K::INTO if in_select || previous.kind == Kind::Close => {
                    self.name_after(Act::Schema, rest, tokens);
                    None
                }
                K::FOR if next.is_any("update share no key") => Some(Act::Lock),
                K::LOCK if next.keyword == K::IN => Some(Act::Lock),
                K::VALUE if previous.keyword == K::NEXT && next.keyword == K::FOR => Some(Act::Advance),
                K::PROGRAM
                    if previous.is_any("to from")
                        && next.kind == Kind::String
                        && self.dialect.may_be(Dialect::Postgres) =>
                {
                    Some(Act::ServerProgram)
                }
                // To Snowflake, this arrow starts another statement.
                keyword if previous.text == "->>" && self.dialect == Dialect::Generic && keyword != K::NoKeyword => {
                    Some(Act::Ambiguous)
                }
                _ if token.is("bulk") && previous.text == "(" && self.dialect == Dialect::Mssql => {
                    Some(Act::ServerFiles)
                }
                _ if self.dialect == Dialect::Mssql && token.is_any("updlock xlock tablockx holdlock") => {
                    Some(Act::Lock)
                }
                _ => None,
            };
            if let Some(act) = act {
                self.mark(act, &[*token, if rest.is_empty() { *token } else { *next }]);
            }
            previous = *token;
        }
    }

    /// Finds the tables, and the functions with known effects, in tokens that have no tree.
    pub(super) fn scan(&mut self, tokens: &[Token<'_>]) {
        for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_name()) {
            let previous = tokens.get(index.wrapping_sub(1)).unwrap_or(&Token::BLANK);
            let has_arguments = tokens.get(index + 1).is_some_and(|next| next.text == "(");
            let is_procedure = || token.text.as_bytes().windows(2).take(3).any(|pair| pair.eq_ignore_ascii_case(b"p_"));
            let is_defined = matches!(
                previous.keyword,
                K::TABLE | K::EXISTS | K::INTO | K::REFERENCES | K::FUNCTION | K::VIEW | K::INDEX
            );
            if (has_arguments || is_procedure()) && !is_defined {
                let name = token.content();
                match functions::act_of(self.dialect, &name) {
                    Some(Act::ReadFile | Act::WriteFile) => self.note(Act::ServerFiles, name, token.span()),
                    Some(act) => self.note(act, name, token.span()),
                    None => {}
                }
            }
            let is_table = match previous.keyword {
                K::REFERENCES | K::LIKE | K::INHERIT | K::CLONE | K::JOIN => true,
                K::TABLE | K::ON | K::FROM => index > 1 && token.keyword == K::NoKeyword && !has_arguments,
                _ => false,
            };
            let is_grantee =
                previous.keyword == K::FROM && tokens.first().is_some_and(|verb| verb.keyword == K::REVOKE);
            if is_table && !is_grantee {
                let name = split_name(tokens.get(index..).unwrap_or_default()).0;
                self.note_name(Act::Mention, Name::of_tokens(self.dialect, name));
            }
        }
    }

    /// Finds the changes in tokens that have no tree. They ask anyway, but a policy may deny them.
    pub(super) fn scan_changes(&mut self, tokens: &[Token<'_>]) {
        for (index, token) in tokens.iter().enumerate() {
            let previous = tokens.get(index.wrapping_sub(1)).unwrap_or(&Token::BLANK);
            let act = match token.keyword {
                _ if matches!(previous.keyword, K::FOR | K::ON | K::KEY) || previous.kind == Kind::Dot => continue,
                K::INSERT | K::UPDATE | K::DELETE | K::MERGE => Act::ChangeOther,
                K::DROP | K::TRUNCATE => Act::Destroy,
                K::CREATE | K::ALTER => Act::Define,
                K::GRANT | K::REVOKE => Act::Privileges,
                _ => continue,
            };
            self.mark(act, tokens.get(index..tokens.len().min(index + 3)).unwrap_or_default());
        }
    }

    /// Notes an act on the names that `tokens` list, or else on the whole statement.
    pub(super) fn name_after(&mut self, act: Act, tokens: &[Token<'_>], statement: &[Token<'_>]) {
        let is_filler = |token: &&Token<'_>| token.is_any("if not exists table only concurrently temp temporary");
        let mut rest = tokens.get(tokens.iter().take(6).take_while(is_filler).count()..).unwrap_or_default();
        if !rest.first().is_some_and(Token::is_name) {
            return self.mark(act, statement);
        }
        loop {
            let (name, after) = split_name(rest);
            self.note_name(act, Name::of_tokens(self.dialect, name));
            match after {
                [comma, next, ..] if comma.kind == Kind::Comma && next.is_name() => {
                    rest = after.get(1..).unwrap_or_default()
                }
                _ => return,
            }
        }
    }
}

/// Splits off a name with its dots.
pub fn split_name<'t, 'a>(tokens: &'t [Token<'a>]) -> (&'t [Token<'a>], &'t [Token<'a>]) {
    let mut length = tokens.iter().take(1).filter(|token| token.is_name()).count();
    while matches!(tokens.get(length..length + 2), Some([dot, part]) if dot.kind == Kind::Dot && part.is_name()) {
        length += 2;
    }
    tokens.split_at(length)
}
