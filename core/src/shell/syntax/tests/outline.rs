//! A compact rendering of a parse, for tests to compare.
//!
//! Literal words stand as they are. Other words are `<parts>`, with quoted text in `'` and a `"` before a quoted
//! expansion. `?(...)` is unreadable.

use bumpalo::Bump;

use super::super::{Error, Origin, parse, tree::*};
use crate::Span;

#[derive(Default)]
pub struct Outline {
    pub text: String,
    /// The literal names of all simple commands.
    pub commands: Vec<String>,
    pub spans: Vec<Span>,
    pub unreadable: bool,
    pub error: Option<Error>,
}

impl Outline {
    pub fn of(source: &str) -> Self {
        Self::with(source, Origin::At(0), 0)
    }

    pub fn with(source: &str, origin: Origin, depth: u32) -> Self {
        let arena = Bump::new();
        let script = parse(&arena, source, origin, depth);
        let mut outline = Self { error: script.error, ..Self::default() };
        outline.text = outline.list(script.list);
        outline
    }

    pub fn is_understood(&self) -> bool {
        self.error.is_none() && !self.unreadable
    }

    pub fn has_command(&self, name: &str) -> bool {
        self.commands.iter().any(|command| command == name)
    }

    fn list(&mut self, list: List<'_>) -> String {
        assert!(list.last().is_none_or(|step| matches!(step.joint, Joint::Sequence | Joint::Background)));
        let mut text = String::new();
        for step in list {
            text += &self.step(step);
            text += match step.joint {
                Joint::Sequence => "; ",
                Joint::Background => " & ",
                Joint::And => " && ",
                Joint::Or => " || ",
                Joint::Pipe => " | ",
            };
        }
        text.strip_suffix("; ").unwrap_or(text.trim_end()).to_owned()
    }

    fn step(&mut self, step: &Step<'_>) -> String {
        self.spans.push(step.span);
        let mut text = format!("{}{}", if step.negated { "! " } else { "" }, self.command(&step.command));
        for redirect in step.redirects {
            let descriptor = match redirect.descriptor {
                Descriptor::Default => String::new(),
                Descriptor::Number(number) => format!("{number},"),
                Descriptor::Variable(name) => format!("{name},"),
            };
            text += &format!(" {:?}({descriptor}{})", redirect.operator, self.word(&redirect.target.get()));
        }
        text
    }

    fn command(&mut self, command: &Command<'_>) -> String {
        match *command {
            Command::Simple { assignments, words } => {
                if let Some(Word { content: Content::Literal(name), .. }) = words.first() {
                    self.commands.push((*name).to_owned());
                }
                let mut pieces: Vec<_> = assignments.iter().map(|assignment| self.assignment(assignment)).collect();
                pieces.extend(words.iter().map(|word| self.word(word)));
                pieces.join(" ")
            }
            Command::Subshell(body) => format!("subshell({})", self.list(body)),
            Command::Group(body) => format!("group({})", self.list(body)),
            Command::If { branches, otherwise } => {
                let branches: Vec<_> = branches.iter().map(|branch| self.branch(branch)).collect();
                format!("if{}else({})", branches.concat(), self.list(otherwise))
            }
            Command::While { until, branch } => {
                format!("{}{}", if until { "until" } else { "while" }, self.branch(branch))
            }
            Command::For(For { name, words, body, select }) => {
                let words = words.map_or(String::new(), |words| format!(" in {}", self.words(words)));
                format!("{}({name}{words} => {})", if *select { "select" } else { "for" }, self.list(body))
            }
            Command::ArithmeticFor { header, body } => {
                format!("for({} => {})", header.map(|clause| self.parts(clause)).join(";"), self.list(body))
            }
            Command::Case { subject, arms } => arms.iter().fold(format!("case {}", self.word(subject)), |text, arm| {
                let onward = if arm.falls_through { "..." } else { "" };
                format!("{text}({} => {}){onward}", self.words(arm.patterns), self.list(arm.body))
            }),
            Command::Function { name, body } => format!("function {name}({})", self.step(body)),
            Command::Coprocess { name, body } => format!("coproc {}({})", name.unwrap_or(""), self.step(body)),
            Command::Arithmetic(parts) => format!("arithmetic({})", self.parts(parts)),
            Command::Test(words) => format!("test({})", self.words(words)),
        }
    }

