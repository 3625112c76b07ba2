//! Transactions and settings.

use alloc::string::String;

use sqlparser::keywords::Keyword as K;

use super::{
    Act, Reader,
    token::{Kind, Token, span_of},
};

impl Reader {
    pub(super) fn transaction(&mut self, verb: K, rest: &[Token<'_>], tokens: &[Token<'_>]) {
        let modes = "transaction tran work deferred isolation level serializable repeatable read committed uncommitted only deferrable not";
        let is_plain = rest.iter().all(|word| word.is_any(modes) || word.kind == Kind::Comma);
        let names_savepoint = rest.split_last().is_some_and(|(name, words)| {
            name.is_name() && words.iter().all(|word| word.is_any("to savepoint transaction work"))
        });
        let act = match verb {
            K::BEGIN | K::START if is_plain => {
                self.in_transaction = true;
                Act::Transaction
            }
            K::BEGIN | K::START if rest.iter().any(|word| word.is_any("immediate exclusive")) && rest.len() < 3 => {
                Act::Lock
            }
            K::BEGIN | K::START if rest.iter().any(|word| word.keyword == K::WRITE) => Act::Setting,
            K::BEGIN | K::START => return self.give_up(tokens),
            K::SAVEPOINT if names_savepoint => Act::Transaction,
            K::RELEASE | K::ROLLBACK if self.in_transaction && names_savepoint && !is_plain => Act::Transaction,
            _ if is_plain && core::mem::take(&mut self.in_transaction) => Act::Transaction,
            _ if is_plain || names_savepoint => Act::EndTransaction,
            _ => Act::Unreadable,
        };
        self.note(act, String::new(), span_of(tokens));
    }
}

/// What follows SET.
pub(super) fn setting(words: &[Token<'_>]) -> Act {
    let words =
        words.get(words.iter().take(1).filter(|word| word.is_any("local session")).count()..).unwrap_or_default();
    let is_value = |token: &Token<'_>| matches!(token.kind, Kind::Number | Kind::String | Kind::Word);
    let is_harmless = |name: &Token<'_>| {
        name.is_any(
            "statement_timeout lock_timeout timezone time_zone work_mem max_execution_time threads memory_limit",
        )
    };
    match words {
        [what, read, only] if what.keyword == K::TRANSACTION && read.keyword == K::READ && only.keyword == K::ONLY => {
            Act::Transaction
        }
        [name, to, value] if is_harmless(name) && (to.text == "=" || to.keyword == K::TO) && is_value(value) => {
            Act::SessionSetting
        }
        [time, zone, value] if time.keyword == K::TIME && zone.keyword == K::ZONE && is_value(value) => {
            Act::SessionSetting
        }
        [names, value] if names.is("names") && value.is_any("utf8 utf8mb4") => Act::SessionSetting,
        _ => Act::Setting,
    }
}
