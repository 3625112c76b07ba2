//! Takes tokens one by one and keeps the expression so far. Brackets stack on the heap, so nothing recurses.

use alloc::{collections::BTreeMap, vec::Vec};
use core::mem;

use bumpalo::Bump;

use super::{
    Deed,
    Language::{JavaScript, Perl, Python, Ruby},
    Reading, Start,
    brackets::{Frame, Opener},
    functions::{Function, Name, Scope},
    tables::{self, Api, Keyword},
    tokens::{Token, Tokens},
    values::{Item, Operator, Value},
};
use crate::text::Text;

/// Bytes of work that a program may cause: this much, and so much more for each byte of its own.
const BASE_WORK: usize = 1 << 20;
const WORK_PER_BYTE: usize = 8;

pub struct Reader<'s, 'a> {
    pub arena: &'a Bump,
    pub start: &'s Start<'s, 'a>,
    pub tokens: Tokens<'a>,
    pub frame: Frame<'a>,
    pub outer: Vec<Frame<'a>>,
    /// The finished items of every open frame.
    pub items: Vec<Item<'a>>,
    pub names: BTreeMap<Name<'a>, Value<'a>>,
    /// Modules all of whose names are imported.
    pub opened: Vec<&'static str>,
    pub functions: Vec<Function<'a>>,
    pub scopes: Vec<Scope>,
    /// What names meant before the open scopes took them.
    pub shadowed: Vec<(&'a str, Option<Value<'a>>)>,
    pub indent: usize,
    pub folder: Text<'a>,
    /// The credential that was last taken from the environment; empty for all of them.
    pub credential: &'a str,
    pub deeds: Vec<Deed<'a>>,
    result: Value<'a>,
    work: usize,
    most_work: usize,
}

impl<'s, 'a> Reader<'s, 'a> {
    pub fn new(arena: &'a Bump, code: &'a str, start: &'s Start<'s, 'a>) -> Self {
        Self {
            arena,
            start,
            tokens: Tokens::new(code, start.language),
            frame: Frame::default(),
            outer: Vec::new(),
            items: Vec::with_capacity(8),
            names: BTreeMap::new(),
            opened: Vec::new(),
            functions: Vec::new(),
            scopes: Vec::new(),
            shadowed: Vec::new(),
            indent: 0,
            folder: start.folder,
            credential: "",
            deeds: Vec::new(),
            result: Value::Unknown,
            work: 0,
            most_work: BASE_WORK + code.len() * WORK_PER_BYTE,
        }
    }

