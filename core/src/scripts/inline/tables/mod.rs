//! What each language's keywords and library names mean. They are `match`es, so start-up builds nothing.
//!
//! A name is looked up under its owner: a module, `""` for the globals, or for a method `"text"`, `"list"`, `"a path"`,
//! `"a file"` or `"environment"`. A method gets its object as the first argument. `"()"` is calling the module itself.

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

    /// Returns an object whose methods are this module's.
    Gives(&'static str),
    Import,
    /// Returns its first argument, as far as we care.
    Same,
    ToText,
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

    /// `(path, mode)`
    Open,
    PerlOpen,
    Read,
    /// Reads an open file.
    Content,
    /// `(path, content)`
    Write,
    Does(Act),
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
    Print,
}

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

pub fn keyword(language: Language, name: &str) -> Option<Keyword> {
    match language {
        Language::Python => python::keyword(name),
        Language::JavaScript => javascript::keyword(name),
        Language::Perl => perl::keyword(name),
        Language::Ruby => ruby::keyword(name),
    }
}
