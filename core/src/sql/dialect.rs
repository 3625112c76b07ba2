//! The engines whose SQL we read.

use alloc::string::String;
use core::{fmt, str::FromStr};

/// The engine that will run some SQL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// PostgreSQL.
    Postgres,
    /// MySQL and MariaDB.
    Mysql,
    /// SQLite.
    Sqlite,
    /// SQL Server.
    Mssql,
    /// DuckDB.
    Duckdb,
    /// BigQuery.
    Bigquery,
    /// Snowflake.
    Snowflake,
    /// Any of them. Text that they would split differently is never allowed.
    #[default]
    Generic,
}

impl Dialect {
    pub(super) const ENGINES: [Self; 7] =
        [Self::Postgres, Self::Mysql, Self::Sqlite, Self::Mssql, Self::Duckdb, Self::Bigquery, Self::Snowflake];

    /// The name that JSON and the command line use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Postgres => "postgres",
            Self::Mysql => "mysql",
            Self::Sqlite => "sqlite",
            Self::Mssql => "mssql",
            Self::Duckdb => "duckdb",
            Self::Bigquery => "bigquery",
            Self::Snowflake => "snowflake",
            Self::Generic => "generic",
        }
    }

    pub(super) fn may_be(self, engine: Self) -> bool {
        self == engine || self == Self::Generic
    }

    pub(super) fn grammar(self) -> &'static dyn sqlparser::dialect::Dialect {
        use sqlparser::dialect as grammars;
        match self {
            Self::Postgres => &grammars::PostgreSqlDialect {},
            Self::Mysql => &grammars::MySqlDialect {},
            Self::Sqlite => &grammars::SQLiteDialect {},
            Self::Mssql => &grammars::MsSqlDialect {},
            Self::Duckdb => &grammars::DuckDbDialect {},
            Self::Bigquery => &grammars::BigQueryDialect {},
            Self::Snowflake => &grammars::SnowflakeDialect {},
            Self::Generic => &grammars::GenericDialect {},
        }
    }
}

impl FromStr for Dialect {
    type Err = UnknownDialect;

    fn from_str(name: &str) -> Result<Self, UnknownDialect> {
        let dialect = first_match! { |names| super::is_among(name, names);
            "postgres postgresql pg pgsql psql" => Self::Postgres,
            "mysql mariadb" => Self::Mysql,
            "sqlite sqlite3" => Self::Sqlite,
            "mssql tsql t-sql sqlserver" => Self::Mssql,
            "duckdb" => Self::Duckdb,
            "bigquery" => Self::Bigquery,
            "snowflake" => Self::Snowflake,
            "generic" => Self::Generic,
        };
        dialect.ok_or_else(|| UnknownDialect(name.chars().take(40).collect()))
    }
}

/// A name that is not a [`Dialect`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownDialect(String);

impl fmt::Display for UnknownDialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown SQL dialect {:?}: use ", self.0)?;
        Dialect::ENGINES.into_iter().try_for_each(|engine| write!(f, "{}, ", engine.as_str()))?;
        f.write_str("or generic")
    }
}

impl core::error::Error for UnknownDialect {}
