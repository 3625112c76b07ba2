//! The rules for SQL. Neither trust nor a sandbox waives them, since a database is not the project's own.

use super::{Judge, shortened};
use crate::{
    EffectKind, Trust,
    rules::Rule,
    sql::{Act, Effect},
    text::Text,
};

impl<'a> Judge<'_, 'a> {
    pub(super) fn sql(&mut self, effect: Effect, subject: Text<'a>) {
        let (rules, act, name) = (&self.policy.sql, effect.act, subject.raw());
        if act == Act::UnknownFunction
            && rules.knows_function(name, effect)
            && !self.policy.insists_on(Rule::UnknownSqlFunction)
        {
            return;
        }
        let subject = if name.is_empty() { self.words() } else { shortened(name) };
        if rules.limits_tables() {
            let is_permitted = match act {
                Act::EnterSchema | Act::Use => rules.permits_schema(name),
                // Which tables these use cannot be told.
                Act::ReadAny | Act::Dynamic | Act::Unreadable | Act::Ambiguous | Act::OtherServer => false,
                _ => !act.is_on_table() || rules.permits_table(name, effect),
            };
            if !is_permitted {
                self.find(Rule::SqlTable, subject, false);
            }
        }
        let Some((kind, rule)) = kind_and_rule(act) else { return };
        self.effect(kind, subject);
        let is_row_change = matches!(act, Act::Insert | Act::InsertInFile | Act::Change | Act::Advance);
        let is_beyond_access = match kind {
            EffectKind::ChangeSchema | EffectKind::LoseWork | EffectKind::RaisePrivileges => rules.limits_access(),
            EffectKind::ChangeRows | EffectKind::ChangeSetting | EffectKind::ChangeSystem | EffectKind::Network => {
                rules.is_read_only()
            }
            _ => act == Act::Lock && rules.is_read_only(),
        };
        if is_beyond_access {
            self.find(Rule::SqlBeyondAccess, subject, false);
        }
        let rule = match rule {
            _ if is_row_change && rules.passes_rows() && !rule.is_some_and(|rule| self.policy.insists_on(rule)) => None,
            None if self.context.trust == Trust::Untrusted => Some(Rule::Untrusted),
            rule => rule,
        };
        if let Some(rule) = rule {
            self.find(rule, subject, false);
        }
    }
}

fn kind_and_rule(act: Act) -> Option<(EffectKind, Option<Rule>)> {
    let (kind, rule) = match act {
        Act::Mention | Act::EnterSchema | Act::ReadInput => return None,
        Act::Read | Act::ReadAny | Act::Inspect => return Some((EffectKind::ReadTable, None)),
        Act::InsertInFile => return Some((EffectKind::ChangeRows, None)),
        Act::Transaction => return Some((EffectKind::Transaction, None)),
        Act::Insert => (EffectKind::ChangeRows, Rule::SqlInsert),
        Act::Change | Act::Advance | Act::ChangeOther => (EffectKind::ChangeRows, Rule::SqlChange),
        Act::ChangeAll => (EffectKind::ChangeRows, Rule::SqlChangeAll),
        Act::Schema | Act::Define => (EffectKind::ChangeSchema, Rule::SqlSchema),
        Act::Destroy => (EffectKind::LoseWork, Rule::SqlDestroy),
        Act::Privileges => (EffectKind::RaisePrivileges, Rule::SqlPrivileges),
        Act::Setting | Act::SessionSetting | Act::Use => (EffectKind::ChangeSetting, Rule::SqlSetting),
        Act::EndTransaction => (EffectKind::Transaction, Rule::SqlTransaction),
        Act::Lock => (EffectKind::Transaction, Rule::SqlLock),
        Act::Administer => (EffectKind::ChangeSystem, Rule::SqlAdminister),
        Act::ReadFile | Act::WriteFile | Act::Attach | Act::ServerFiles => {
            (EffectKind::ServerFile, Rule::SqlServerFile)
        }
        Act::ServerProgram => (EffectKind::RunCode, Rule::SqlServerProgram),
        Act::OtherServer => (EffectKind::Network, Rule::SqlOtherServer),
        Act::UnknownFunction => (EffectKind::Unknown, Rule::UnknownSqlFunction),
        Act::Dynamic => (EffectKind::Unknown, Rule::UnknownSqlCode),
        Act::Ambiguous => (EffectKind::Unknown, Rule::UnknownSqlDialect),
        Act::Unreadable | Act::TooDeep => (EffectKind::Unknown, Rule::UnknownSqlSyntax),
    };
    Some((kind, Some(rule)))
}
