//! The library functions that compute a path, some text or a list.

mod listings;

use alloc::vec::Vec;

use super::{
    Act, Language,
    reader::Reader,
    tables::Api,
    values::{Item, Value},
};
use crate::{
    fact::Access,
    paths,
    text::{Hole, Text},
};

#[derive(Clone, Copy)]
pub struct Arguments<'i, 'a>(pub &'i [Item<'a>]);

impl<'i, 'a> Arguments<'i, 'a> {
    pub fn positional(self) -> &'i [Item<'a>] {
        self.0.get(..self.0.iter().take_while(|item| item.key.is_empty()).count()).unwrap_or_default()
    }

    /// A keyword argument, or a key of an options object.
    pub fn option(self, keys: &[&str]) -> Option<Item<'a>> {
        let inner =
            self.0.iter().take(4).flat_map(|item| if let Value::List(inner) = item.value { inner } else { &[] });
        self.0.iter().chain(inner.take(64)).find(|item| keys.contains(&item.key)).copied()
    }

    pub fn is_set(self, keys: &[&str]) -> bool {
        self.option(keys).is_some_and(|item| !matches!(item.name, "false" | "False" | "None" | "null" | "nil"))
    }

    pub fn get(self, at: usize, keys: &[&str]) -> Value<'a> {
        self.positional().get(at).copied().or_else(|| self.option(keys)).unwrap_or_default().value
    }

    pub fn first(self) -> Value<'a> {
        self.get(0, &["file", "path", "name", "filename", "src", "url", "args", "cmd", "command", "key"])
    }
}

