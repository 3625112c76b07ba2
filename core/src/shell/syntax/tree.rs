//! The syntax tree. Nodes borrow from the input and live in one arena, so dropping a tree never recurses.

use core::cell::Cell;

use crate::Span;

/// Commands with the operators between them. Chains and pipelines are flat, so their length costs no stack.
pub type List<'a> = &'a [Step<'a>];

#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub command: Command<'a>,
    pub redirects: &'a [Redirect<'a>],
    pub span: Span,
    /// The operator after this command. The last step of a list has `Sequence` or `Background`.
    pub joint: Joint,
    /// Set on the first step of a pipeline that follows an odd number of `!`.
    pub negated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    /// `;`, a newline or the end.
    Sequence,
    Background,
    And,
    Or,
    /// `|` or `|&`.
    Pipe,
}

#[derive(Clone, Copy, Debug)]
pub enum Command<'a> {
    Simple {
        assignments: &'a [Assignment<'a>],
        words: &'a [Word<'a>],
    },
    Subshell(List<'a>),
    Group(List<'a>),
    If {
        branches: &'a [Branch<'a>],
        otherwise: List<'a>,
    },
    While {
        until: bool,
        branch: &'a Branch<'a>,
    },
    For(&'a For<'a>),
    /// `for ((start; condition; step))`.
    ArithmeticFor {
        header: &'a [&'a [Part<'a>]; 3],
        body: List<'a>,
    },
    Case {
        subject: &'a Word<'a>,
        arms: &'a [Arm<'a>],
    },
    Function {
        name: &'a str,
        body: &'a Step<'a>,
    },
    Coprocess {
        name: Option<&'a str>,
        body: &'a Step<'a>,
    },
    /// `((...))`.
    Arithmetic(&'a [Part<'a>]),
    /// The words between `[[` and `]]`, with operators and parentheses as literal words.
    Test(&'a [Word<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub struct Branch<'a> {
    pub condition: List<'a>,
    pub body: List<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct For<'a> {
    pub name: &'a str,
    /// `None` without `in`: the loop runs over the positional parameters.
    pub words: Option<&'a [Word<'a>]>,
    pub body: List<'a>,
    pub select: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Arm<'a> {
    pub patterns: &'a [Word<'a>],
    pub body: List<'a>,
    /// Ends in `;&` or `;;&`, so later arms may run too.
    pub falls_through: bool,
}

/// An assignment before the command name. An argument of `export` or `declare` is an ordinary [`Word`].
#[derive(Clone, Copy, Debug)]
pub struct Assignment<'a> {
    pub name: &'a str,
    pub subscript: Option<&'a [Part<'a>]>,
    pub append: bool,
    /// For `name=(...)`, a single [`Part::Array`].
    pub value: Word<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Redirect<'a> {
    pub descriptor: Descriptor<'a>,
    pub operator: Operator,
    /// The file, descriptor or text. A heredoc's body comes after its line, so the parser fills it in later.
    pub target: &'a Cell<Word<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptor<'a> {
    Default,
    Number(u32),
    /// `{name}>file`.
    Variable(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `<`
    Read,
    /// `>`, `>|` and `&>`
    Write,
    /// `>>` and `&>>`
    Append,
    /// `<>`
    ReadWrite,
    /// `<&`
    DuplicateInput,
    /// `>&`
    DuplicateOutput,
    /// `<<` and `<<-`. The target is the body, with tabs stripped and every part quoted.
    Heredoc,
    /// `<<<`
    HereString,
}

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub content: Content<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Content<'a> {
    /// The final text of a word that no expansion can change: no substitution, and no unquoted `*?[{~`.
    /// A lone `[` or `{}` counts.
    Literal(&'a str),
    Parts(&'a [Part<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub enum Part<'a> {
    /// Unquoted text, in which globs, braces and tildes are live.
    Bare(&'a str),
    /// Text from quotes or escapes, already decoded. `""` gives an empty one, but `"$@"` gives none.
    Quoted(&'a str),
    Parameter {
        parameter: &'a Parameter<'a>,
        quoted: bool,
    },
    /// `$(...)` or backquotes.
    Command {
        body: List<'a>,
        quoted: bool,
    },
    /// `<(...)`, or `>(...)` if `writes`.
    Process {
        body: List<'a>,
        writes: bool,
    },
    /// `$((...))` or `$[...]`.
    Arithmetic(&'a [Part<'a>]),
    /// An extended glob such as `@(a|b)`, with what is between its parentheses.
    ExtendedGlob(&'a [Part<'a>]),
    /// `(a b [k]=c)` after `name=`.
    Array(&'a [Word<'a>]),
    /// What `bash -n` accepts but we cannot read with certainty, with any parts found inside: a bad substitution,
    /// zsh's forms, backquotes or a heredoc that hold a syntax error, `$'...'` that is not UTF-8 text.
    Unreadable(&'a [Part<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    /// A variable's name, digits, or one of `@*#?-$!`.
    pub name: &'a str,
    /// `[@]` and `[*]` are a single bare part.
    pub subscript: Option<&'a [Part<'a>]>,
    /// `${!name}`.
    pub indirect: bool,
    pub operation: Operation<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Operation<'a> {
    Value,
    /// `${#name}`
    Length,
    /// `${!prefix*}`, `${!prefix@}` and `${!name[@]}`
    Names,
    /// `-`, `=`, `?` or `+`; `or_empty` if after a colon. Inside double quotes, every part of `word` is quoted.
    Fallback {
        kind: Fallback,
        or_empty: bool,
        word: &'a [Part<'a>],
    },
    /// `#`, `##`, `%` or `%%`
    Trim {
        suffix: bool,
        longest: bool,
        pattern: &'a [Part<'a>],
    },
    /// `/`, or `//` if `all`. An anchor (`#` or `%`) stays at the start of the pattern.
    Replace {
        all: bool,
        pattern: &'a [Part<'a>],
        replacement: &'a [Part<'a>],
    },
    /// `:offset` or `:offset:length`, as one arithmetic text.
    Slice(&'a [Part<'a>]),
    /// `^`, `,` or `~`, single or doubled, with an optional pattern.
    ChangeCase(&'a [Part<'a>]),
    /// `@Q`, `@P` and so on.
    Transform(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    Default,
    Assign,
    Fail,
    Alternative,
}
