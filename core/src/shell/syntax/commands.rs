//! Lists, pipelines and simple commands.

use super::{
    class::{END, META},
    keywords::Keyword,
    parser::{Parsed, Parser, Stop},
    parts::Context,
    tree::{Command, Content, Joint, List, Part, Step, Word},
};
use crate::Span;

/// What the next step of a list is.
#[derive(Clone, Copy)]
pub enum Start {
    Simple,
    Parenthesis,
    Keyword(Keyword),
    /// `!` or `time` with no command.
    Nothing,
    EndOfList,
}

/// The state of the list being read.
struct Chain {
    /// The operator before the next step.
    joint: Joint,
    /// Whether the list is a whole script, which bash reads and runs line by line.
    is_script: bool,
    /// The mark above the last finished step.
    finished: usize,
}

/// The state of the simple command being read.
struct Simple {
    assignments: usize,
    words: usize,
    redirects: usize,
    start: usize,
    end: usize,
    /// The command's name makes bash accept `name=(...)` as an argument.
    declares: bool,
    /// There was a `&>`, where dash ends the command.
    after_both_streams: bool,
}

/// What comes next in a simple command, other than plain words.
enum Element {
    Word,
    /// A word that starts like an assignment, before the command's name.
    Assignment,
    Declaration,
    Redirect,
    FunctionBody,
    End,
}

impl<'a> Parser<'a> {
    /// Reads the whole text and leaves its steps on the stack: after an error, those that were finished.
    pub fn script(&mut self) -> Parsed {
        let mut chain = Chain { joint: Joint::Sequence, is_script: true, finished: self.steps.mark() };
        let mark = chain.finished;
        if self.chain(&mut chain).is_err() {
            self.drop_unfinished(mark, chain.finished);
            return Err(Stop);
        }
        if self.at_end() { Ok(()) } else { self.fail("unexpected token") }
    }

    fn drop_unfinished(&mut self, mark: usize, finished: usize) {
        self.steps.truncate(finished);
        if let Some(step) = self.steps.top().filter(|step| finished > mark && step.joint != Joint::Background) {
            step.joint = Joint::Sequence;
        }
    }