impl<'a> Reader<'_, 'a> {
    pub fn call_api(&mut self, api: Api, items: &[Item<'a>]) -> Value<'a> {
        let arguments = Arguments(items);
        let (first, all) = (arguments.first(), arguments.positional());
        let rest = all.get(1..).unwrap_or_default();
        let text = first.text().unwrap_or(Hole::Unknown.text());
        if !self.spend(text.raw().len() / 16) {
            return Value::Unknown;
        }
        let like_first = |text| if let Value::Path(_) = first { Value::Path(text) } else { Value::Text(text) };
        match api {
            Api::Same => first,
            Api::ToText => first.text().map_or(first, Value::Text),
            Api::Part => first.part(),
            Api::Glob | Api::GlobIn(_) | Api::Walk => self.listing(api, arguments),
            Api::Settings(key) => match (key, first.text()) {
                ("", None) => Value::Environment,
                ("", Some(_)) => self.perform(Api::Read, arguments, text),
                _ => self.list(&[Item { key, ..Value::Environment.item() }]),
            },
            Api::Sequence if matches!(first, Value::List(_)) => first,
            Api::Sequence | Api::Each => first.derived(),
            Api::Gives(module) => {
                arguments
                    .option(&["base_url", "baseURL"])
                    .into_iter()
                    .for_each(|url| self.address(Act::Fetch, url.value));
                Value::Api(Api::Module(module))
            }
            Api::Import => self.import_module(text),
            Api::Path => Value::Path(self.join(all, true)),
            Api::Join => Value::Text(self.join(all, self.start.language == Language::Python)),
            Api::Resolve => {
                let joined = self.join(all, true);
                like_first(self.absolute(joined))
            }
            Api::ExpandUser => like_first(self.expand_user(text)),
            Api::ExpandPath => {
                let folder = rest.first().map_or(Text::new("."), |folder| self.spelled(folder.value));
                let parts = [folder, text].map(|part| Value::Text(self.expand_user(part)).item());
                like_first(self.join(&parts, true))
            }
            Api::ExpandVariables => {
                let home = (self.start.variable)("HOME").raw();
                let rest = text.raw().strip_prefix("$HOME").or_else(|| text.raw().strip_prefix("${HOME}"));
                let text = rest.map_or(text, |rest| self.concat(&[home, rest]));
                if text.raw().contains('$') { Value::Unknown } else { Value::Text(text) }
            }
            Api::Parent | Api::Sibling if text.is_known() => {
                let path = self.absolute(text);
                let parent = Value::Text(Text::new(paths::parent(paths::normalise(self.arena, path.raw()))));
                let name = rest.first().filter(|_| api == Api::Sibling).copied();
                like_first(self.join(&[parent.item()].into_iter().chain(name).collect::<Vec<_>>(), true))
            }
            Api::Parent | Api::Sibling => Value::Path(Hole::Unknown.text()),
            Api::Home => Value::Path((self.start.variable)("HOME")),
            Api::HomeText => Value::Text((self.start.variable)("HOME")),
            Api::Folder => Value::Path(self.folder),
            Api::FolderText => Value::Text(self.folder),
            Api::ChangeFolder => {
                self.folder = self.absolute(text);
                Value::Unknown
            }
            Api::Variable => {
                let all = if let Value::Environment = first { rest } else { all };
                let value = self.index(Value::Environment, all.first().map(|name| name.value).unwrap_or_default());
                let default = all.get(1).filter(|_| value.text().is_some_and(|text| !text.is_known()));
                default.map_or(value, |default| self.choice(&[value, default.value]))
            }
            Api::WholeEnvironment => Value::Environment,
            Api::Url => match rest.first() {
                Some(base) if !text.raw().contains("://") => Value::Text(self.join(&[*base, first.item()], false)),
                _ => first,
            },
            Api::Entries | Api::Values => self.entries(first, api == Api::Entries),
            Api::Format(field) => self.fill(text, field, rest),
            Api::Split if rest.iter().all(|by| by.value.text() == Some(Text::new(" "))) => {
                self.list_of(text.raw().split_ascii_whitespace().map(Text::new))
            }
            Api::SplitWords => {
                let words = shell_words::split(text.raw()).unwrap_or_default();
                let words: Vec<_> = words.iter().map(|word| self.concat(&[word])).collect();
                self.list_of(words.into_iter())
            }
            Api::Glue => match (first, rest.first().map(|second| second.value)) {
                (Value::Text(glue), Some(list @ Value::List(_))) | (list @ Value::List(_), Some(Value::Text(glue))) => {
                    let words = self.words(&[list.item()]);
                    Value::Text(self.glue(&words, glue.raw()))
                }
                (_, second) => second.unwrap_or_default().derived(),
            },
            _ => self.perform(api, arguments, text),
        }
    }

    pub fn glue(&mut self, words: &[Text<'a>], glue: &str) -> Text<'a> {
        self.concat(&words.iter().flat_map(|word| [glue, word.raw()]).skip(1).collect::<Vec<_>>())
    }

    /// The words of an argument list, given one by one or in lists. Options and callbacks are left out.
    pub fn words(&mut self, items: &[Item<'a>]) -> Vec<Text<'a>> {
        let mut words = Vec::new();
        for item in items {
            let parts = if let Value::List(parts) = item.value { parts } else { core::slice::from_ref(item) };
            if self.spend(size_of_val(parts)) {
                words.extend(parts.iter().filter(|part| part.key.is_empty()).map(|part| self.spelled(part.value)));
            }
        }
        words
    }

    pub fn expand_user(&mut self, path: Text<'a>) -> Text<'a> {
        match path.raw().strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                self.concat(&[(self.start.variable)("HOME").raw(), rest])
            }
            Some(_) => Hole::Unknown.text(),
            None => path,
        }
    }

    fn entries(&mut self, of: Value<'a>, with_keys: bool) -> Value<'a> {
        let all = [of.item()];
        let items = match of {
            Value::Environment => all.as_slice(),
            Value::List(items) if self.spend(items.len()) => items,
            _ => return of.derived(),
        };
        let entries = items.iter().map(|item| {
            let key = if item.key.is_empty() { Value::Unknown } else { Value::Text(Text::new(item.key)) };
            if with_keys { self.list(&[key.item(), item.value.item()]) } else { item.value }.item()
        });
        let entries: Vec<_> = entries.collect();
        self.list(&entries)
    }

    fn import_module(&mut self, name: Text<'a>) -> Value<'a> {
        if self.start.language == Language::Python {
            return self.library("", name.raw()).unwrap_or_default();
        }
        if name.raw().starts_with("http:") || name.raw().starts_with("https:") {
            self.address(Act::Fetch, Value::Text(name));
        } else if name.raw().starts_with(['.', '/']) && name.raw().ends_with(".json") {
            self.act(Act::File(Access::Read), &[name]);
        }
        self.library("import", name.raw().trim_start_matches("node:")).unwrap_or_default()
    }
}
