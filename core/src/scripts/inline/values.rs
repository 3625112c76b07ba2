//! What expressions evaluate to, and the operators on that.

mod comprehensions;

use alloc::vec::Vec;

use super::{
    Language,
    reader::Reader,
    tables::{self, Api},
};
use crate::{
    paths,
    text::{Hole, Text},
};

/// Longer text is no path, address or command worth building.
const LONGEST_TEXT: usize = 1 << 16;
const MOST_CHOICES: usize = 256;

#[derive(Clone, Copy, Default)]
pub enum Value<'a> {
    #[default]
    Unknown,
    Number(usize),
    Text(Text<'a>),
    /// An object with methods that act on this path.
    Path(Text<'a>),
    /// An open file.
    File(Text<'a>),
    /// A connection to the SQLite database in this file.
    Database(Text<'a>),
    /// A list, tuple, or object with keys.
    List(&'a [Item<'a>]),
    /// Any one of these, none of which is a choice.
    Choice(&'a [Value<'a>]),
    Environment,
    Api(Api),
    /// One that the program defines, by number.
    Function(usize),
}

/// An argument or element.
#[derive(Clone, Copy, Default)]
pub struct Item<'a> {
    pub key: &'a str,
    /// Set if it is written as a bare name, so that it can serve as a pattern.
    pub name: &'a str,
    pub value: Value<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Divide,
    Format,
    Or,
    Spread,
    Other,
}

impl<'a> Value<'a> {
    pub fn download() -> Self {
        Self::Text(Hole::Download.text())
    }

    pub fn text(self) -> Option<Text<'a>> {
        if let Self::Text(text) | Self::Path(text) = self { Some(text) } else { None }
    }

    pub fn is_download(self) -> bool {
        matches!(self, Self::Text(text) if text.first_hole() == Some(Hole::Download))
    }

    /// Something computed from this, which is a download still.
    pub fn derived(self) -> Self {
        if self.is_download() { Self::download() } else { Self::Unknown }
    }

    /// Some of this text, which is a download or a credential still.
    pub fn part(self) -> Self {
        match self {
            Self::Text(text) if text == Hole::Credential.text() => self,
            _ => self.derived(),
        }
    }

    pub fn choices(&self) -> &[Self] {
        if let Self::Choice(choices) = self { choices } else { core::slice::from_ref(self) }
    }

    pub fn item(self) -> Item<'a> {
        Item { value: self, ..Item::default() }
    }
}

