//! What a statement can do.

use super::Dialect;

/// An act, with what the judge needs to compare its subject with the names in a policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    pub act: Act,
    pub dialect: Dialect,
    /// Whether the letter case of the subject matters to the engine.
    pub is_exact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Read,
    /// Can show the rows of tables that it does not name.
    ReadAny,
    /// Shows names, structure or settings, and no rows.
    Inspect,
    /// Names a table in some other way.
    Mention,
    /// Makes this the schema of names that have none.
    EnterSchema,
    Insert,
    /// Adds rows to a database that is a file, whose own fact says that it is written.
    InsertInFile,
    /// Takes a sequence's next value.
    Advance,
    /// Changes or deletes the rows that a condition picks.
    Change,
    /// The same, with no condition that leaves any row out.
    ChangeAll,
    /// Changes data in some other way, such as setting a sequence or refreshing a view.
    ChangeOther,
    /// Creates or alters a table, view or index.
    Schema,
    /// Creates or alters anything else, such as a trigger, whose content we do not read.
    Define,
    Destroy,
    Privileges,
    Setting,
    /// A harmless setting that ends with the connection, such as a timeout.
    SessionSetting,
    /// `USE`, with the schema for its subject.
    Use,
    /// Opens a transaction, or ends one that the same text opened.
    Transaction,
    /// Ends a transaction that the caller may have opened.
    EndTransaction,
    Lock,
    Administer,
    /// These three have the path, as written, for their subject.
    ReadFile,
    WriteFile,
    Attach,
    /// `COPY … FROM STDIN`, for which psql takes the lines that follow.
    ReadInput,
    /// Uses files that we cannot name.
    ServerFiles,
    ServerProgram,
    OtherServer,
    UnknownFunction,
    /// Runs a procedure, or SQL that is put together at run time.
    Dynamic,
    Unreadable,
    /// No dialect was given, and the engines would split the text differently.
    Ambiguous,
    TooDeep,
}

impl Act {
    /// Whether its subject, if it has one, is a table.
    pub fn is_on_table(self) -> bool {
        matches!(self, Self::Read | Self::Mention | Self::InsertInFile | Self::Schema | Self::Destroy)
            || self.changes_rows()
    }

    pub fn changes_rows(self) -> bool {
        matches!(self, Self::Insert | Self::Change | Self::ChangeAll)
    }
}
