//! The parser's state: its limits, its errors, and the texts that it reads within other texts.

use bumpalo::Bump;

use super::{
    Error, Origin,
    heredocs::Heredoc,
    portability::{Oddities, OldBash},
    stack::Stack,
    tree::{Arm, Assignment, Branch, Part, Redirect, Step, Word},
};
use crate::{
    Span,
    limits::{DEPTH, Limit, SYNTAX_NODES},
    sparse::SparseMap,
};

/// Backquotes, heredocs and `((` make us read text again. All such reading may add up to this many times the input,
/// plus an allowance that lets short input nest to the full depth.
const REREAD_FACTOR: usize = 8;
const REREAD_ALLOWANCE: usize = 1 << 20;

/// Parsing stopped; the reason is in [`Parser::error`]. Having no size, it costs recursive frames nothing.
pub struct Stop;

pub type Parsed<T = ()> = Result<T, Stop>;

/// The text being read.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub text: &'a str,
    pub position: usize,
    pub origin: Origin,
    /// Pending heredocs below this mark belong to an enclosing text or substitution.
    pub heredoc_mark: usize,
    /// Inside `$(...)`, where a closing parenthesis can end a heredoc.
    pub in_substitution: bool,
    pub old_bash: OldBash,
}

/// What to go back to after an inner text, even one that broke off with an error.
#[derive(Clone, Copy)]
struct Outer<'a> {
    source: Source<'a>,
    depth: u32,
    words: usize,
    assignments: usize,
    redirects: usize,
    branches: usize,
    arms: usize,
}

pub struct Parser<'a> {
    pub arena: &'a Bump,
    pub source: Source<'a>,
    /// Meaningful once a function has returned [`Stop`].
    pub error: Error,
    /// The first place that shells read differently.
    pub doubt: Option<Span>,
    pub oddities: Oddities,
    pub extended_globs: bool,
    /// `shopt -s extglob` was seen, and takes effect on the next line.
    pub extended_globs_requested: bool,
    /// Each `((` known to open a subshell, by address, with the length that was read to find that out.
    pub subshells: SparseMap<usize, usize>,
    pub steps: Stack<'a, Step<'a>>,
    pub words: Stack<'a, Word<'a>>,
    pub parts: Stack<'a, Part<'a>>,
    pub assignments: Stack<'a, Assignment<'a>>,
    pub redirects: Stack<'a, Redirect<'a>>,
    pub branches: Stack<'a, Branch<'a>>,
    pub arms: Stack<'a, Arm<'a>>,
    pub heredocs: Stack<'a, Heredoc<'a>>,
    outer: Stack<'a, Outer<'a>>,
    depth: u32,
    nodes: usize,
    rereads_left: usize,
}

impl<'a> Source<'a> {
    fn new(text: &'a str, origin: Origin, heredoc_mark: usize) -> Self {
        Self { text, position: 0, origin, heredoc_mark, in_substitution: false, old_bash: OldBash::InStep }
    }
}

impl<'a> Parser<'a> {
    #[inline]
    pub fn new(arena: &'a Bump, text: &'a str, origin: Origin, depth: u32) -> Self {
        Self {
            arena,
            source: Source::new(text, origin, 0),
            error: Error::Limit(Limit::Work),
            doubt: None,
            oddities: Oddities::default(),
            extended_globs: false,
            extended_globs_requested: false,
            subshells: SparseMap::default(),
            steps: Stack::new(arena),
            words: Stack::new(arena),
            parts: Stack::new(arena),
            assignments: Stack::new(arena),
            redirects: Stack::new(arena),
            branches: Stack::new(arena),
            arms: Stack::new(arena),
            heredocs: Stack::new(arena),
            outer: Stack::new(arena),
            depth,
            nodes: 0,
            rereads_left: text.len().saturating_mul(REREAD_FACTOR).saturating_add(REREAD_ALLOWANCE),
        }
    }

    /// `Bump::alloc` is always inlined, and without optimisation would add a kilobyte to a recursive frame.
    pub fn allocate<T>(&self, value: T) -> &'a mut T {
        self.arena.alloc(value)
    }

    /// A syntax error at the character under the cursor.
    #[cold]
    pub fn fail<T>(&mut self, problem: &'static str) -> Parsed<T> {
        let start = self.position();
        let length = self.slice(start, self.source.text.len()).chars().next().map_or(0, char::len_utf8);
        self.error = Error::Syntax { span: self.span(start, start + length), problem };
        Err(Stop)
    }

    /// A syntax error in the construct that began at `start`.
    #[cold]
    pub fn fail_from<T>(&mut self, start: usize, problem: &'static str) -> Parsed<T> {
        self.error = Error::Syntax { span: self.span_from(start), problem };
        Err(Stop)
    }

    #[cold]
    fn exceed(&mut self, limit: Limit) -> Parsed {
        self.error = Error::Limit(limit);
        Err(Stop)
    }

    pub fn check_depth(&mut self) -> Parsed {
        if self.depth > DEPTH { self.exceed(Limit::Depth) } else { Ok(()) }
    }

    pub fn descend(&mut self) -> Parsed {
        self.depth += 1;
        self.check_depth()
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    #[inline]
    pub fn count_node(&mut self) -> Parsed {
        self.nodes += 1;
        if self.nodes > SYNTAX_NODES { self.exceed(Limit::Work) } else { Ok(()) }
    }

    pub fn count_reread(&mut self, bytes: usize) -> Parsed {
        let Some(left) = self.rereads_left.checked_sub(bytes) else { return self.exceed(Limit::Work) };
        self.rereads_left = left;
        Ok(())
    }

    /// Starts reading what stands between `start` and `end`, or `decoded` in its place, as a text of its own.
    pub fn enter_text(&mut self, start: usize, end: usize, decoded: Option<&'a str>) -> Parsed {
        self.count_reread(end.saturating_sub(start))?;
        self.outer.push(Outer {
            source: self.source,
            depth: self.depth,
            words: self.words.mark(),
            assignments: self.assignments.mark(),
            redirects: self.redirects.mark(),
            branches: self.branches.mark(),
            arms: self.arms.mark(),
        });
        let span = self.span(start, end);
        let origin = match (self.source.origin, decoded) {
            (Origin::At(_), None) => Origin::At(span.start),
            _ => Origin::Within(span),
        };
        self.source = Source::new(decoded.unwrap_or(self.slice(start, end)), origin, self.heredocs.mark());
        Ok(())
    }

    /// Goes back to the enclosing text, and tells whether the inner one was free of syntax errors. Bash finds those
    /// only when it runs the text, so they do not stop the script around it.
    pub fn leave_text(&mut self, outcome: Parsed) -> Parsed<bool> {
        if outcome.is_err() && matches!(self.error, Error::Limit(_)) {
            return Err(Stop);
        }
        self.doubt = self.first_doubt();
        self.heredocs.truncate(self.source.heredoc_mark);
        if let Some(outer) = self.outer.pop() {
            self.source = outer.source;
            self.depth = outer.depth;
            self.words.truncate(outer.words);
            self.assignments.truncate(outer.assignments);
            self.redirects.truncate(outer.redirects);
            self.branches.truncate(outer.branches);
            self.arms.truncate(outer.arms);
        }
        Ok(outcome.is_ok())
    }
}
