//! Compound commands, functions and coprocesses. Each fills in the step on top of the stack.

use super::{
    class,
    commands::Start,
    keywords::Keyword,
    parser::{Parsed, Parser, Stop},
    parts::Context,
    tree::{Arm, Branch, Command, For, List, Step, Word},
};

impl<'a> Parser<'a> {
    /// Reads the compound command that `start` announced, with its redirects.
    pub fn compound(&mut self, start: Start) -> Parsed {
        if let Start::Keyword(_) = start {
            self.skip_plain_word();
        }
        let read = match start {
            Start::Keyword(Keyword::Function) => return self.function_after_keyword(),
            Start::Keyword(Keyword::Coproc) => return self.coprocess(),
            Start::Parenthesis => Self::parenthesised,
            Start::Keyword(Keyword::OpenBrace) => Self::group,
            Start::Keyword(Keyword::OpenTest) => Self::condition,
            Start::Keyword(Keyword::If) => Self::if_clause,
            Start::Keyword(Keyword::While) => |parser: &mut Self| parser.while_loop(false),
            Start::Keyword(Keyword::Until) => |parser: &mut Self| parser.while_loop(true),
            Start::Keyword(Keyword::For) => |parser: &mut Self| parser.for_loop(false),
            Start::Keyword(Keyword::Select) => |parser: &mut Self| parser.for_loop(true),
            Start::Keyword(Keyword::Case) => Self::case,
            _ => return self.fail("missing compound command"),
        };
        self.descend()?;
        read(self)?;
        self.ascend();
        self.trailing_redirects()
    }

    fn trailing_redirects(&mut self) -> Parsed {
        let mark = self.redirects.mark();
        let mut end = self.position();
        self.next_token();
        while self.at_redirect() {
            self.redirect()?;
            end = self.position();
            // After a redirect, not even a reserved word may follow.
            self.next_token();
            if !self.word_ends_at(self.position()) && !self.at_redirect() {
                return self.fail("unexpected word");
            }
        }
        self.close_step(mark, end);
        Ok(())
    }

    pub fn subshell(&mut self) -> Parsed {
        self.advance(1);
        let body = self.nonempty_list()?;
        self.set_command(Command::Subshell(body));
        self.expect(b')', "missing `)`")
    }

    fn group(&mut self) -> Parsed {
        let body = self.nonempty_list()?;
        self.set_command(Command::Group(body));
        self.expect_word("}", "missing `}`")
    }

    fn if_clause(&mut self) -> Parsed {
        let mark = self.branches.mark();
        loop {
            let condition = self.nonempty_list()?;
            self.expect_word("then", "missing `then`")?;
            let body = self.nonempty_list()?;
            self.branches.push(Branch { condition, body });
            if !self.eat_word("elif") {
                break;
            }
        }
        let otherwise = if self.eat_word("else") { self.nonempty_list()? } else { &[] };
        let branches = self.branches.take(mark);
        self.set_command(Command::If { branches, otherwise });
        self.expect_word("fi", "missing `fi`")
    }

    fn while_loop(&mut self, until: bool) -> Parsed {
        let condition = self.nonempty_list()?;
        self.expect_word("do", "missing `do`")?;
        let body = self.nonempty_list()?;
        self.set_command(Command::While { until, branch: self.allocate(Branch { condition, body }) });
        self.expect_word("done", "missing `done`")
    }

    fn for_loop(&mut self, select: bool) -> Parsed {
        if self.next_token() == b'(' && !select {
            return self.arithmetic_for();
        }
        let start = self.position();
        let header = self.allocate(For { name: "", words: None, body: &[], select });
        self.required_word(Context::WORD)?;
        header.name = self.pop_name(start, class::is_name);
        self.loop_words(header)?;
        header.body = self.loop_body()?;
        self.set_command(Command::For(header));
        Ok(())
    }

    fn loop_words(&mut self, header: &mut For<'a>) -> Parsed {
        if self.next_token() != b';' {
            self.skip_lines()?;
            if self.eat_word("in") {
                let mark = self.words.mark();
                while self.at_word() {
                    self.word(Context::WORD)?;
                }
                header.words = Some(self.words.take(mark));
            }
        }
        Ok(())
    }

