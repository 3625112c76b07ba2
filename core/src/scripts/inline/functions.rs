//! Names, and the program's own functions.
//!
//! A parameter is text with a hole that names it. What a function does with such text is done again at each call, with
//! the arguments put in, so `edit(".env")` is seen through `def edit(path)`.

use alloc::{format, vec::Vec};

use super::{
    Deed,
    Language::{JavaScript, Python, Ruby},
    brackets::Opener,
    reader::Reader,
    tables::Api,
    tokens::Token,
    values::{Item, Value},
};
use crate::text::{Hole, Text};

/// Stands on both sides of a parameter's function and position.
const MARK: Hole = Hole::Listing;

/// A name as a key. Most comparisons end at the number, which is quicker than the text.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Name<'a>(u64, &'a str);

impl<'a> Name<'a> {
    pub fn new(name: &'a str) -> Self {
        Self(crate::programs::key(name.as_bytes()), name)
    }
}

pub struct Function<'a> {
    /// Each one's name, and its default.
    parameters: &'a [Item<'a>],
    deeds: Vec<Deed<'a>>,
}

pub struct Scope {
    /// How many brackets were open where it began.
    depth: usize,
    /// Set if it lasts until a line that is indented no further than this.
    indent: Option<usize>,
    first_shadowed: usize,
    function: Option<usize>,
}

