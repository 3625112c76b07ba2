//! The `[sql]` section.

use alloc::{borrow::Cow, format, string::String, vec::Vec};

use serde::Deserialize;

use super::Authority;
use crate::sql::{Dialect, Effect, names};

/// What SQL may do, on its own and inside shell commands.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SqlSection {
    /// How far SQL may change a database. Without it, every change asks.
    access: Option<SqlAccess>,
    /// If given, any other table is denied. A name may have a schema and `*`: "orders", "sales.*". Without a schema it
    /// means the default one.
    allow_tables: Option<Vec<SqlName>>,
    /// Tables that are denied, in any letter case. A name may have a schema and `*`. Without a schema it means any.
    deny_tables: Vec<SqlName>,
    /// Your own functions that change nothing, so that calling them does not ask. A name may have a schema and `*`.
    functions: Vec<SqlName>,
}

/// How far SQL may change a database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum SqlAccess {
    /// Inserts pass, and so do updates and deletes with a real WHERE. Changes to the schema or privileges are denied.
    Rows,
    /// Every change is denied.
    ReadOnly,
}

/// The name of a table or function, with an optional schema. `*` stands for any characters within a part.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
pub struct SqlName {
    parts: Vec<String>,
    lower_case: Vec<String>,
}

impl TryFrom<String> for SqlName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parts: Vec<String> = names::parts(&text).into_iter().map(Cow::into_owned).collect();
        let is_bad = |part: &String| {
            part.is_empty() || part.trim() != part || part.contains([',', ';', '%', '?', '`', '\'', '"', '[', ']'])
        };
        if parts.iter().any(is_bad) {
            return Err(format!("{text:?} is not a SQL name: write one name, such as orders, sales.orders or sales.*"));
        }
        Ok(Self { lower_case: parts.iter().map(|part| part.to_lowercase()).collect(), parts })
    }
}

impl SqlName {
    /// Whether `name` is certainly what this names.
    fn covers(&self, name: &[Cow<'_, str>], effect: Effect) -> bool {
        let Some(((table, schemas), (own_table, own_schemas))) = name.split_last().zip(self.parts.split_last()) else {
            return false;
        };
        let is_match = |pattern: &str, part: &str| match effect.is_exact {
            true => matches(pattern, part),
            false => matches(&pattern.to_ascii_lowercase(), &part.to_ascii_lowercase()),
        };
        let default = names::default_schema(effect.dialect, table);
        let is_in_schema = match (own_schemas, schemas) {
            ([], _) if own_table == "*" => true,
            ([], [schema]) => default.is_some_and(|default| is_match(default, schema)),
            ([own], []) => own == "*" || default.is_some_and(|default| matches(&own.to_ascii_lowercase(), default)),
            (own, _) => own.len() == schemas.len() && own.iter().zip(schemas).all(|(own, part)| is_match(own, part)),
        };
        is_in_schema && is_match(own_table, table)
    }

    /// Whether the name with these parts, in lower case, could be what this names.
    fn may_cover(&self, schemas: &[Cow<'_, str>], table: &str, dialect: Dialect) -> bool {
        let Some((own_table, own_schemas)) = self.lower_case.split_last() else { return false };
        // Otherwise denying one schema would deny every name that has none.
        let is_in_schema = match own_schemas.last() {
            Some(own) if schemas.is_empty() && own_table == "*" => {
                matches(own, names::default_schema(dialect, table).unwrap_or_default())
            }
            _ => own_schemas.iter().rev().zip(schemas.iter().rev()).all(|(own, part)| {
                // DuckDB takes `database.table` too, and SQL Server `database..table`.
                matches(own, part.trim_end()) || part.is_empty() || (dialect == Dialect::Duckdb && own == "main")
            }),
        };
        // BigQuery's `events_*` reads every table that starts so.
        let is_wildcard = |(start, _): (&str, &str)| {
            let own_start = own_table.split('*').next().unwrap_or_default();
            own_start.starts_with(start) || (own_table.contains('*') && start.starts_with(own_start))
        };
        is_in_schema && (matches(own_table, table) || table.split_once('*').is_some_and(is_wildcard))
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    inside.and_then(|text| middle.split('*').try_fold(text, |text, piece| Some(text.split_once(piece)?.1))).is_some()
}

/// The sections of all layers.
#[derive(Clone, Debug, Default)]
pub struct SqlRules {
    /// The narrowest of any layer.
    access: Option<SqlAccess>,
    /// Whether a layer that may loosen lets row changes pass.
    passes_rows: bool,
    /// A table must be in every list.
    allowed: Vec<Vec<SqlName>>,
    denied: Vec<SqlName>,
    functions: Vec<SqlName>,
}

impl SqlRules {
    pub fn add(&mut self, section: &SqlSection, authority: Authority) {
        self.access = self.access.max(section.access);
        self.allowed.extend(section.allow_tables.clone());
        self.denied.extend_from_slice(&section.deny_tables);
        if authority == Authority::Loosens {
            self.passes_rows |= section.access == Some(SqlAccess::Rows);
            self.functions.extend_from_slice(&section.functions);
        }
    }

    pub fn limits_access(&self) -> bool {
        self.access.is_some()
    }

    pub fn is_read_only(&self) -> bool {
        self.access == Some(SqlAccess::ReadOnly)
    }

    pub fn passes_rows(&self) -> bool {
        self.passes_rows
    }

    pub fn limits_tables(&self) -> bool {
        !self.allowed.is_empty() || !self.denied.is_empty()
    }

    pub fn permits_table(&self, name: &str, effect: Effect) -> bool {
        let parts = names::parts(name);
        let is_allowed = self.allowed.iter().all(|list| list.iter().any(|entry| entry.covers(&parts, effect)));
        let lower_case = name.to_lowercase();
        let parts = names::parts(&lower_case);
        let Some((table, schemas)) = parts.split_last() else { return false };
        let is_denied = |table: &str| self.denied.iter().any(|entry| entry.may_cover(schemas, table, effect.dialect));
        is_allowed && !is_denied(table) && !names::other_spelling(effect.dialect, table).is_some_and(is_denied)
    }

    /// Whether names with no schema may be looked up in this one.
    pub fn permits_schema(&self, schema: &str) -> bool {
        let schema = schema.to_lowercase();
        let is_whole = |entry: &SqlName| matches!(entry.lower_case.as_slice(), [.., own, all] if all == "*" && matches(own, &schema));
        !self.denied.iter().any(is_whole)
    }

    pub fn knows_function(&self, name: &str, effect: Effect) -> bool {
        // MySQL's functions, unlike its tables, are the same in any letter case.
        let effect = Effect { is_exact: effect.is_exact && effect.dialect != Dialect::Mysql, ..effect };
        !self.functions.is_empty() && {
            let parts = names::parts(name);
            self.functions.iter().any(|entry| entry.covers(&parts, effect))
        }
    }
}