    fn branch(&mut self, branch: &Branch<'_>) -> String {
        format!("({} => {})", self.list(branch.condition), self.list(branch.body))
    }

    fn assignment(&mut self, assignment: &Assignment<'_>) -> String {
        self.spans.push(assignment.span);
        let operator = if assignment.append { "+:=" } else { ":=" };
        format!("{}{}{operator}{}", assignment.name, self.subscript(assignment.subscript), self.word(&assignment.value))
    }

    fn subscript(&mut self, subscript: Option<&[Part<'_>]>) -> String {
        subscript.map_or(String::new(), |parts| format!("[{}]", self.parts(parts)))
    }

    fn words(&mut self, words: &[Word<'_>]) -> String {
        words.iter().map(|word| self.word(word)).collect::<Vec<_>>().join(" ")
    }

    fn word(&mut self, word: &Word<'_>) -> String {
        self.spans.push(word.span);
        match word.content {
            Content::Literal(text) if text.is_empty() || text.contains(' ') => format!("'{text}'"),
            Content::Literal(text) => text.to_owned(),
            Content::Parts(parts) => format!("<{}>", self.parts(parts)),
        }
    }

    pub fn parts(&mut self, parts: &[Part<'_>]) -> String {
        parts.iter().map(|part| self.part(part)).collect()
    }

    fn part(&mut self, part: &Part<'_>) -> String {
        let mark = |quoted| if quoted { "\"" } else { "" };
        match *part {
            Part::Bare(text) => text.to_owned(),
            Part::Quoted(text) => format!("'{text}'"),
            Part::Parameter { parameter, quoted } => format!("{}${{{}}}", mark(quoted), self.parameter(parameter)),
            Part::Command { body, quoted } => format!("{}$({})", mark(quoted), self.list(body)),
            Part::Process { body, writes } => format!("{}({})", if writes { "into" } else { "from" }, self.list(body)),
            Part::Arithmetic(parts) => format!("arithmetic({})", self.parts(parts)),
            Part::ExtendedGlob(parts) => format!("glob({})", self.parts(parts)),
            Part::Array(words) => format!("array({})", self.words(words)),
            Part::Unreadable(parts) => {
                self.unreadable = true;
                format!("?({})", self.parts(parts))
            }
        }
    }

    fn parameter(&mut self, parameter: &Parameter<'_>) -> String {
        let flag = |set, name| if set { name } else { "" };
        let name =
            format!("{}{}{}", flag(parameter.indirect, "*"), parameter.name, self.subscript(parameter.subscript));
        let operation = match parameter.operation {
            Operation::Value => return name,
            Operation::Length => "length".to_owned(),
            Operation::Names => "names".to_owned(),
            Operation::Fallback { kind, or_empty, word } => {
                format!("{}{kind:?} {}", flag(or_empty, ":"), self.parts(word))
            }
            Operation::Trim { suffix, longest, pattern } => {
                format!(
                    "{}{} {}",
                    flag(longest, "longest "),
                    if suffix { "suffix" } else { "prefix" },
                    self.parts(pattern)
                )
            }
            Operation::Replace { all, pattern, replacement } => {
                format!("{}{} by {}", flag(all, "all "), self.parts(pattern), self.parts(replacement))
            }
            Operation::Slice(parts) => format!("slice {}", self.parts(parts)),
            Operation::ChangeCase(parts) => format!("case {}", self.parts(parts)),
            Operation::Transform(letter) => format!("transform {}", char::from(letter)),
        };
        format!("{name} {operation}")
    }
}
