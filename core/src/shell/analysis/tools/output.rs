//! What a program prints, as far as later commands depend on it.

use alloc::{string::String, vec::Vec};

use super::Run;
use crate::{
    fact::{Access, Kind},
    paths::{self, glob},
    programs::{Modifier, Prints, Role},
    shell::analysis::{Analysis, bindings::Value, world::Stream},
    text::{Arg, Hole, Text},
};

/// What `date` prints for a format, with holes for the fields.
fn date_text(format: &str) -> Option<String> {
    let mut text = String::new();
    let mut chars = format.chars();
    while let Some(c) = chars.next() {
        if c != '%' {
            text.push(c);
            continue;
        }
        let number = Hole::Number.raw();
        match chars.find(|c| !c.is_ascii_digit() && *c != '-')? {
            'Y' | 'y' | 'm' | 'd' | 'H' | 'I' | 'M' | 'S' | 's' | 'N' | 'j' | 'u' | 'w' | 'U' | 'V' | 'W' | 'G' => {
                text.push_str(number)
            }
            'F' => text.extend([number, "-", number, "-", number]),
            'T' => text.extend([number, ":", number, ":", number]),
            'a' | 'A' | 'b' | 'B' | 'Z' | 'p' => text.push_str(Hole::Name.raw()),
            _ => return None,
        }
    }
    Some(text)
}