impl<'a> Reader<'_, 'a> {
    pub fn bind(&mut self, name: &'a str, value: Value<'a>) {
        if self.scopes.last().is_some_and(|scope| scope.indent.is_some()) {
            self.shadow(name, value);
        } else if self.spend(size_of::<Item<'a>>() / 2) {
            self.names.insert(Name::new(name), value);
        }
    }

    fn shadow(&mut self, name: &'a str, value: Value<'a>) {
        if self.spend(size_of::<Item<'a>>()) {
            let old = self.names.insert(Name::new(name), value);
            self.shadowed.push((name, old));
        }
    }

    /// Assigns to a name, or to the names in `a, b`, `[a, b]` or `{ a, b: c }`.
    pub fn bind_pattern(&mut self, target: Item<'a>, value: Value<'a>) {
        if !target.name.is_empty() {
            return self.bind(target.name, value);
        }
        for (name, value) in self.unpack(target, value) {
            self.bind(name, value);
        }
    }

    fn unpack(&mut self, target: Item<'a>, value: Value<'a>) -> Vec<(&'a str, Value<'a>)> {
        match target.value {
            _ if !target.name.is_empty() => alloc::vec![(target.name, value)],
            Value::List(parts) if self.spend(parts.len()) => {
                let named = parts.iter().enumerate().filter(|(_, part)| !part.name.is_empty());
                let unpacked = named.map(|(at, part)| match part.key {
                    "" => (part.name, self.index(value, Value::Number(at))),
                    key => (part.name, self.member(value, key).0),
                });
                unpacked.collect()
            }
            _ => Vec::new(),
        }
    }

    /// After `def`, `function` or `sub`.
    pub fn define(&mut self) {
        self.begin_operand();
        self.tokens.cursor.skip(|byte| matches!(byte, b' ' | b'*'));
        let name = self.tokens.cursor.word();
        self.tokens.cursor.skip_blanks();
        if self.tokens.cursor.eat(b'(') {
            self.push(Opener::Parameters(name));
        } else if !name.is_empty() {
            self.bind(name, Value::Unknown);
        }
    }

    /// After JavaScript's `=>`, when the parameters have been read as an expression.
    pub fn arrow(&mut self) {
        let written = Item { key: "", name: self.frame.name, value: self.value() };
        match written.value {
            Value::List(parameters) if written.name.is_empty() => self.enter_function("", parameters),
            _ => self.enter_function("", &[Item { value: Value::Unknown, ..written }]),
        }
    }

    /// The parameters of Python's `lambda` or of a Ruby block, up to `end`.
    pub fn bare_parameters(&mut self, end: &str) {
        let mut parameters = Vec::new();
        while let Some(token) = self.tokens.next(false).filter(|token| *token != Token::Symbol(end)) {
            match token {
                Token::Name(name) if self.spend(size_of::<Item<'a>>()) => {
                    parameters.push(Item { name, ..Item::default() })
                }
                Token::Quote(mut quote) => _ = self.tokens.piece(&mut quote),
                _ => {}
            }
        }
        if parameters.len() > 1 && self.start.language == Ruby {
            parameters = alloc::vec![self.list(&parameters).item()];
        }
        self.enter_function("", &parameters);
    }

    pub fn enter_function(&mut self, own_name: &'a str, written: &[Item<'a>]) {
        let language = self.start.language;
        let assigned = self.frame.target.take_if(|_| own_name.is_empty()).map(|(target, _)| target.name);
        let name = assigned.unwrap_or(own_name);
        let function = (!name.is_empty() && self.spend(size_of::<Function<'a>>())).then_some(self.functions.len());
        if let Some(number) = function {
            self.bind(name, Value::Function(number));
        }
        let is_indented = language == Ruby || (language == Python && !own_name.is_empty());
        let indent = (is_indented && self.outer.is_empty()).then_some(self.indent);
        if self.spend(size_of::<Scope>()) {
            self.scopes.push(Scope { depth: self.outer.len(), indent, first_shadowed: self.shadowed.len(), function });
        }
        let mut parameters = Vec::new();
        for (at, item) in written.iter().enumerate() {
            let is_default = !item.key.is_empty() && language != JavaScript;
            let name = if item.key.is_empty() { item.name } else { item.key };
            parameters.push(Item { key: "", name, value: if is_default { item.value } else { Value::Unknown } });
            let value = match function {
                Some(number) => Value::Text(self.concat(&[MARK.raw(), &format!("{number}.{at}"), MARK.raw()])),
                None if at == 0 => self.frame.element,
                None => Value::Unknown,
            };
            for (name, value) in self.unpack(Item { name, ..*item }, value) {
                self.shadow(name, value);
            }
        }
        if function.is_some() {
            self.functions.push(Function { parameters: self.arena.alloc_slice_copy(&parameters), deeds: Vec::new() });
        }
    }

    /// Ends the scopes that do not outlast this item or statement, or with `indent`, the line before.
    #[inline]
    pub fn leave_scopes(&mut self, indent: Option<usize>) {
        if self.scopes.last().is_some_and(|scope| scope.indent.is_some() == indent.is_some()) {
            self.leave_ended_scopes(indent);
        }
    }

    fn leave_ended_scopes(&mut self, indent: Option<usize>) {
        let depth = self.outer.len();
        while let Some(scope) = self.scopes.pop_if(|scope| match scope.indent {
            Some(own) => indent.is_some_and(|indent| indent <= own),
            None => indent.is_none() && depth <= scope.depth,
        }) {
            for (name, old) in self.shadowed.drain(scope.first_shadowed.min(self.shadowed.len())..).rev() {
                match old {
                    Some(old) => self.names.insert(Name::new(name), old),
                    None => self.names.remove(&Name::new(name)),
                };
            }
        }
    }

    /// Keeps a deed that depends on parameters for the calls of the function that is being read.
    pub fn defer(&mut self, deed: Deed<'a>) {
        if deed.words.iter().chain([&deed.folder]).any(|word| word.has(MARK)) && self.spend(self.scopes.len()) {
            let number = self.scopes.iter().rev().find_map(|scope| scope.function);
            number.and_then(|number| self.functions.get_mut(number)).into_iter().for_each(|own| own.deeds.push(deed));
        }
    }

    pub fn call_function(&mut self, number: usize, arguments: &[Item<'a>]) {
        let Some(Function { parameters, deeds }) = self.functions.get(number) else { return };
        let (parameters, deeds) = (*parameters, deeds.clone());
        let argument = |mark: &str| {
            let at: usize = mark.split_once('.').filter(|(own, _)| own.parse() == Ok(number))?.1.parse().ok()?;
            let parameter = parameters.get(at)?;
            let keyed = || arguments.iter().find(|item| item.key == parameter.name);
            Some(arguments.get(at).filter(|item| item.key.is_empty()).or_else(keyed).unwrap_or(parameter).value)
        };
        for deed in deeds {
            let mut words = Vec::new();
            for word in deed.words.iter().chain([&deed.folder]) {
                if !self.spend(word.raw().len() + arguments.len() + size_of::<Item<'a>>()) {
                    return;
                }
                let pieces: Vec<_> = word.raw().split(MARK.raw()).collect();
                match (pieces.as_slice(), pieces.get(1).and_then(|mark| argument(mark))) {
                    (["", _, ""], Some(list @ Value::List(_))) => words.extend(self.words(&[list.item()])),
                    _ => {
                        let filled = pieces.iter().enumerate().map(|(at, piece)| match at % 2 {
                            0 => *piece,
                            _ => self.spelled(argument(piece).unwrap_or_default()).raw(),
                        });
                        let filled: Vec<_> = filled.collect();
                        words.push(self.concat(&filled));
                    }
                }
            }
            let folder = words.pop().unwrap_or(Text::default());
            let folder = self.absolute(folder);
            self.act_in(deed.act, &words, folder);
        }
    }

    /// Calls each thing that the callee and its first arguments may be.
    pub fn call(&mut self, callee: Value<'a>, arguments: &[Item<'a>]) -> Value<'a> {
        if let Value::Unknown = callee {
            return arguments.first().map_or(callee, |first| first.value.derived());
        }
        let is_choice = |item: &Item<'a>| matches!(item.value, Value::Choice(_));
        if let Some(at) = arguments.iter().take(3).position(is_choice) {
            let mut arguments = arguments.to_vec();
            return self.each(arguments.get(at).map(|item| item.value).unwrap_or_default(), &mut |this, value| {
                arguments.get_mut(at).into_iter().for_each(|item| item.value = value);
                if this.spend(arguments.len()) { this.call(callee, &arguments) } else { Value::Unknown }
            });
        }
        self.each(callee, &mut |this, callee| match callee {
            Value::Api(Api::Module(module)) => match this.library(module, "()") {
                Some(Value::Api(api)) => this.call_api(api, arguments),
                _ => Value::Unknown,
            },
            Value::Api(api) => this.call_api(api, arguments),
            Value::Function(number) => {
                this.call_function(number, arguments);
                Value::Unknown
            }
            // `fetch(url).then(eval)`
            _ => match arguments.first().map(|first| first.value) {
                Some(Value::Api(Api::Evaluate)) => this.call_api(Api::Evaluate, &[callee.derived().item()]),
                _ => callee.derived(),
            },
        })
    }
}