impl<'a> Reader<'_, 'a> {
    pub fn concat(&mut self, pieces: &[&str]) -> Text<'a> {
        let length = pieces.iter().map(|piece| piece.len()).sum();
        if !self.spend(length) {
            Hole::Unknown.text()
        } else if length > LONGEST_TEXT {
            pieces.iter().fold(Hole::Unknown.text(), |all, piece| all.either(Text::new(piece)).blurred())
        } else {
            Text::concat(self.arena, pieces)
        }
    }

    pub fn list(&mut self, items: &[Item<'a>]) -> Value<'a> {
        if self.spend(size_of_val(items)) { Value::List(self.arena.alloc_slice_copy(items)) } else { Value::Unknown }
    }

    pub fn list_of(&mut self, texts: impl Iterator<Item = Text<'a>>) -> Value<'a> {
        let items: Vec<_> = texts.take(super::brackets::MOST_ITEMS).map(|text| Value::Text(text).item()).collect();
        self.list(&items)
    }

    pub fn choice(&mut self, values: &[Value<'a>]) -> Value<'a> {
        let all: Vec<_> = values.iter().flat_map(Value::choices).take(MOST_CHOICES).copied().collect();
        match all.as_slice() {
            [only] => *only,
            all if all.iter().all(|value| matches!(value, Value::Unknown)) => Value::Unknown,
            all if self.spend(size_of_val(all)) => Value::Choice(self.arena.alloc_slice_copy(all)),
            _ => Value::Unknown,
        }
    }

    /// Applies `work` to each thing that the value may be.
    pub fn each(&mut self, value: Value<'a>, work: &mut dyn FnMut(&mut Self, Value<'a>) -> Value<'a>) -> Value<'a> {
        match value {
            Value::Choice(choices) if self.spend(size_of_val(choices)) => {
                let results: Vec<_> = choices.iter().map(|choice| work(self, *choice)).collect();
                self.choice(&results)
            }
            Value::Choice(_) => Value::Unknown,
            only => work(self, only),
        }
    }

    /// The value as it would be written into a string.
    pub fn spelled(&mut self, value: Value<'a>) -> Text<'a> {
        match value {
            Value::Text(text) | Value::Path(text) => text,
            Value::Number(number) => self.concat(&[&alloc::format!("{number}")]),
            Value::Environment => {
                self.credential = "";
                Hole::Credential.text()
            }
            _ => Hole::Unknown.text(),
        }
    }

    pub fn operate(&mut self, left: Value<'a>, operator: Operator, right: Value<'a>) -> Value<'a> {
        match (operator, right) {
            (Operator::Spread, Value::Environment) => right,
            (Operator::Other | Operator::Spread, _) => Value::Unknown,
            (Operator::Or, _) => self.choice(&[left, right]),
            _ => self
                .each(left, &mut |this, left| this.each(right, &mut |this, right| this.combine(left, operator, right))),
        }
    }

    fn combine(&mut self, left: Value<'a>, operator: Operator, right: Value<'a>) -> Value<'a> {
        match (left, operator, right) {
            (Value::List(first), Operator::Add, Value::List(second)) => self.list(&[first, second].concat()),
            (Value::List(first), Operator::Add, _) => self.list(&[first, &[Item::default()]].concat()),
            (Value::Path(_), Operator::Add, _) | (Value::Path(_) | Value::Text(_), Operator::Divide, _) => {
                Value::Path(self.join(&[left.item(), right.item()], true))
            }
            (Value::Text(_), Operator::Add, _) | (_, Operator::Add, Value::Text(_)) => {
                let pieces = [self.spelled(left).raw(), self.spelled(right).raw()];
                Value::Text(self.concat(&pieces))
            }
            (Value::Text(template), Operator::Format, Value::List(items)) => self.fill(template, "%s", items),
            (Value::Text(template), Operator::Format, _) => self.fill(template, "%s", &[right.item()]),
            _ => Value::Unknown,
        }
    }

    /// Puts the items in place of each `field`. Any other kind of field leaves the rest unknown.
    pub fn fill(&mut self, template: Text<'a>, field: &str, items: &[Item<'a>]) -> Value<'a> {
        let (mut pieces, mut items) = (Vec::new(), items.iter());
        if !self.spend(template.raw().len()) {
            return Value::Unknown;
        }
        for (index, piece) in template.raw().split(field).enumerate() {
            if index > 0 {
                pieces.push(self.spelled(items.next().map(|item| item.value).unwrap_or_default()).raw());
            }
            if let Some((start, _)) = piece.split_once(field.get(..1).unwrap_or(field)) {
                pieces.extend([start, Hole::Unknown.raw()]);
                break;
            }
            pieces.push(piece);
        }
        Value::Text(self.concat(&pieces))
    }

    /// Joins paths. If `restarts`, an absolute one drops those before it.
    pub fn join(&mut self, parts: &[Item<'a>], restarts: bool) -> Text<'a> {
        let mut pieces = Vec::new();
        for part in parts {
            let part = self.spelled(part.value).raw();
            if restarts && part.starts_with('/') {
                pieces.clear();
            }
            pieces.extend(["/", part].into_iter().filter(|_| !part.is_empty()));
        }
        match pieces.as_slice() {
            [] => Text::new("."),
            [_, only] => Text::new(only),
            [_, pieces @ ..] => self.concat(pieces),
        }
    }

    pub fn absolute(&mut self, path: Text<'a>) -> Text<'a> {
        let fits = self.spend(self.folder.raw().len() + path.raw().len());
        if fits { paths::join(self.arena, self.folder, path) } else { Hole::Unknown.text() }
    }

    pub fn variable(&mut self, name: Text<'a>) -> Value<'a> {
        if name.first_hole() == Some(Hole::Unknown) {
            return Value::Environment;
        }
        let Some(name) = name.known().filter(|name| self.spend(name.len())) else { return Value::Unknown };
        let value = (self.start.variable)(name);
        if value.has(Hole::Credential) {
            self.credential = name;
        }
        Value::Text(value)
    }

    /// What a name of the library stands for, before any call.
    pub fn library(&mut self, owner: &str, name: &str) -> Option<Value<'a>> {
        Some(match tables::find(self.start.language, owner, name)? {
            Api::Environment => Value::Environment,
            Api::Literal(text) => Value::Text(Text::new(text)),
            Api::Input => Value::Text(self.start.input),
            Api::Arguments => self.list_of(self.start.arguments.iter().copied()),
            api => Value::Api(api),
        })
    }

    /// The member, and whether it is a method that takes `owner` as its first argument.
    pub fn member(&mut self, owner: Value<'a>, name: &'a str) -> (Value<'a>, bool) {
        let kind = match owner.choices().iter().find(|choice| !matches!(choice, Value::Unknown)) {
            // `import("fs").then(fs => ...)`
            Some(Value::Api(Api::Module(_))) if name == "then" => return (Value::Api(Api::Each), true),
            Some(Value::Api(Api::Module(module))) => return (self.library(module, name).unwrap_or_default(), false),
            Some(Value::Environment) if self.start.language == Language::JavaScript => {
                return (self.variable(Text::new(name)), false);
            }
            _ if owner.is_download() => return (owner.derived(), false),
            Some(Value::Environment) => "environment",
            // A parameter may be given a path.
            Some(Value::Text(text))
                if text.first_hole() == Some(Hole::Listing)
                    && tables::find(self.start.language, "text", name).is_none() =>
            {
                "a path"
            }
            Some(Value::Text(_)) => "text",
            Some(Value::Path(_)) => "a path",
            Some(Value::File(_)) => "a file",
            Some(Value::Database(_)) => "a database",
            Some(Value::List(_)) => "list",
            _ => return (self.method_of_anything(name), false),
        };
        match self.library(kind, name) {
            Some(Value::Api(Api::ParentProperty)) => (self.call(Value::Api(Api::Parent), &[owner.item()]), false),
            Some(Value::Api(Api::PathProperty)) => (owner, false),
            Some(method) => (method, true),
            None if kind == "list" => (self.index(owner, Value::Text(Text::new(name))), false),
            None => (self.method_of_anything(name), false),
        }
    }

    fn method_of_anything(&self, name: &str) -> Value<'a> {
        tables::find_on_anything(self.start.language, name).map_or(Value::Unknown, Value::Api)
    }

    pub fn index(&mut self, owner: Value<'a>, key: Value<'a>) -> Value<'a> {
        self.each(owner, &mut |this, owner| {
            this.each(key, &mut |this, key| match (owner, key) {
                (Value::Environment, _) => this.variable(key.text().unwrap_or(Hole::Unknown.text())),
                (Value::List(items), Value::Number(at)) => items.get(at).map(|item| item.value).unwrap_or_default(),
                (Value::List(items), Value::Text(key)) if this.spend(items.len()) => {
                    items.iter().rfind(|item| item.key == key.raw()).map(|item| item.value).unwrap_or_default()
                }
                (Value::Api(Api::Module(module)), Value::Text(name)) => match this.library(module, "[]") {
                    Some(function) => this.call(function, &[key.item()]),
                    None => this.member(owner, name.raw()).0,
                },
                _ => owner.part(),
            })
        })
    }

    /// What a loop over the value gives.
    pub fn element(&mut self, value: Value<'a>) -> Value<'a> {
        match value {
            Value::List(items) if self.spend(items.len()) => {
                let element =
                    |item: &Item<'a>| if item.key.is_empty() { item.value } else { Value::Text(Text::new(item.key)) };
                let element = self.choice(&items.iter().map(element).collect::<Vec<_>>());
                // In Python, a loop inside brackets is a comprehension.
                if self.start.language == Language::Python && !self.outer.is_empty() {
                    self.reread_comprehension(element);
                }
                element
            }
            Value::Api(Api::Module(_)) if self.start.language == Language::JavaScript => self.first_parameter(value),
            Value::Environment if self.start.language == Language::Ruby => self.list(&[Item::default(), value.item()]),
            _ => value.derived(),
        }
    }
}