    /// Reads what follows the header of `for` or `select`.
    pub fn loop_body(&mut self) -> Parsed<List<'a>> {
        self.next_token();
        self.eat(b';');
        self.skip_lines()?;
        let braced = self.eat_word("{");
        if !braced {
            self.expect_word("do", "missing `do`")?;
        }
        let body = self.nonempty_list()?;
        if braced { self.expect_word("}", "missing `}`") } else { self.expect_word("done", "missing `done`") }?;
        Ok(body)
    }

    /// Takes the word just read, which began at `start`, as a name. Bash's grammar accepts any word there, and
    /// rejects a bad or quoted name only when it runs.
    fn pop_name(&mut self, start: usize, is_valid: fn(&str) -> bool) -> &'a str {
        self.words.pop();
        let end = self.position();
        self.seek(start);
        let name = self.plain_word().map(|(name, _)| name).filter(|name| is_valid(name));
        self.seek(end);
        name.unwrap_or_else(|| {
            self.doubt_from(start);
            ""
        })
    }

    fn case(&mut self) -> Parsed {
        self.oddities.cases += 1;
        let words = self.words.mark();
        self.required_word(Context::WORD)?;
        self.skip_lines()?;
        self.expect_word("in", "missing `in`")?;
        let arms = self.arms.mark();
        loop {
            self.skip_lines()?;
            if self.eat_word("esac") {
                break;
            }
            if !self.arm()? {
                self.expect_word("esac", "missing `esac`")?;
                break;
            }
        }
        self.finish_case(words, arms)
    }

    fn finish_case(&mut self, words: usize, arms: usize) -> Parsed {
        let subject = self.words.take(words).first().ok_or(Stop)?;
        let arms = self.arms.take(arms);
        self.set_command(Command::Case { subject, arms });
        Ok(())
    }

    /// Reads one arm, and tells whether it had a terminator, so that another may follow.
    fn arm(&mut self) -> Parsed<bool> {
        let mark = self.words.mark();
        self.eat(b'(');
        loop {
            self.required_word(Context::WORD)?;
            self.next_token();
            if !self.eat(b'|') {
                break;
            }
        }
        self.expect(b')', "missing `)` after a pattern")?;
        let patterns = self.words.take(mark);
        let body = self.list()?;
        self.finish_arm(patterns, body)
    }

    fn finish_arm(&mut self, patterns: &'a [Word<'a>], body: List<'a>) -> Parsed<bool> {
        let terminated = self.eat(b';');
        let doubled = terminated && self.eat(b';');
        let falls_through = terminated && self.eat(b'&');
        if terminated && !doubled && !falls_through {
            return self.fail("unexpected `;`");
        }
        self.arms.push(Arm { patterns, body, falls_through });
        Ok(terminated)
    }

    fn function_after_keyword(&mut self) -> Parsed {
        self.next_token();
        let start = self.position();
        self.required_word(Context::WORD)?;
        let name = self.pop_name(start, |_| true);
        // Here a parenthesis may also open the body.
        self.eat_empty_parentheses();
        self.function_body(name)
    }

    /// Reads a definition whose name began at `start` and is on top of the word stack.
    pub fn function_after_name(&mut self, start: usize) -> Parsed {
        let name = self.pop_name(start, |_| true);
        if self.eat_empty_parentheses() { self.function_body(name) } else { self.fail("unexpected `(`") }
    }

    fn eat_empty_parentheses(&mut self) -> bool {
        self.next_token();
        let start = self.position();
        let found = self.eat(b'(') && self.next_token() == b')' && self.eat(b')');
        if !found {
            self.seek(start);
        }
        found
    }

    fn function_body(&mut self, name: &'a str) -> Parsed {
        self.skip_lines()?;
        let start = self.start();
        if !opens_body(start) {
            return self.fail("missing function body");
        }
        let body = self.inner_step(start)?;
        self.set_command(Command::Function { name, body });
        Ok(())
    }

    fn coprocess(&mut self) -> Parsed {
        let name = self.coprocess_name();
        let start = match self.start() {
            start @ Start::Simple => start,
            Start::Keyword(Keyword::Time) => Start::Simple,
            start if opens_body(start) => start,
            _ => return self.fail("missing command"),
        };
        let body = self.inner_step(start)?;
        self.set_command(Command::Coprocess { name, body });
        Ok(())
    }

    /// A first word is the coprocess's name only if a compound command follows.
    fn coprocess_name(&mut self) -> Option<&'a str> {
        if !matches!(self.start(), Start::Simple) || self.at_assignment() {
            return None;
        }
        let start = self.position();
        let (name, end) = self.plain_word()?;
        self.seek(end);
        if opens_body(self.start()) {
            return Some(name);
        }
        self.seek(start);
        None
    }

    /// Reads a command that is the body of the step on top of the stack.
    fn inner_step(&mut self, start: Start) -> Parsed<&'a Step<'a>> {
        let mark = self.steps.mark();
        self.push_step(false)?;
        if let Start::Simple = start { self.simple() } else { self.compound(start) }?;
        self.finish_inner_step(mark)
    }

    fn finish_inner_step(&mut self, mark: usize) -> Parsed<&'a Step<'a>> {
        let body = self.steps.take(mark).first().ok_or(Stop)?;
        if let Some(step) = self.steps.top() {
            step.span = step.span.to(body.span);
        }
        Ok(body)
    }
}

fn opens_body(start: Start) -> bool {
    match start {
        Start::Keyword(keyword) => {
            !matches!(keyword, Keyword::Bang | Keyword::Time | Keyword::Function | Keyword::Coproc)
        }
        start => matches!(start, Start::Parenthesis),
    }
}
