//! Turns a tool's arguments into tasks for the analysis.

use alloc::{string::String, vec::Vec};

use bumpalo::Bump;
use serde_json::Value;

use super::Use;
use crate::{
    fact::{Access, Kind, Sweep, Unknown},
    paths::{self, glob},
    policy::deciding::{Task, is_plain_text},
    rules::Rule,
    supply::{Change, Replacement},
    text::Text,
};

pub struct Tasks<'a> {
    arena: &'a Bump,
    /// Each with its text and its working folder.
    pub list: Vec<(&'a str, Task<'a>, Option<&'a str>)>,
    pub leaves_sandbox: bool,
}

type Arguments<'s, 'a> = &'s [(Use, &'a Value)];

fn text_of<'a>(given: Arguments<'_, 'a>, wanted: Use) -> Option<&'a str> {
    given.iter().find(|(role, _)| *role == wanted)?.1.as_str()
}

/// A string, or a list of strings. `None` for anything else.
fn strings(value: &Value) -> Option<Vec<&str>> {
    value.as_array().map_or(core::slice::from_ref(value), Vec::as_slice).iter().map(Value::as_str).collect()
}

impl<'a> Tasks<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self { arena, list: Vec::new(), leaves_sandbox: false }
    }

    pub fn object(&mut self, rule: Rule, subject: &'a str) {
        self.list.push((subject, Task::Fact(Kind::Objection(rule)), None));
    }

    /// Adds the arguments of one mapping, which may qualify each other.
    pub fn add(&mut self, given: Arguments<'_, 'a>) {
        let folder = text_of(given, Use::Folder).filter(|folder| !folder.is_empty());
        for &(role, value) in given {
            let task = match role {
                Use::Content | Use::Old | Use::New | Use::Edits | Use::Only | Use::NamesOnly => continue,
                Use::Escape => {
                    if !matches!(value, Value::Bool(false)) && value != "use_default" {
                        self.leaves_sandbox = true;
                        self.object(Rule::LeaveSandbox, "The call");
                    }
                    continue;
                }
                Use::Shell => Task::Line,
                Use::Read => Task::File(Access::Read, None),
                Use::Search => Task::File(Access::Read, Some(self.sweep(given))),
                Use::Matches => Task::Matches,
                Use::List | Use::Folder => Task::File(Access::List, None),
                Use::Write => self.change(given).map_or(Task::File(Access::Write, None), Task::Edit),
                Use::Delete => Task::File(Access::Delete, Some(Sweep::EVERYTHING)),
                Use::Fetch | Use::FetchAll => Task::Fetch,
                Use::Send => Task::Send,
                Use::Hosts | Use::Query => Task::Fact(Kind::Fetch),
                Use::Patch => Task::Patch,
                Use::Sql(dialect) => Task::Sql(dialect.map(|dialect| dialect.as_str())),
                Use::Code => Task::Fact(Kind::RunCode),
                Use::Unreadable => Task::Fact(Kind::Unknown { what: Unknown::Syntax, risky: true }),
            };
            let Some(texts) = strings(value) else {
                self.list.push(("an argument that must be text is not", Task::Fact(Kind::Invalid), None));
                continue;
            };
            match role {
                Use::Shell if value.is_array() => self.add_argument_list(&texts, folder),
                Use::Folder if value.is_array() => self.object(Rule::UnknownToolInput, "the working folder"),
                _ => texts.into_iter().for_each(|text| self.add_text(role, text, task, folder)),
            }
        }
    }

    fn add_argument_list(&mut self, words: &[&str], folder: Option<&'a str>) {
        // Quoted, each word stays one word with no expansion.
        self.list.push((self.arena.alloc_str(&shell_words::join(words)), Task::Line, folder));
    }

    fn add_text(&mut self, role: Use, text: &'a str, task: Task<'a>, folder: Option<&'a str>) {
        let texts = match role {
            Use::FetchAll => addresses(text),
            // An extended glob such as `@(a|b)`.
            Use::Matches if ["@(", "+(", "!(", "?(", "*("].iter().any(|mark| text.contains(mark)) => {
                return self.list.push((text, Task::Fact(Kind::Unknown { what: Unknown::Value, risky: true }), folder));
            }
            Use::Matches => self.alternatives(text),
            Use::Query => ["search"].into(),
            Use::Code => ["The tool"].into(),
            Use::Folder => Vec::new(),
            Use::Unreadable if text.is_empty() => Vec::new(),
            Use::Unreadable => ["input that is not for bash"].into(),
            Use::List | Use::Search if text.is_empty() => ["."].into(),
            _ => [text].into(),
        };
        self.list.extend(texts.into_iter().map(|text| (text, task, folder)));
    }

    fn change(&self, given: Arguments<'_, 'a>) -> Option<Change<'a>> {
        // A tool may replace the first match or all of them.
        let pair = |old: Option<&'a str>, new: Option<&'a str>| Some(Replacement { old: old?, new: new?, all: true });
        let edits = match given.iter().find(|(role, _)| *role == Use::Edits) {
            Some((_, edits)) => {
                let edits = edits.as_array()?.iter();
                edits.map(|edit| pair(edit.get("old_string")?.as_str(), edit.get("new_string")?.as_str())).collect()
            }
            None => pair(text_of(given, Use::Old), text_of(given, Use::New)).map(|edit| Vec::from([edit])),
        };
        let is_sole =
            given.iter().filter(|(role, _)| matches!(role, Use::Content | Use::Old | Use::Edits)).count() == 1;
        let edits = edits.map(|edits: Vec<_>| Change::Replace(self.arena.alloc_slice_copy(&edits)));
        edits.or(text_of(given, Use::Content).map(Change::Content)).filter(|_| is_sole)
    }

    /// Hosts search as ripgrep does, with hidden files and without what git ignores.
    fn sweep(&self, given: Arguments<'_, 'a>) -> &'a Sweep<'a> {
        let globs = text_of(given, Use::Only).filter(|globs| is_plain_text(globs) && globs.len() <= paths::LONGEST);
        let globs = globs.into_iter().flat_map(str::split_whitespace).flat_map(|glob| self.alternatives(glob));
        let names = globs.flat_map(|glob| glob.split(',')).filter(|glob| !glob.starts_with('!')).map(paths::name);
        let only: Vec<_> = names.map(|name| glob::compile(self.arena, Text::new(name))).collect();
        let [skips_ignored, names_only] =
            [Use::Only, Use::NamesOnly].map(|wanted| given.iter().any(|(role, _)| *role == wanted));
        self.arena.alloc(Sweep {
            only: self.arena.alloc_slice_copy(&only),
            skips_ignored,
            names_only,
            ..Sweep::default()
        })
    }

    /// Expands one `{a,b}`. Where there are more, a `*` stands for them all.
    fn alternatives(&self, glob: &'a str) -> Vec<&'a str> {
        let group = glob.split_once('{').and_then(|(head, rest)| Some((head, rest.rsplit_once('}')?)));
        let Some((head, (inner, tail))) = group else { return [glob].into() };
        let is_simple = !inner.contains('{') && glob.len() <= paths::LONGEST;
        let inner = if is_simple {
            inner
        } else if inner.contains('/') {
            "**/*"
        } else {
            "*"
        };
        inner.split(',').map(|middle| &*self.arena.alloc_str(&String::from_iter([head, middle, tail]))).collect()
    }
}

/// The words of some prose that are URLs. With none, the whole is taken for one, and so asks.
fn addresses(prose: &str) -> Vec<&str> {
    let found: Vec<_> = prose.split_whitespace().filter(|word| word.contains("://")).collect();
    if found.is_empty() {
        [prose].into()
    } else {
        found.into_iter().map(|url| url.trim_end_matches([',', ';'])).collect()
    }
}
