//! Tool calls: finds the commands, paths, addresses and queries among a tool's arguments.

mod builtin;
mod tasks;

use alloc::{format, string::String, vec::Vec};

use bumpalo::Bump;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    Action, Context, Decision, Policy,
    fact::Kind,
    limits::{INPUT_BYTES, Limit, TOOL_TASKS},
    policy::deciding::{Task, is_plain_text},
    rules::Rule,
    sql::Dialect,
};
use tasks::Tasks;

/// What an argument is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Shell,
    Read,
    /// A folder whose files are searched or printed.
    Search,
    /// Globs of files to print.
    Matches,
    List,
    Write,
    Delete,
    Fetch,
    /// Prose with addresses in it.
    FetchAll,
    Send,
    Patch,
    Sql(Option<Dialect>),
    /// The working folder of the other arguments.
    Folder,
    /// All that is written.
    Content,
    /// The text that an edit replaces, its replacement, and a list of such pairs.
    Old,
    New,
    Edits,
    /// Narrows a search to these file names.
    Only,
    /// The search shows no content.
    NamesOnly,
    /// Hosts that the sandbox is to let through.
    Hosts,
    /// A web search.
    Query,
    /// A program in a language that we do not read.
    Code,
    /// A command for another shell, or keys for a running program.
    Unreadable,
    /// Asks to run outside the host's sandbox.
    Escape,
}

/// What a policy says that an argument is.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Binding {
    role: Use,
    is_optional: bool,
}

impl TryFrom<String> for Binding {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        const WORDS: [(&str, Use); 13] = [
            ("shell", Use::Shell),
            ("read", Use::Read),
            ("search", Use::Search),
            ("list", Use::List),
            ("write", Use::Write),
            ("delete", Use::Delete),
            ("fetch", Use::Fetch),
            ("send", Use::Send),
            ("patch", Use::Patch),
            ("sql", Use::Sql(None)),
            ("code", Use::Code),
            ("cwd", Use::Folder),
            ("content", Use::Content),
        ];
        let word = text.strip_suffix('?').unwrap_or(&text);
        let role = match (word.strip_prefix("sql:"), WORDS.iter().find(|(known, _)| *known == word)) {
            (Some(dialect), _) => Use::Sql(Some(dialect.parse().map_err(|error| format!("{error}"))?)),
            (None, Some((_, role))) => *role,
            (None, None) => {
                let known = WORDS.map(|(known, _)| known).join("`, `");
                return Err(format!("unknown kind of argument `{word}`, expected one of `{known}`, `sql:DIALECT`"));
            }
        };
        Ok(Self { role, is_optional: word != text })
    }
}

/// The argument at a name such as `path` or `options.path`. A null counts as absent.
fn argument<'v>(input: &'v Value, name: &str) -> Option<&'v Value> {
    input.get(name).or_else(|| name.split('.').try_fold(input, |value, key| value.get(key))).filter(|it| !it.is_null())
}

/// Whether nothing stands at `name`, as opposed to something that we cannot look into on the way to it.
fn is_left_out(input: &Value, name: &str) -> bool {
    let mut parents = name.match_indices('.').filter_map(|(dot, _)| argument(input, name.get(..dot)?));
    parents.all(Value::is_object)
}

impl Policy {
    #[inline(never)]
    pub(crate) fn weigh_tool<'a>(
        &'a self,
        arena: &'a Bump,
        context: &Context<'a>,
        name: &'a str,
        input: &'a Value,
    ) -> Decision {
        if !(input.is_object() || input.is_null()) && builtin::named(name).is_none_or(|tool| !tool.takes_text()) {
            return self.refuse_input("a tool's input must be an object");
        }
        let mut tasks = Tasks::new(arena);
        let is_understood = builtin::named(name).is_some_and(|tool| tool.read(input, &mut tasks));
        for mapping in self.layers.iter().flat_map(|layer| layer.tools.mappings(name)) {
            let mut given = Vec::new();
            for (key, Binding { role, is_optional }) in mapping {
                match argument(input, key) {
                    Some(value) => given.push((*role, value)),
                    None if *is_optional && is_left_out(input, key) => {}
                    None => tasks.object(Rule::UnknownToolInput, arena.alloc_str(key)),
                }
            }
            tasks.add(&given);
        }
        if !is_understood {
            tasks.object(Rule::UnknownTool, name);
        }
        if self.layers.iter().any(|layer| layer.tools.forbids(name)) {
            tasks.object(Rule::ToolForbidden, name);
        }

        let bytes: usize = tasks.list.iter().map(|(text, task, _)| text.len().max(task.content_bytes())).sum();
        if tasks.list.len() > TOOL_TASKS || bytes > INPUT_BYTES {
            let limit = if bytes > INPUT_BYTES { Limit::Size } else { Limit::ToolTasks };
            return self.weigh_task(arena, context, "", Task::Fact(Kind::Limit(limit)));
        }
        let decisions = tasks.list.iter().map(|&(text, task, folder)| {
            let cwd = match (folder, context.cwd) {
                (Some(folder), _) if !is_plain_text(folder) => {
                    return self.refuse_input("the folder is not plain text");
                }
                (Some(folder), Some(cwd)) if !folder.starts_with(['/', '~']) => {
                    Some(&*arena.alloc_str(&[cwd, "/", folder].concat()))
                }
                (folder, cwd) => folder.or(cwd),
            };
            let sandboxed = context.sandboxed && !tasks.leaves_sandbox;
            self.weigh_task(arena, &Context { cwd, sandboxed, ..*context }, text, task)
        });
        decisions.reduce(joined).unwrap_or_else(|| crate::judge::blank(self))
    }

    /// Whether `name` is one of a host's own tools that touch nothing, such as a to-do list or a question to the user.
    pub fn is_bookkeeping(&self, name: &str) -> bool {
        builtin::named(name).is_some_and(builtin::Tool::touches_nothing)
    }

    /// An action without the parts that a model may reword when it tries again, such as a call's description.
    pub fn essence(&self, action: &Action<'_>) -> Value {
        let mut value = serde_json::to_value(action).unwrap_or_default();
        if let Action::Tool { name, .. } = action
            && builtin::named(name).is_some()
            && self.layers.iter().all(|layer| layer.tools.mappings(name).next().is_none())
            && let Some(input) = value.get_mut("input").and_then(Value::as_object_mut)
        {
            input.retain(|key, _| !builtin::COSMETIC.contains(&key.as_str()));
        }
        value
    }
}

fn joined(mut all: Decision, other: Decision) -> Decision {
    for finding in other.findings {
        let end = all.findings.partition_point(|held| held.verdict >= finding.verdict);
        if end == 0 || all.findings.get(end - 1) != Some(&finding) {
            all.findings.insert(end, finding);
        }
    }
    all.effects.extend(other.effects);
    all.verdict = all.verdict.max(other.verdict);
    all.needs_sandbox |= other.needs_sandbox;
    all.suggestion = all.suggestion.or(other.suggestion);
    all
}
