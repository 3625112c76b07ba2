//! Finds the files, hosts and commands that a Python, JavaScript, Perl or Ruby program plainly names in calls.
//!
//! One pass over the tokens evaluates what is constant. It proves nothing harmless: what it cannot work out, it leaves.

mod brackets;
mod calls;
mod effects;
mod functions;
mod imports;
mod quotes;
mod reader;
mod tables;
mod tokens;
mod values;

use alloc::vec::Vec;

use bumpalo::Bump;

use crate::{fact::Access, paths, text::Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    Perl,
    Ruby,
}

impl Language {
    pub fn of_program(name: &str) -> Option<Self> {
        Some(match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "python" | "pypy" | "ipython" | "py" => Self::Python,
            "node" | "nodejs" | "bun" | "deno" | "tsx" | "ts-node" | "zx" => Self::JavaScript,
            "perl" => Self::Perl,
            "ruby" | "jruby" => Self::Ruby,
            _ => return None,
        })
    }

    pub fn of_file(path: &str) -> Option<Self> {
        Some(match paths::name(path).rsplit_once('.')?.1 {
            "py" => Self::Python,
            "js" | "mjs" | "cjs" | "ts" | "mts" | "cts" => Self::JavaScript,
            "pl" => Self::Perl,
            "rb" => Self::Ruby,
            _ => return None,
        })
    }

    /// Whether a call needs no parentheses. These languages share their quoting forms too.
    fn is_perlish(self) -> bool {
        matches!(self, Self::Perl | Self::Ruby)
    }
}

/// What a program is started with.
pub struct Start<'s, 'a> {
    pub language: Language,
    pub folder: Text<'a>,
    /// As the program sees them, with its own name if the language puts that first.
    pub arguments: &'s [Text<'a>],
    pub input: Text<'a>,
    /// The value of the last statement is printed, as by `node -p`.
    pub prints_result: bool,
    pub variable: &'s dyn Fn(&'a str) -> Text<'a>,
    pub is_download: &'s dyn Fn(Text<'a>) -> bool,
}

/// Something that a program does. Its words may have holes.
#[derive(Clone, Copy, Debug)]
pub struct Deed<'a> {
    pub act: Act,
    pub words: &'a [Text<'a>],
    pub folder: Text<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    File(Access),
    Tree(Access),
    /// Puts a download into a file.
    Save,
    /// Does to its two paths what this command would.
    Like(&'static str),
    Fetch,
    Send,
    Shell,
    /// Starts a program with an argument list.
    Spawn,
    /// Runs text in its own language.
    Evaluate,
    /// Prints the variable named, or with no word the whole environment.
    Reveal,
}

pub struct Reading<'a> {
    pub deeds: Vec<Deed<'a>>,
    /// Bytes built or compared on the way.
    pub work: usize,
    /// False if it stopped at a limit.
    pub is_complete: bool,
}

pub fn read<'a>(arena: &'a Bump, code: &'a str, start: &Start<'_, 'a>) -> Reading<'a> {
    reader::Reader::new(arena, code, start).run()
}