    /// Reads steps up to a token that cannot start one.
    pub fn list(&mut self) -> Parsed<List<'a>> {
        let mark = self.steps.mark();
        self.chain(&mut Chain { joint: Joint::Sequence, is_script: false, finished: mark })?;
        Ok(self.steps.take(mark))
    }

    pub fn nonempty_list(&mut self) -> Parsed<List<'a>> {
        match self.list() {
            Ok([]) => self.fail("missing command"),
            outcome => outcome,
        }
    }

    fn chain(&mut self, chain: &mut Chain) -> Parsed {
        loop {
            let new_line = self.skip_lines()?;
            match self.begin_step(chain, new_line)? {
                Start::EndOfList => return Ok(()),
                Start::Simple => self.simple(),
                Start::Nothing => Ok(()),
                start => self.compound(start),
            }?;
            if !self.end_step(chain) {
                return Ok(());
            }
        }
    }

    /// What kind of command starts at the next token.
    #[inline(always)]
    pub fn start(&mut self) -> Start {
        match self.next_token() {
            b'(' => Start::Parenthesis,
            b'&' if self.peek_second() == b'>' => Start::Simple,
            END | b'\n' | b')' | b';' | b'&' | b'|' => Start::EndOfList,
            _ => match self.keyword() {
                None => Start::Simple,
                Some(Keyword::Closer) => Start::EndOfList,
                Some(keyword) => Start::Keyword(keyword),
            },
        }
    }

    /// Pushes an empty step for the command that follows, if one does.
    #[inline]
    fn begin_step(&mut self, chain: &Chain, new_line: bool) -> Parsed<Start> {
        let continues = !matches!(chain.joint, Joint::Sequence | Joint::Background);
        if new_line && chain.is_script && !continues {
            self.extended_globs = self.extended_globs_requested;
        }
        let (start, negated) = match self.start() {
            Start::EndOfList if continues => return self.fail("missing command"),
            Start::EndOfList => return Ok(Start::EndOfList),
            Start::Keyword(Keyword::Time) if chain.joint == Joint::Pipe => (Start::Simple, false),
            Start::Keyword(Keyword::Bang) if chain.joint == Joint::Pipe => return self.fail("`!` inside a pipeline"),
            Start::Keyword(Keyword::Bang | Keyword::Time) => self.pipeline_prefixes()?,
            start => (start, false),
        };
        self.push_step(negated)?;
        Ok(start)
    }

    /// Moves past `!` and `time`, and tells whether they negate the pipeline.
    fn pipeline_prefixes(&mut self) -> Parsed<(Start, bool)> {
        let mut negated = false;
        loop {
            match self.start() {
                Start::Keyword(Keyword::Bang) => {
                    let start = self.position();
                    self.skip_plain_word();
                    negated = !negated;
                    // With extended globs on, `!(a)` is a pattern, and the caller's shell may have them on.
                    if self.peek() == b'(' {
                        self.doubt_from(start);
                    }
                }
                Start::Keyword(Keyword::Time) => {
                    self.skip_plain_word();
                    self.eat_word("-p");
                    self.eat_word("--");
                }
                Start::EndOfList if matches!(self.peek(), END | b'\n' | b';') => return Ok((Start::Nothing, negated)),
                Start::EndOfList => return self.fail("missing command"),
                start => return Ok((start, negated)),
            }
        }
    }

    #[inline(always)]
    pub fn push_step(&mut self, negated: bool) -> Parsed {
        let command = Command::Simple { assignments: &[], words: &[] };
        let span = self.span_from(self.position());
        self.steps.push(Step { command, redirects: &[], span, joint: Joint::Sequence, negated });
        self.count_node()
    }

    #[inline]
    pub fn set_command(&mut self, command: Command<'a>) {
        if let Some(step) = self.steps.top() {
            step.command = command;
        }
    }

    /// Gives the step on top of the stack its end and the redirects above `mark`.
    #[inline]
    pub fn close_step(&mut self, mark: usize, end: usize) {
        let redirects = self.redirects.take(mark);
        let end = self.span(end, end).end;
        if let Some(step) = self.steps.top() {
            step.redirects = redirects;
            step.span.end = end;
        }
    }

    #[cold]
    pub fn prepend_unreadable_step(&mut self, span: Span) {
        let words = self.arena.alloc([Word { content: Content::Parts(&[Part::Unreadable(&[])]), span }]);
        let command = Command::Simple { assignments: &[], words };
        self.steps.prepend(Step { command, redirects: &[], span, joint: Joint::Sequence, negated: false });
    }

    /// Reads the operator after a step, and tells whether there was one.
    #[inline]
    fn end_step(&mut self, chain: &mut Chain) -> bool {
        chain.finished = self.steps.mark();
        chain.joint = match self.next_token() {
            b'\n' => Joint::Sequence,
            b';' if !matches!(self.peek_second(), b';' | b'&') => {
                self.advance(1);
                Joint::Sequence
            }
            b'&' => self.ampersand(),
            b'|' => {
                self.advance(1);
                if self.eat(b'|') {
                    Joint::Or
                } else {
                    self.eat(b'&');
                    Joint::Pipe
                }
            }
            _ => return false,
        };
        if let Some(step) = self.steps.top() {
            step.joint = chain.joint;
        }
        true
    }

    fn ampersand(&mut self) -> Joint {
        let start = self.position();
        self.advance(1);
        if self.eat(b'&') {
            return Joint::And;
        }
        // `&!` is one operator in zsh.
        if self.peek() == b'!' {
            self.doubt_between(start, self.position() + 1);
        }
        Joint::Background
    }

    /// Reads a simple command, or a function definition that starts like one.
    pub fn simple(&mut self) -> Parsed {
        let mut simple = self.begin_simple();
        loop {
            match self.next_element(&mut simple)? {
                Element::Word => self.word(Context::WORD),
                Element::Assignment => self.assignment(),
                Element::Declaration => self.declaration(),
                Element::Redirect => self.redirect(),
                Element::FunctionBody => return self.function_after_name(simple.start),
                Element::End => return Ok(()),
            }?;
            simple.end = self.position();
        }
    }

    #[inline]
    fn begin_simple(&self) -> Simple {
        Simple {
            assignments: self.assignments.mark(),
            words: self.words.mark(),
            redirects: self.redirects.mark(),
            start: self.position(),
            end: self.position(),
            declares: false,
            after_both_streams: false,
        }
    }

    /// Reads plain words up to something that may nest, or to the end of the command, which it then stores.
    #[inline]
    fn next_element(&mut self, simple: &mut Simple) -> Parsed<Element> {
        loop {
            let byte = self.next_token();
            let count = self.words.mark() - simple.words;
            match byte {
                b'&' if self.peek_second() == b'>' => {
                    simple.after_both_streams = true;
                    return Ok(Element::Redirect);
                }
                b'(' if count == 1 && self.has_only_words(simple) => return Ok(Element::FunctionBody),
                END | b'\n' | b';' | b'&' | b'|' | b'(' | b')' => {
                    self.finish_simple(simple);
                    return Ok(Element::End);
                }
                b'<' | b'>' | b'{' | b'0'..=b'9' if self.at_redirect() => return Ok(Element::Redirect),
                _ => {}
            }
            if simple.after_both_streams {
                self.doubt_between(self.position(), self.find_class(self.position(), META));
            }
            match count {
                0 if self.at_assignment() => return Ok(Element::Assignment),
                0 if byte == b'=' => self.check_zsh_command_path(),
                1 => simple.declares = self.words.top().is_some_and(|name| takes_arrays(name)),
                _ => {}
            }
            if simple.declares && self.at_assignment() {
                return Ok(Element::Declaration);
            }
            if !self.quick_word()? {
                return Ok(Element::Word);
            }
            let may_declare =
                simple.declares || (count == 0 && self.words.top().is_some_and(|name| takes_arrays(name)));
            if !simple.after_both_streams && !may_declare {
                self.plain_arguments()?;
            }
            simple.end = self.position();
        }
    }

    fn has_only_words(&self, simple: &Simple) -> bool {
        self.assignments.mark() == simple.assignments && self.redirects.mark() == simple.redirects
    }

    #[inline]
    fn finish_simple(&mut self, simple: &Simple) {
        let words = self.words.take(simple.words);
        let assignments = self.assignments.take(simple.assignments);
        self.extended_globs_requested |= enables_extended_globs(words);
        self.set_command(Command::Simple { assignments, words });
        self.close_step(simple.redirects, simple.end);
    }
}

#[inline(always)]
fn takes_arrays(name: &Word<'_>) -> bool {
    matches!(
        name.content,
        Content::Literal("declare" | "typeset" | "local" | "export" | "readonly" | "eval" | "let" | "alias")
    )
}

#[inline]
fn enables_extended_globs(words: &[Word<'_>]) -> bool {
    let [Word { content: Content::Literal("shopt"), .. }, arguments @ ..] = words else { return false };
    let has = |wanted: &[&str]| {
        arguments.iter().any(|word| matches!(word.content, Content::Literal(text) if wanted.contains(&text)))
    };
    has(&["-s", "-qs", "-sq"]) && has(&["extglob"])
}
