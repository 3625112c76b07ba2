//! The import statements of Python and JavaScript.

use alloc::vec::Vec;

use super::{
    Language,
    reader::Reader,
    tables::Api,
    tokens::Token,
    values::{Item, Value},
};
use crate::text::Text;

impl<'a> Reader<'_, 'a> {
    /// Takes the next token if it is this one.
    fn eat(&mut self, wanted: Token<'a>) -> bool {
        let mut ahead = self.tokens;
        let is_there = ahead.next(false) == Some(wanted);
        if is_there {
            self.tokens = ahead;
        }
        is_there
    }

    fn name(&mut self) -> &'a str {
        self.tokens.cursor.skip_blanks();
        self.tokens.cursor.word()
    }

    /// `a.b.c`: its first name, that name's module, and the whole path's.
    fn dotted(&mut self) -> (&'a str, Value<'a>, Value<'a>) {
        let first = self.name();
        let top = self.library("", first).unwrap_or_default();
        let mut whole = top;
        while self.tokens.cursor.eat(b'.') {
            let name = self.tokens.cursor.word();
            whole = self.member(whole, name).0;
        }
        (first, top, whole)
    }

    pub fn import(&mut self) {
        if self.start.language == Language::JavaScript {
            return self.import_in_javascript();
        }
        loop {
            let (first, top, whole) = self.dotted();
            let (name, module) = if self.eat(Token::Name("as")) { (self.name(), whole) } else { (first, top) };
            self.bind(name, module);
            if !self.eat(Token::Symbol(",")) {
                return;
            }
        }
    }

    pub fn import_from(&mut self) {
        let (.., module) = self.dotted();
        if !self.eat(Token::Name("import")) {
            return;
        }
        if let (true, Value::Api(Api::Module(name))) = (self.eat(Token::Symbol("*")), module)
            && !self.opened.contains(&name)
        {
            self.opened.push(name);
        }
        let is_enclosed = self.eat(Token::Symbol("("));
        loop {
            let before = self.tokens;
            match self.tokens.next(false) {
                Some(Token::Name(name)) => {
                    let alias = if self.eat(Token::Name("as")) { self.name() } else { name };
                    let (member, _) = self.member(module, name);
                    self.bind(alias, member);
                }
                Some(Token::Symbol(",")) => {}
                Some(Token::Line(_)) if is_enclosed => {}
                Some(Token::Symbol(")")) => return,
                _ => return self.tokens = before,
            }
        }
    }

    /// What the callback that follows gets of a module: all of it, or the member in `({ member }) =>`.
    pub fn first_parameter(&mut self, module: Value<'a>) -> Value<'a> {
        let before = self.tokens;
        self.eat(Token::Name("async"));
        let member = (self.eat(Token::Symbol("(")) && self.eat(Token::Symbol("{"))).then(|| self.name());
        self.tokens = before;
        member.map_or(module, |name| self.member(module, name).0)
    }

    fn import_in_javascript(&mut self) {
        self.begin_operand();
        // The key is the member taken, and empty for the whole module.
        let (mut imported, mut in_braces) = (Vec::<Item<'a>>::new(), false);
        let source = loop {
            let before = self.tokens;
            match self.tokens.next(false) {
                Some(Token::Quote(mut quote)) => break self.tokens.piece(&mut quote).0,
                Some(Token::Symbol(brace @ ("{" | "}"))) => in_braces = brace == "{",
                Some(Token::Symbol("*" | ",") | Token::Line(_) | Token::Name("from" | "type")) => {}
                Some(Token::Name("as")) => {
                    let key = imported.pop_if(|_| in_braces).map_or("", |item| item.key);
                    imported.push(Item { key, name: self.name(), ..Item::default() });
                }
                Some(Token::Name(name)) if self.spend(size_of::<Item<'a>>()) => {
                    imported.push(Item { key: if in_braces { name } else { "" }, name, ..Item::default() });
                }
                // `import("fs")`
                _ => {
                    self.tokens = before;
                    return self.set(Value::Api(Api::Import));
                }
            }
        };
        let module = self.call_api(Api::Import, &[Value::Text(Text::new(source)).item()]);
        for Item { key, name, .. } in imported {
            let value = if key.is_empty() { module } else { self.member(module, key).0 };
            self.bind(name, value);
        }
    }
}
