//! CREATE, ALTER and DROP.

use sqlparser::keywords::Keyword as K;

use super::{
    Act, Reader,
    names::starts_with,
    statements::outside_brackets,
    token::{Kind, Token},
};

/// What creating the thing that `word` names would do.
fn object(word: &Token<'_>) -> Option<Act> {
    first_match! { |words| word.is_any(words);
        "table view index schema sequence" => Act::Schema,
        "user role group login policy privileges secret credential authorization" => Act::Privileges,
        "system session" => Act::Setting,
        "server subscription" => Act::OtherServer,
        "assembly" => Act::ServerProgram,
        "database function procedure proc trigger virtual foreign external type domain extension macro rule event \
         owned tablespace aggregate operator language stage task" => Act::Define,
    }
}

impl Reader {
    pub(super) fn definition(&mut self, verb: K, rest: &[Token<'_>], tokens: &[Token<'_>]) {
        let found = rest.iter().enumerate().take(12).find_map(|(index, word)| Some((object(word)?, index + 1)));
        let (act, name) = found.unwrap_or((Act::Define, rest.len()));
        let (kind, named) = rest.split_at(name);
        let kind = kind.last().map_or(K::NoKeyword, |word| word.keyword);
        let drops_data = |pair: &[Token<'_>]| matches!(pair, [verb, what] if verb.is_any("drop truncate") && !what.is_any("default not constraint index key foreign primary"));
        let replaces_table =
            rest.get(..3).is_some_and(|words| words.iter().all(|word| word.is_any("or replace table")));
        let on = named.iter().position(|word| word.keyword == K::ON).and_then(|on| named.get(on + 1..));
        match (act, on) {
            (Act::Privileges | Act::Setting | Act::ServerProgram, _) => self.mark(act, tokens),
            (_, Some(table)) if kind == K::INDEX => self.name_after(act, table, tokens),
            _ if verb == K::DROP || replaces_table => self.name_after(Act::Destroy, named, tokens),
            _ if verb == K::ALTER && named.windows(2).any(drops_data) => self.name_after(Act::Destroy, named, tokens),
            _ => self.name_after(act, named, tokens),
        }
        for pair in named.windows(2) {
            if let [word, value] = pair {
                self.option(word, value, act);
            }
        }
        let query = outside_brackets(named).find(|(_, word)| word.keyword == K::AS).map(|(index, _)| index + 1);
        match query.and_then(|start| named.split_at_checked(start)) {
            Some((head, query)) if verb == K::CREATE && matches!(kind, K::TABLE | K::VIEW) => {
                let ending =
                    query.iter().rev().take_while(|word| word.is_any("with no data cascaded local check option"));
                let length =
                    ending.enumerate().find(|(_, word)| word.keyword == K::WITH).map_or(0, |(index, _)| index + 1);
                self.scan(head.get(1..).unwrap_or_default());
                self.query(query.get(..query.len() - length).unwrap_or_default());
            }
            // A default is not worked out now, and the statement asks anyway.
            _ => {
                let first_found = self.found.len();
                self.scan(tokens);
                self.forget(first_found, |act| act == Act::Advance);
            }
        }
    }

    /// Two adjacent tokens of a definition, which may bring in a program or a file.
    fn option(&mut self, word: &Token<'_>, value: &Token<'_>, object: Act) {
        let is_native = || {
            let language = value.content().to_lowercase();
            super::is_among(&language, "c internal plsh") || (language.starts_with("pl") && language.ends_with('u'))
        };
        let runs_program = match word.keyword {
            K::LANGUAGE => matches!(object, Act::Define | Act::Dynamic) && is_native(),
            K::PROGRAM => value.kind == Kind::String,
            _ if object == Act::Setting => {
                let name = word.content().to_lowercase();
                name.ends_with("_command") || name.ends_with("_libraries")
            }
            _ => word.is("soname") && value.kind == Kind::String,
        };
        let names_file = (word.is("filename") && (value.kind == Kind::String || value.text == "="))
            || (word.keyword == K::USING && (value.is_any("csv zipfile") || starts_with(value.text, "fsdir")));
        if runs_program {
            self.mark(Act::ServerProgram, &[*word, *value]);
        } else if names_file && object == Act::Define {
            self.mark(Act::ServerFiles, &[*word, *value]);
        } else if word.keyword == K::AS && value.kind == Kind::String && object == Act::Define {
            self.quoted.push((value.content(), value.span()));
        }
    }

    /// A procedure, a prepared statement or a block of code.
    pub(super) fn dynamic(&mut self, tokens: &[Token<'_>]) {
        self.mark(Act::Dynamic, tokens);
        for pair in tokens.windows(2) {
            if let [word, value] = pair {
                self.option(word, value, Act::Dynamic);
                self.quoted.extend((value.kind == Kind::String).then(|| (value.content(), value.span())));
            }
        }
    }
}
