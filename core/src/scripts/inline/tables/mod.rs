//! What each language's keywords and library names mean. They are `match`es, so start-up builds nothing.
//!
//! A name is looked up under its owner: a module, `""` for the globals, or for a method `"text"`, `"list"`, `"a path"`,
//! `"a file"`, `"a database"` or `"environment"`. A method gets its object as the first argument. `"()"` is calling the
//! module itself, and `"[]"` is indexing it.

#[rustfmt::skip]
mod javascript;
#[rustfmt::skip]
mod perl;
#[rustfmt::skip]
mod python;
#[rustfmt::skip]
mod ruby;

use super::{Act, Language};
use crate::fact::Access;

#[derive(Clone, Copy, PartialEq)]
pub enum Api {
    Module(&'static str),
    Literal(&'static str),
    Environment,
    Arguments,
    Input,
    /// `path.parent`, which is not called.
    ParentProperty,
    /// `entry.path`, which is not called either.
    PathProperty,

    /// Returns an object whose methods are this module's.
    Gives(&'static str),
    Import,
    /// Returns its first argument, as far as we care.
    Same,
    ToText,
    /// Returns some or all of a text.
    Part,
    /// Keeps a list's elements, but only the keys of anything else.
    Sequence,
    /// Calls a function with each element.
    Each,
    Entries,
    Values,
    /// Fills in fields that are spelled so.
    Format(&'static str),
    Split,
    SplitWords,
    Glue,
    Variable,
    WholeEnvironment,
    /// Loads a `.env` file, and returns its values under this key.
    Settings(&'static str),
    /// `(address, base)`
    Url,
    Path,
    Join,
    Resolve,
    Parent,
    Sibling,
    ExpandUser,
    /// Ruby's `expand_path(path, folder)`.
    ExpandPath,
    ExpandVariables,
    Home,
    HomeText,
    Folder,
    FolderText,
    ChangeFolder,
    /// `(pattern)`, whose wildcards skip dot files.
    Glob,
    /// `(folder, pattern)`, with this put between them.
    GlobIn(&'static str),
    /// Gives each folder of a tree, with its subfolders and files.
    Walk,

    /// `(path, mode)`
    Open,
    PerlOpen,
    Read,
    /// Reads an open file.
    Content,
    /// `(path, content)`
    Write,
    Does(Act),
    /// Does it to the argument at this position, or with a usual keyword.
    DoesAt(Act, u8),
    /// Reads a path or fetches a URL.
    Load,
    /// Writes to a path or sends to a URL.
    Store,
    /// Opens an archive: `(path, mode)`.
    Archive,
    /// `(name, format, root, folder)`
    Pack,
    /// Unpacks into the folder at this position, or else the working one.
    Unpack(u8),
    /// Reads the path given, or else this file in the home folder.
    ReadOwn(&'static str),
    DoesToAll(Act),
    /// Deletes a tree if an option says `recursive`.
    Remove,
    /// `(source, target)`
    Like(&'static str),
    LikeReversed(&'static str),
    Shell,
    /// An argument list, unless an option says `shell`.
    Spawn,
    /// A shell command if there is one argument, and otherwise an argument list.
    System,
    /// `(program, name, arguments...)`
    Exec,
    Evaluate,
    /// Runs code if the data says so.
    Unpickle,
    Fetch,
    Send,
    /// `(method, url)`
    Request,
    /// `(url, path)`
    Retrieve,
    /// A host and a port, in either order.
    Connect,
    /// Connects to a database server, and returns an object of this module.
    Database(&'static str),
    Sqlite,
    /// Runs SQL as this command would.
    Sql(&'static str),
    Print,
}

const READ: Act = Act::File(Access::Read);
const CHANGE: Act = Act::File(Access::Write);
const DELETE: Act = Act::File(Access::Delete);
const DELETE_TREE: Act = Act::Tree(Access::Delete);
const MAKE_FOLDER: Act = Act::File(Access::Place);
const REMOVE_FOLDER: Act = Act::File(Access::RemoveFolder);

#[derive(Clone, Copy, PartialEq)]
pub enum Keyword {
    /// Changes nothing about the expression that follows.
    Filler,
    /// Ends one expression and starts another.
    Clause,
    Operator,
    Or,
    For,
    In,
    Of,
    As,
    Define,
    Lambda,
    Import,
    From,
}

pub fn find(language: Language, owner: &str, name: &str) -> Option<Api> {
    match language {
        Language::Python => python::find(owner, name),
        Language::JavaScript => javascript::find(owner, name),
        Language::Perl => perl::find(owner, name),
        Language::Ruby => ruby::find(owner, name),
    }
}

/// A method whose name says enough, whatever its object is.
#[inline]
pub fn find_on_anything(language: Language, name: &str) -> Option<Api> {
    if language == Language::Python { python::find_on_anything(name) } else { None }
}

/// The methods of connections and cursors, which drivers name alike.
fn find_on_database(owner: &'static str, name: &str) -> Option<Api> {
    Some(match (name, owner) {
        ("cursor" | "connect" | "begin" | "promise", "a database") => Api::Same,
        ("cursor" | "connect" | "begin" | "promise", _) => Api::Gives(owner),
        ("execute" | "executemany" | "executescript" | "exec" | "query" | "run" | "prepare", _) => {
            Api::Sql(match owner {
                "a database" => "sqlite3 --",
                "mysql" => "mysql -e",
                _ => "psql -c",
            })
        }
        _ => return None,
    })
}

pub fn keyword(language: Language, name: &str) -> Option<Keyword> {
    match language {
        Language::Python => python::keyword(name),
        Language::JavaScript => javascript::keyword(name),
        Language::Perl => perl::keyword(name),
        Language::Ruby => ruby::keyword(name),
    }
}