    pub fn run(mut self) -> Reading<'a> {
        while let Some(token) = self.tokens.next_in_line(self.wants_value()).filter(|_| self.work <= self.most_work) {
            self.take(token);
        }
        self.call_without_arguments();
        self.end_statement();
        if self.start.prints_result {
            self.call(Value::Api(Api::Print), &[self.result.item()]);
        }
        Reading { deeds: self.deeds, work: self.work, is_complete: self.work <= self.most_work }
    }

    /// Counts work, and returns whether to go on.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.work = self.work.saturating_add(bytes);
        self.work <= self.most_work
    }

    pub fn give_up(&mut self) {
        self.work = self.most_work + 1;
    }

    #[inline]
    fn wants_value(&self) -> bool {
        match self.frame.current {
            None => true,
            // `puts /a/` and `print FILE <<END` take a value, but `size / 2` and `size/2` divide.
            Some(_) if self.start.language.is_perlish() => match self.tokens.cursor.rest() {
                [b' ', b'<', b'<', ..] => true,
                [b' ', _, next, ..] => self.awaits_call() && *next != b' ',
                _ => false,
            },
            Some(_) => false,
        }
    }

    /// Whether the last thing read is a function that needs no parentheses.
    pub fn awaits_call(&self) -> bool {
        self.start.language.is_perlish()
            && match self.frame.current {
                Some(Value::Api(api)) => !matches!(api, Api::Module(_)),
                current => matches!(current, Some(Value::Function(_))),
            }
    }

    #[inline(always)]
    fn take(&mut self, token: Token<'a>) {
        let language = self.start.language;
        let keyword = if let Token::Name(name) = token { tables::keyword(language, name) } else { None };
        if self.awaits_call() && token != Token::Symbol("(") {
            match (token, keyword) {
                (Token::Symbol("["), _) | (_, Some(Keyword::Filler)) => self.open_call(true),
                (Token::Symbol("=" | ":" | "=>"), _) if !self.frame.name.is_empty() => {}
                (Token::Line(_), _) if language == Perl => {}
                (Token::Symbol(_) | Token::Line(_), _) | (_, Some(_)) => self.call_without_arguments(),
                _ => self.open_call(true),
            }
        }
        match (token, keyword) {
            (_, Some(keyword)) => self.keyword(keyword),
            (Token::Name(name), _) => {
                self.begin_operand();
                // Perl's `$a`, `@a` and `%a` are taken for one variable, as `$a[0]` belongs to `@a`.
                let bare = if language == Perl { name.trim_start_matches(['$', '@', '%']) } else { name };
                let value = self.lookup(bare, bare.len() < name.len());
                self.frame.current = Some(value);
                self.frame.name = if self.frame.left.is_none() { bare } else { "" };
            }
            (Token::Symbol(symbol), _) => self.symbol(symbol),
            (Token::Quote(quote), _) => self.open_string(quote),
            (Token::Line(indent), _) => self.line(indent),
            (Token::Number(number), _) => self.operand(Value::Number(number)),
            (Token::Literal(text), _) => self.operand(Value::Text(Text::new(text))),
            (Token::Words(words), _) => {
                let words = self.list_of(words.split_ascii_whitespace().map(Text::new));
                self.operand(words);
            }
            (Token::Opaque, _) => self.operand(Value::Unknown),
        }
    }

    pub fn lookup(&mut self, name: &'a str, has_sigil: bool) -> Value<'a> {
        if let Some(value) = self.names.get(&Name::new(name)) {
            return *value;
        }
        let module = self.opened.iter().find(|module| tables::find(self.start.language, module, name).is_some());
        self.library(module.copied().unwrap_or(if has_sigil { "$" } else { "" }), name).unwrap_or_default()
    }

    /// One operand straight after another starts something new.
    pub fn begin_operand(&mut self) {
        if self.frame.current.is_some() {
            if self.frame.holds_statements() { self.end_statement() } else { self.end_item() }
        }
    }

    fn operand(&mut self, value: Value<'a>) {
        self.begin_operand();
        self.set(value);
    }

    pub fn set(&mut self, value: Value<'a>) {
        (self.frame.current, self.frame.name, self.frame.receiver) = (Some(value), "", None);
    }

    /// Takes the expression so far.
    #[inline]
    pub fn value(&mut self) -> Value<'a> {
        let right = self.frame.current.take().unwrap_or_default();
        (self.frame.name, self.frame.receiver) = ("", None);
        let Some((left, operator)) = self.frame.left else { return right };
        self.frame.left = None;
        self.operate(left, operator, right)
    }

    fn operator(&mut self, operator: Operator) {
        let is_prefix = self.frame.current.is_none();
        let left = self.value();
        self.frame.left =
            Some((left, if is_prefix && operator != Operator::Spread { Operator::Other } else { operator }));
    }

    fn symbol(&mut self, symbol: &'a str) {
        let language = self.start.language;
        match symbol {
            "(" | "[" | "{" => self.open(symbol),
            ")" | "]" | "}" => self.close(),
            "." => self.dot(),
            "," => self.comma(),
            ";" => self.end_statement(),
            "=" | ":" | "!" if language == Python && matches!(self.frame.opener, Opener::String(..)) => {
                self.tokens.skip_format();
            }
            ":" => self.colon(),
            "=>" if language == JavaScript => self.arrow(),
            "=>" => self.take_key(),
            "=" if language == Python && !matches!(self.frame.opener, Opener::Program) => self.take_key(),
            "=" | ":=" => self.begin_assignment(false),
            "+=" | "/=" | "-=" | "*=" | "|=" | "&=" | "%=" => {
                let old = self.frame.current;
                self.begin_assignment(false);
                self.frame.current = old;
                self.symbol(symbol.trim_end_matches('='));
            }
            "++" | "--" => {}
            "+" => self.operator(Operator::Add),
            "/" => self.operator(Operator::Divide),
            "%" => self.operator(Operator::Format),
            "|" if language == Ruby && self.frame.current.is_none() => self.bare_parameters("|"),
            "||" | "??" | "//" | "|" => self.operator(Operator::Or),
            "..." | "**" => self.operator(Operator::Spread),
            "\\" if language == Perl => {}
            _ => self.operator(Operator::Other),
        }
    }

    fn dot(&mut self) {
        let mut before = self.tokens;
        let mut token = self.tokens.next(false);
        if let Some(Token::Line(_)) = token {
            before = self.tokens;
            token = self.tokens.next(false);
        }
        let Some(Token::Name(name)) = token else { return self.tokens = before };
        let owner = self.frame.current.unwrap_or_default();
        let (member, is_method) = self.member(owner, name);
        self.set(member);
        self.frame.receiver = is_method.then_some(owner);
    }

    fn take_key(&mut self) {
        let name = self.frame.name;
        let key = self.value().text().map_or("?", Text::raw);
        self.frame.key = if name.is_empty() { key } else { name };
    }

    fn colon(&mut self) {
        let is_key = self.frame.left.is_none() && self.frame.key.is_empty() && self.frame.target.is_none();
        match self.frame.opener {
            Opener::Index(_) => self.operator(Operator::Other),
            Opener::Program
                if self.start.language == Python && (self.frame.name.is_empty() || self.frame.is_clause) =>
            {
                self.end_statement();
            }
            _ if is_key => self.take_key(),
            _ => self.operator(Operator::Other),
        }
    }

    fn comma(&mut self) {
        // In `a = b, c`, only Python and Ruby assign both.
        if matches!(self.start.language, JavaScript | Perl) || !self.frame.holds_statements() {
            self.finish_assignment();
        }
        self.end_item();
        self.leave_scopes(None);
    }

    fn line(&mut self, indent: usize) {
        let goes_on = match (self.start.language, self.tokens.cursor.rest()) {
            (Perl, _) => true,
            (Python, _) => !self.outer.is_empty(),
            (JavaScript, [b'.' | b'+' | b'?' | b':' | b'|' | b'&' | b',' | b'}', ..]) | (Ruby, [b'.' | b'}', ..]) => {
                true
            }
            _ => self.frame.current.is_none() || !(self.frame.holds_statements() || self.frame.is_bare_call()),
        };
        if !goes_on {
            self.end_statement();
        }
        if self.outer.is_empty() {
            self.indent = indent;
            self.leave_scopes(Some(indent));
        }
    }

    fn keyword(&mut self, keyword: Keyword) {
        let in_statement = self.frame.holds_statements();
        match keyword {
            Keyword::Filler => self.begin_operand(),
            Keyword::In | Keyword::Of
                if self.frame.current.is_some() && (keyword == Keyword::Of || self.frame.is_loop) =>
            {
                self.begin_assignment(true);
            }
            Keyword::Of => self.operand(Value::Unknown),
            Keyword::Or if self.start.language == Python => self.operator(Operator::Or),
            Keyword::In | Keyword::Operator => self.operator(Operator::Other),
            // The `if` and `else` of an expression.
            Keyword::Clause
                if self.start.language == Python
                    && self.frame.current.is_some()
                    && !matches!(self.frame.target, Some((_, true))) =>
            {
                self.operator(Operator::Other);
            }
            Keyword::Clause | Keyword::Or | Keyword::For => {
                self.end_statement();
                self.frame.is_clause = true;
                self.frame.is_loop = keyword == Keyword::For && self.start.language != JavaScript;
                self.frame.is_computed |= !in_statement;
            }
            Keyword::As => {
                let value = self.value();
                if let (Some(Token::Name(name)), Python) = (self.tokens.next(true), self.start.language) {
                    self.bind(name, value);
                }
                self.set(value);
            }
            Keyword::Define => self.define(),
            Keyword::Lambda => self.bare_parameters(":"),
            Keyword::Import => self.import(),
            Keyword::From if self.frame.current.is_none() && !self.frame.is_clause => self.import_from(),
            Keyword::From => self.operator(Operator::Other),
        }
    }

    pub fn end_statement(&mut self) {
        self.close_bare_calls();
        self.finish_assignment();
        if self.frame.current.is_some() {
            self.result = self.value();
        }
        if self.frame.holds_statements() {
            self.items.truncate(self.frame.first_item);
        }
        let frame = &mut self.frame;
        (frame.left, frame.key, frame.is_clause, frame.is_loop) = (None, "", false, false);
        self.leave_scopes(None);
    }

    /// Takes the expression so far, as a list with those before it if commas joined them.
    fn take_sequence(&mut self) -> Item<'a> {
        let is_sequence = self.start.language != JavaScript && self.frame.holds_statements();
        if is_sequence && self.items.len() > self.frame.first_item {
            self.end_item();
            let items = self.items.split_off(self.frame.first_item);
            return self.list(&items).item();
        }
        Item { key: "", name: self.frame.name, value: self.value() }
    }

    pub fn begin_assignment(&mut self, is_loop: bool) {
        // What came before a colon is the name, and what came after it a type.
        let annotated = mem::take(&mut self.frame.key);
        let mut target = self.take_sequence();
        if !annotated.is_empty() {
            target = Item { name: annotated, ..Item::default() };
        }
        if let Some((earlier, _)) = self.frame.target.replace((target, is_loop)) {
            self.bind_pattern(earlier, Value::Unknown);
        }
        self.frame.is_loop = false;
    }

    #[inline]
    pub fn finish_assignment(&mut self) {
        if let Some((target, is_loop)) = self.frame.target {
            self.frame.target = None;
            self.assign(target, is_loop);
        }
    }

    #[inline(never)]
    fn assign(&mut self, target: Item<'a>, is_loop: bool) {
        let value = self.take_sequence().value;
        let bound = if is_loop { self.element(value) } else { value };
        self.bind_pattern(target, bound);
        self.set(if is_loop { Value::Unknown } else { value });
    }
}