/// What `dirname` prints, unless that depends on what a hole stands for.
fn folder_of(path: Text<'_>) -> Option<Text<'_>> {
    let trimmed = path.raw().trim_end_matches('/');
    let (folder, name) =
        trimmed.rsplit_once('/').unwrap_or((if path.raw().starts_with('/') { "" } else { "." }, trimmed));
    let is_sure = Text::new(name).holes().all(|hole| !hole.is_opaque() && !hole.is_tree() && hole != Hole::Name);
    is_sure.then_some(Text::new(if folder.is_empty() { "/" } else { folder }))
}

impl<'a> Analysis<'a> {
    fn line(&self, text: Text<'a>) -> Stream<'a> {
        Stream::Text(self.concat(&[text.raw(), "\n"]))
    }

    fn lines(&self, lines: impl Iterator<Item = Text<'a>>) -> Stream<'a> {
        let text = self.concat(&lines.flat_map(|line| [line.raw(), "\n"]).collect::<Vec<_>>());
        if text.is_opaque() { Stream::Text(text.blurred()) } else { Stream::Lines(text) }
    }

    pub(super) fn output(&mut self, run: &Run<'_, 'a>) -> Stream<'a> {
        if let Some(output) = run.output {
            return output;
        }
        let input = match run.inputs {
            0 => Some(self.stdin),
            1 if !run.reads_stdin => Some(self.stream_from(run.input)),
            _ => None,
        };
        match (run.call.prints(), input) {
            (Prints::Nothing, _) => Stream::Empty,
            (Prints::Input, Some(Stream::Empty)) | (Prints::Lines, Some(Stream::Empty)) => Stream::unknown(),
            (Prints::Input, Some(input)) => input,
            (Prints::Lines, Some(input)) if run.inputs == 0 => input.some_lines(),
            (Prints::Numbered, Some(_)) => {
                Stream::Lines(self.concat(&[Hole::Number.raw(), ":", Hole::Unknown.raw(), "\n"]))
            }
            (Prints::Number, Some(_)) => self.line(Hole::Number.text()),
            (Prints::Count, Some(_)) if run.inputs == 0 => self.line(Hole::Number.text()),
            // Variables can point it anywhere.
            (Prints::Toolchain, _) if !run.world.names.exports_any() => self.line(Text::new(paths::TOOLCHAIN)),
            (Prints::Name, _) => self.line(Hole::Name.text()),
            (Prints::Paths | Prints::Entries | Prints::Tracked, _) => self.listing(run),
            (Prints::RepositoryRoot, _) => {
                self.repository_root(run.world.cwd).map_or(Stream::unknown(), |root| self.line(root))
            }
            _ => Stream::Text(self.stdin.blurred()),
        }
    }

    fn repository_root(&self, folder: Text<'a>) -> Option<Text<'a>> {
        let [folder] = *self.view.resolve(folder.known()?, true)? else { return None };
        let workspace = self.context.workspace;
        let assumed =
            Some(workspace).filter(|_| self.view.files.is_none() && paths::below(workspace, folder).is_some());
        self.view.repository_root(folder).or(assumed).map(Text::new)
    }

    #[inline(never)]
    fn listing(&mut self, run: &Run<'_, 'a>) -> Stream<'a> {
        let (call, sweep) = (run.call, run.sweep);
        let mut roots = Vec::new();
        call.each_operand_group(|role, words, _| {
            let is_path = matches!(role, Some(Role::Read | Role::ReadTree | Role::List | Role::Search))
                || call.prints() == Prints::Tracked;
            roots.extend(words.iter().filter(|_| is_path).map(|word| word.text));
        });
        self.spend(roots.len() * (1 + sweep.only.len()), call.span);
        let any = if call.has_flag(&["-a", "-A", "--all", "--almost-all", "-f"])
            || call.prints() != Prints::Entries && !sweep.skips_hidden
        {
            Hole::AnyName
        } else {
            Hole::Star
        };
        if call.prints() == Prints::Entries {
            // A folder among the operands prints its bare names, which a type such as `*.txt` is taken not to be.
            let is_typed = |root: &Text<'a>| {
                root.is_pattern()
                    && paths::name(root.raw())
                        .rsplit_once('.')
                        .is_some_and(|(stem, ending)| !stem.is_empty() && Text::new(ending).is_known())
            };
            let names = (roots.is_empty() || !roots.iter().all(is_typed)).then_some(any.text());
            return if any == Hole::AnyName {
                Stream::unknown()
            } else {
                self.lines(roots.iter().copied().chain(names))
            };
        }
        let is_tracked = call.prints() == Prints::Tracked;
        let tree = match (sweep.skips_hidden, sweep.skips_ignored || is_tracked) {
            (true, _) => Hole::VisibleTree,
            (false, true) if sweep.only.is_empty() => Hole::UnignoredTree,
            _ => Hole::Tree,
        };
        let is_deep = is_tracked || call.has(Modifier::Recursive);
        // For git, any operand may be a revision, and a pattern crosses folders.
        let is_type = |root: &Text<'a>| {
            root.raw().strip_prefix("*.").is_some_and(|ending| ending.chars().all(char::is_alphanumeric))
        };
        let types: Vec<_> = roots
            .iter()
            .filter(|root| is_tracked && is_type(root))
            .map(|root| glob::compile(self.arena, *root))
            .collect();
        let is_narrowed =
            is_tracked && !types.is_empty() && types.len() == roots.len().saturating_sub(call.separator.unwrap_or(0));
        let everything = [any.text()];
        let names = if is_narrowed {
            types.as_slice()
        } else if sweep.only.is_empty() {
            everything.as_slice()
        } else {
            sweep.only
        };
        if is_tracked
            && call.subcommand == "ls-files"
            && roots.iter().all(|root| root.is_known() && !root.raw().contains(['*', '?', '[', ':']))
            && !roots.is_empty()
        {
            // Plain paths stand for themselves.
        } else if is_tracked || roots.is_empty() {
            roots = alloc::vec![Text::new(".")];
        }
        if !is_deep && run.inputs == 0 {
            return Stream::unknown();
        }
        let below = roots.iter().filter(|_| is_deep).flat_map(|root| {
            names.iter().map(|name| self.concat(&[root.raw().trim_end_matches('/'), "/", tree.raw(), "/", name.raw()]))
        });
        let may_be_file = |root: &Text<'a>| !is_deep || (root.raw() != "." && !root.raw().ends_with('/'));
        if sweep.follows_links && !self.view.is_blank() {
            Stream::unknown()
        } else {
            self.lines(roots.iter().copied().filter(may_be_file).chain(below))
        }
    }

    /// The programs whose output is a function of their arguments.
    #[inline(never)]
    pub(super) fn compute(&mut self, role: Role, words: &[Arg<'a>], run: &mut Run<'_, 'a>) {
        let has_flags = run.call.flags.iter().any(|flag| !flag.name.is_empty());
        let text = match (role, words) {
            (Role::Mktemp, _) => Some(self.mktemp(words, run)),
            (Role::Date, _) => self.date(words, run),
            (Role::Cut, _) => return self.cut(words, run),
            (Role::Dirname, [path]) if !has_flags && !path.many => folder_of(path.text),
            (Role::Basename, [path, suffix @ ..])
                if !has_flags && !path.many && !path.text.is_opaque() && !path.text.has(Hole::Name) =>
            {
                let name = paths::name(path.text.raw());
                let stem = suffix
                    .first()
                    .map_or(Some(name), |suffix| name.strip_suffix(suffix.text.known()?).or(Text::new(name).known()));
                stem.filter(|stem| !stem.is_empty()).map(Text::new)
            }
            (Role::Realpath, [path]) => paths::join(self.arena, run.world.cwd, path.text).known().and_then(|path| {
                let [resolved] = *self.view.resolve(path, true)? else { return None };
                Some(Text::new(resolved))
            }),
            _ => None,
        };
        let blurred = Text::blurred_words(words);
        run.output = Some(text.map_or(Stream::Text(blurred), |text| self.line(text)));
    }

    fn date(&mut self, words: &[Arg<'a>], run: &Run<'_, 'a>) -> Option<Text<'a>> {
        // Any operand but a format sets the clock, unless BSD's `-j` says not to.
        for word in words.iter().filter(|word| !word.text.raw().starts_with('+') && !run.call.has_flag(&["-j"])) {
            self.mark(Kind::System, run.call.span.to(word.span));
        }
        let format = words.last()?.text.known()?.strip_prefix('+').filter(|_| run.call.prints() != Prints::Text)?;
        Some(self.concat(&[&date_text(format)?]))
    }

    fn mktemp(&mut self, words: &[Arg<'a>], run: &Run<'_, 'a>) -> Text<'a> {
        let call = run.call;
        let temporary = match run.world.value("TMPDIR") {
            Value::Scalar(folder) if !folder.raw().is_empty() => folder,
            _ => Text::new(self.context.temp_dir.unwrap_or("/tmp")),
        };
        let is_temporary = words.is_empty() || call.has_flag(&["-t", "--tmpdir"]);
        let folder = call.values(Role::Into).last().map(|folder| folder.text).or(is_temporary.then_some(temporary));
        let template = words.first().copied().unwrap_or(Arg::new(Text::new("tmp.XXX"), call.span));
        let raw = template.text.raw();
        let (start, end) = raw
            .rfind("XXX")
            .and_then(|at| Some((raw.get(..at)?.trim_end_matches('X'), raw.get(at + 3..)?)))
            .unwrap_or((raw, ""));
        let suffix = call.values(Role::Suffix).last().map_or("", |suffix| suffix.text.raw());
        let name = self.concat(&[start, Hole::Fresh.raw(), end, suffix]);
        let path = folder.map_or(name, |folder| self.concat(&[folder.raw().trim_end_matches('/'), "/", name.raw()]));
        let made = self.touch(Access::Place, run.world.cwd, Arg { text: path, ..template }, None);
        if call.has_flag(&["-d", "--directory"]) && !call.has_flag(&["-u", "--dry-run"]) {
            self.fresh_folders.insert(paths::normalise(self.arena, made.raw()), ());
        }
        // With no template, or several, systems differ on what is made.
        if words.len() > 1 || template.many { Hole::Unknown.text() } else { path }
    }

    /// `cut -d: -f1` after `grep -n` gives a line number.
    fn cut(&mut self, words: &[Arg<'a>], run: &mut Run<'_, 'a>) {
        run.reads_stdin = words.is_empty();
        words.iter().for_each(|word| self.apply(Role::Read, *word, run.world.cwd, run));
        let value = |role| run.call.values(role).last().map(|value| value.text.raw());
        let is_first_field =
            value(Role::Delimiter) == Some(":") && value(Role::Placeholder) == Some("1") && words.is_empty();
        let is_numbered = |lines: Text<'a>| {
            lines.raw().lines().all(|line| line.split_once(':').is_some_and(|(first, _)| Text::new(first).is_number()))
        };
        if is_first_field && matches!(self.stdin, Stream::Lines(lines) if is_numbered(lines)) {
            run.output = Some(self.lines([Hole::Number.text()].into_iter()));
        }
    }
}
