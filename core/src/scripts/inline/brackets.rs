//! Opening and closing: calls, lists, subscripts, blocks and interpolated strings.

use core::mem;

use super::{
    Language::{JavaScript, Perl, Python, Ruby},
    quotes::{Quote, Stop},
    reader::Reader,
    tables::Api,
    values::{Item, Operator, Value},
};
use crate::text::Text;

/// Python itself refuses more.
const DEEPEST: usize = 200;
/// The rest of a longer list is left out.
pub const MOST_ITEMS: usize = 1024;

#[derive(Clone, Copy, Default)]
pub enum Opener<'a> {
    #[default]
    Program,
    Group,
    List,
    /// A block or an object, which need not be told apart.
    Braces,
    Index(Value<'a>),
    Call(Value<'a>),
    /// A call without parentheses, which lasts as long as its statement.
    BareCall(Value<'a>),
    /// Of the function with this name.
    Parameters(&'a str),
    /// An interpolation, and the string before it.
    String(Quote, Value<'a>),
}

/// The state inside one pair of brackets.
#[derive(Clone, Copy, Default)]
pub struct Frame<'a> {
    pub opener: Opener<'a>,
    pub first_item: usize,
    /// The last operand, unless an operator has followed it.
    pub current: Option<Value<'a>>,
    /// Set if the whole expression so far is this name.
    pub name: &'a str,
    /// The object whose method `current` is.
    pub receiver: Option<Value<'a>>,
    pub left: Option<(Value<'a>, Operator)>,
    pub key: &'a str,
    /// What the expression is assigned to, and whether that takes each element in turn.
    pub target: Option<(Item<'a>, bool)>,
    /// What a function written here will be called with.
    pub element: Value<'a>,
    /// The statement began with a keyword.
    pub is_clause: bool,
    /// Between `for` and `in`.
    pub is_loop: bool,
    /// A comprehension, whose items are not its elements.
    pub is_computed: bool,
}

impl Frame<'_> {
    pub fn holds_statements(&self) -> bool {
        matches!(self.opener, Opener::Program | Opener::Braces)
    }

    pub fn is_bare_call(&self) -> bool {
        matches!(self.opener, Opener::BareCall(_))
    }
}

impl<'a> Reader<'_, 'a> {
    pub fn push(&mut self, opener: Opener<'a>) {
        if self.outer.len() >= DEEPEST {
            return self.give_up();
        }
        self.outer.push(self.frame);
        self.frame = Frame { opener, first_item: self.items.len(), ..Frame::default() };
    }

    pub fn open(&mut self, bracket: &str) {
        let language = self.start.language;
        let is_subscript = matches!(self.frame.current, Some(Value::Environment)) && language == Perl;
        match (bracket, self.frame.current) {
            ("(", Some(_)) if language == Perl && self.frame.is_loop => {
                self.begin_assignment(true);
                self.push(Opener::List);
            }
            ("(", Some(_)) => self.open_call(false),
            ("(", None) => self.push(Opener::Group),
            (_, Some(owner)) if bracket == "[" || is_subscript => self.push(Opener::Index(owner)),
            ("[", None) => self.push(Opener::List),
            (_, current) => {
                if current.is_some() {
                    self.finish_assignment();
                    self.value();
                    self.frame.key = "";
                }
                let element = if language == Ruby { mem::take(&mut self.frame.element) } else { Value::Unknown };
                self.push(Opener::Braces);
                self.frame.element = element;
            }
        }
    }

    pub fn open_call(&mut self, is_bare: bool) {
        let (callee, receiver) = (self.frame.current.unwrap_or_default(), self.frame.receiver);
        self.push(if is_bare { Opener::BareCall(callee) } else { Opener::Call(callee) });
        if let Some(receiver) = receiver {
            self.items.push(receiver.item());
        }
        self.frame.element = match (callee, receiver) {
            (Value::Api(Api::Each), Some(receiver)) => self.element(receiver),
            (Value::Api(Api::Fetch | Api::Send), _) => Value::download(),
            _ => callee.derived(),
        };
    }

    pub fn call_without_arguments(&mut self) {
        if self.awaits_call() {
            self.open_call(true);
            let element = self.frame.element;
            self.close_frame();
            // Ruby's block comes after the call.
            self.frame.element = element;
        }
    }

    pub fn end_item(&mut self) {
        if self.frame.current.is_none() {
            return;
        }
        let item = Item { key: mem::take(&mut self.frame.key), name: self.frame.name, value: self.value() };
        if self.items.len().saturating_sub(self.frame.first_item) < MOST_ITEMS {
            self.items.push(item);
        }
    }

    pub fn close_bare_calls(&mut self) {
        while self.frame.is_bare_call() {
            self.close_frame();
        }
    }

    pub fn close(&mut self) {
        self.close_bare_calls();
        self.close_frame();
    }

    fn close_frame(&mut self) {
        let assigned = self.frame.target.as_ref().filter(|(_, is_loop)| !is_loop).map(|(target, _)| target.name);
        self.finish_assignment();
        self.end_item();
        if let (Some(name), Some(last)) = (assigned, self.items.last_mut()) {
            // It may turn out to be a parameter with a default.
            last.name = name;
        }
        self.leave_scopes(None);
        let Some(outer) = self.outer.last() else { return self.end_statement() };
        let Frame { opener, first_item, is_computed, .. } = self.frame;
        self.frame = *outer;
        self.outer.pop();
        let mut all = mem::take(&mut self.items);
        let items = all.get(first_item..).unwrap_or_default();
        match (opener, items) {
            (Opener::Parameters(name), _) => self.enter_function(name, items),
            (Opener::String(quote, before), _) => {
                let text = self.operate(before, Operator::Add, items.last().map(|item| item.value).unwrap_or_default());
                self.items = all;
                self.items.truncate(first_item);
                return self.continue_string(quote, Some(text));
            }
            _ if is_computed && self.start.language == Python => self.set(Value::Unknown),
            (Opener::Call(callee) | Opener::BareCall(callee), _) => {
                let result = self.call(callee, items);
                self.set(result);
            }
            (Opener::Index(owner), [key]) => {
                let is_bareword = self.start.language == Perl && key.name.starts_with(|c: char| c.is_ascii_uppercase());
                let element = self.index(owner, if is_bareword { Value::Text(Text::new(key.name)) } else { key.value });
                self.set(element);
            }
            (Opener::Index(owner), _) => self.set(owner.derived()),
            (Opener::Group, [only]) if only.key.is_empty() => {
                self.set(only.value);
                self.frame.name = if self.frame.left.is_none() { only.name } else { "" };
            }
            (Opener::Braces, _) if self.start.language == JavaScript => {
                // `{ cwd }` is short for `{ cwd: cwd }`.
                let items = all.get_mut(first_item..).unwrap_or_default();
                items.iter_mut().filter(|item| item.key.is_empty()).for_each(|item| item.key = item.name);
                let object = self.list(items);
                self.set(object);
            }
            _ => {
                let list = self.list(items);
                self.set(list);
            }
        }
        all.truncate(first_item);
        self.items = all;
        if matches!(opener, Opener::Braces) && self.start.language == Perl && self.frame.is_clause {
            self.end_statement();
        }
    }

    pub fn open_string(&mut self, mut quote: Quote) {
        let before = match (self.frame.current, self.start.language) {
            (Some(text @ Value::Text(_)), Python) => Some(text),
            // A tagged template, such as Bun's ``$`ls` ``.
            (Some(tag), JavaScript) if quote.interpolates => {
                quote.runs = matches!(tag, Value::Api(Api::Shell));
                None
            }
            _ => {
                self.begin_operand();
                None
            }
        };
        self.continue_string(quote, before);
    }

    fn continue_string(&mut self, mut quote: Quote, mut before: Option<Value<'a>>) {
        let text = loop {
            let (raw, stop) = self.tokens.piece(&mut quote);
            let piece = Value::Text(quote.decode(self.arena, raw, self.start.language));
            let text = match before {
                Some(before) if raw.is_empty() => before,
                Some(before) => self.operate(before, Operator::Add, piece),
                None => piece,
            };
            let inserted = match stop {
                Stop::End => break text,
                Stop::Code => return self.push(Opener::String(quote, text)),
                Stop::Brace => Value::Text(Text::default()),
                Stop::Variable(name) => self.lookup(name, true),
                Stop::Element(name, key) => {
                    let key = match (key.strip_prefix('$'), key.parse()) {
                        (Some(variable), _) => self.lookup(variable, true),
                        (None, number) => number.map_or(Value::Text(Text::new(key)), Value::Number),
                    };
                    let owner = self.lookup(name, true);
                    self.index(owner, key)
                }
            };
            before = Some(self.operate(text, Operator::Add, inserted));
        };
        let value = if quote.runs { self.call(Value::Api(Api::Shell), &[text.item()]) } else { text };
        self.set(value);
    }
}
