//! What may be kept of an action in a log or a grant.
//!
//! Nothing here looks for secrets. It keeps words from our own tables, and names that read as ordinary words in the
//! places where a path, host, package or table stands. All else becomes `…`.

use alloc::{format, string::String, vec::Vec};
use core::iter;

use bumpalo::Bump;
use serde_json::Value;
use url::Url;

use crate::{
    Action, Command, Context, Decision, EffectKind, Finding, Span,
    limits::INPUT_BYTES,
    paths,
    programs::{Call, Described},
    shell::analysis::Analysis,
    text::{Arg, Text},
};

const HIDDEN: &str = "…";
/// Of commands, of the words of one, of effects, and of the parts of a name.
const MAX_ITEMS: usize = 24;
const LONGEST_WORD: usize = 20;
const LONGEST_PART: usize = 48;
const BUILTINS: &[&str] = &[
    "cd", "echo", "printf", "export", "set", "unset", "source", ".", "eval", "exec", "read", "test", "[", "pwd",
    "true", "false", "exit", "command", "trap", "alias", "wait", "local", "declare",
];
const SQL_VERBS: &[&str] = &[
    "SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE", "CREATE", "ALTER", "DROP", "TRUNCATE", "GRANT", "REVOKE",
    "SET", "PRAGMA", "EXPLAIN", "SHOW", "COPY", "CALL", "BEGIN", "COMMIT", "ROLLBACK",
];

/// The action in one line, such as `curl -H … …` or `write src/app.py`.
pub fn summary(action: &Action<'_>, context: &Context<'_>) -> String {
    match action {
        Action::Shell { command: Command::Line(line) } => outline(line, context),
        Action::Shell { command: Command::Argv(words) } => outline(&shell_words::join(words), context),
        Action::Read { path: file } => format!("read {}", path(file, context)),
        Action::Write { path: file, .. } => format!("write {}", path(file, context)),
        Action::Fetch { url } => format!("fetch {}", source(url)),
        Action::Patch { .. } => format!("patch {HIDDEN}"),
        Action::Sql { query, .. } => {
            let first = query.split_whitespace().next().unwrap_or_default();
            format!("{} {HIDDEN}", SQL_VERBS.iter().find(|verb| verb.eq_ignore_ascii_case(first)).unwrap_or(&"sql"))
        }
        Action::Tool { name, input } => {
            let name = tool(name);
            match input.get("command").or_else(|| input.get("cmd")) {
                Some(Value::String(line)) => format!("{name}: {}", outline(line, context)),
                Some(Value::Array(words)) => {
                    let line = shell_words::join(words.iter().map(|word| word.as_str().unwrap_or_default()));
                    format!("{name}: {}", outline(&line, context))
                }
                _ => format!("{name} {HIDDEN}"),
            }
        }
    }
}

/// A tool's name, which the host chose unless the model made it up.
pub fn tool(name: &str) -> String {
    let is_plain = |run: &str| run.len() <= 2 * LONGEST_WORD && run.bytes().filter(u8::is_ascii_digit).count() <= 4;
    let is_name = name.len() <= 128 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.:/".contains(c));
    if is_name && name.split(['_', '-', '.', ':', '/']).all(is_plain) { name.into() } else { HIDDEN.into() }
}

/// The decision's effects, such as `network example.com`, without repeats.
pub fn effects(decision: &Decision, context: &Context<'_>) -> Vec<String> {
    // After a flag that we do not know, what we took for a file or a host may be that flag's value.
    let doubts = ["unknown.flag", "unknown.program", "unknown.syntax", "unknown.sql-syntax", "unknown.sql-dialect"];
    let is_sure = !decision.findings.iter().any(|finding| doubts.contains(&&*finding.rule));
    let mut shown = Vec::new();
    for effect in &decision.effects {
        if shown.len() == MAX_ITEMS {
            shown.push(HIDDEN.into());
            break;
        }
        let target = match effect.kind {
            _ if !is_sure => HIDDEN.into(),
            EffectKind::Read | EffectKind::Write | EffectKind::Delete if effect.target.starts_with('/') => {
                path(&effect.target, context)
            }
            EffectKind::Network => host(&effect.target),
            EffectKind::AddDependency | EffectKind::ReadTable | EffectKind::ChangeRows | EffectKind::ChangeSchema => {
                name(&effect.target)
            }
            _ => HIDDEN.into(),
        };
        let line = format!("{} {target}", effect.kind.as_str());
        if !shown.contains(&line) {
            shown.push(line);
        }
    }
    shown
}

/// The target of a finding of `rule`.
pub fn target(rule: &str, target: &str, context: &Context<'_>) -> String {
    if Finding::targets_paths(rule) || (target.starts_with('/') && !target.contains(' ')) {
        path(target, context)
    } else if rule.starts_with("network.") {
        host(target)
    } else if ["dependency.", "sql.", "secret.variable"].iter().any(|family| rule.starts_with(family)) || target == "-m"
    {
        name(target)
    } else {
        outline(target, context)
    }
}

/// Where content came from: a URL's scheme and host, a path or a label.
pub fn source(text: &str) -> String {
    match Url::parse(text) {
        Ok(url) if url.has_host() => format!("{}://{}", name(url.scheme()), host(url.host_str().unwrap_or_default())),
        _ if text.contains('@') => HIDDEN.into(),
        _ => parts(text, '/'),
    }
}

/// The programs that a command line runs, with the subcommands and flags that our tables know.
fn outline(line: &str, context: &Context<'_>) -> String {
    if line.len() > INPUT_BYTES || !Text::new(line).is_known() {
        return HIDDEN.into();
    }
    let arena = Bump::new();
    let mut analysis = Analysis::new(&arena, &Context { filesystem: None, ..*context }, line);
    analysis.invocations = Some(Vec::new());
    analysis.command_line();
    let mut commands: Vec<String> = Vec::new();
    for invocation in analysis.invocations.iter().flatten() {
        if commands.len() == MAX_ITEMS {
            commands.push(HIDDEN.into());
            break;
        }
        let command = known_words(&arena, invocation.words);
        if !commands.contains(&command) {
            commands.push(command);
        }
    }
    if commands.is_empty() { HIDDEN.into() } else { commands.join("; ") }
}

fn known_words<'a>(arena: &'a Bump, words: &[Arg<'a>]) -> String {
    let Some((first, args)) = words.split_first() else { return HIDDEN.into() };
    let program = paths::name(first.text.raw());
    let Some(described) = Described::named(program, &[]).filter(|_| program.len() <= LONGEST_PART) else {
        return match BUILTINS.contains(&program) {
            true if args.is_empty() => program.into(),
            true => format!("{program} {HIDDEN}"),
            false => HIDDEN.into(),
        };
    };
    // Numbering the words in place of their spans tells which of them the call took for what.
    let numbered = args.iter().enumerate().map(|(index, arg)| Arg { span: Span::new(index + 1, index + 1), ..*arg });
    let args: Vec<_> = numbered.take(MAX_ITEMS).collect();
    let call = Call::new(arena, described, program, Span::default(), &args);
    // The call's span ends at its last subcommand, so cutting the words there uncovers the one before.
    let earlier = |span: &Span| {
        let before = args.get(..(span.end as usize).checked_sub(1)?)?;
        let end = Call::new(arena, described, program, Span::default(), before).span.end;
        Some(Span { start: end, end })
    };
    let subcommands = iter::successors(Some(Span { start: call.span.end, ..call.span }), earlier);
    let is_listed = |span: &Span| args.get(..span.end as usize).is_some_and(|words| is_listed(arena, described, words));
    let subcommands: Vec<_> = subcommands.filter(is_listed).collect();
    let mut shown = alloc::vec![program];
    for arg in &args {
        let flags = call.flags.iter().filter(|flag| !flag.name.is_empty() && flag.span.start == arg.span.start);
        let count = shown.len();
        let mut has_value = false;
        for flag in flags.take(MAX_ITEMS) {
            shown.push(flag.name);
            has_value |= flag.value.is_some();
        }
        if subcommands.contains(&arg.span) {
            shown.push(arg.text.raw());
        } else if (shown.len() == count || has_value) && shown.last() != Some(&HIDDEN) {
            shown.push(HIDDEN);
        }
    }
    if words.len() > args.len() + 1 && shown.last() != Some(&HIDDEN) {
        shown.push(HIDDEN);
    }
    shown.join(" ")
}

/// Whether the last word is a subcommand by its own name. One that merely fits a pattern could be any text, and then
/// a longer word fits as well.
fn is_listed<'a>(arena: &'a Bump, program: Described<'a>, words: &[Arg<'a>]) -> bool {
    let Some((last, before)) = words.split_last() else { return false };
    let reached = |pieces: &[&str]| {
        let words = [before, &[Arg { text: Text::concat(arena, pieces), ..*last }]].concat();
        let call = Call::new(arena, program, "", Span::default(), &words);
        (call.span.end == last.span.end).then_some(call.program)
    };
    let word = last.text.raw();
    is_ordinary(word) && ![reached(&[word, "q"]), reached(&["q", word])].contains(&reached(&[word]))
}

fn path(path: &str, context: &Context<'_>) -> String {
    match (paths::below(context.workspace, path), paths::below(context.home, path)) {
        (Some(""), _) => ".".into(),
        (Some(rest), _) => parts(rest.trim_start_matches('/'), '/'),
        (_, Some(rest)) => format!("~{}", parts(rest, '/')),
        _ => parts(path, '/'),
    }
}

fn host(host: &str) -> String {
    let is_known = ["localhost", "origin", "upstream", "remote", "cluster", "the network", "[::1]"].contains(&host);
    match host.strip_prefix("registry:") {
        _ if is_known => host.into(),
        Some(registry) => format!("registry:{}", name(registry)),
        // A lone word may be a password that lost its flag.
        None if host.contains('.') && !host.contains([':', '@', '/']) => parts(host, '.'),
        None => HIDDEN.into(),
    }
}

/// A package or a table. Statements and URLs stand in those places too.
fn name(text: &str) -> String {
    if text.contains([' ', ':']) { HIDDEN.into() } else { parts(text, '/') }
}

fn parts(text: &str, separator: char) -> String {
    let mut pieces = text.split(separator).map(|part| if is_ordinary(part) { part } else { HIDDEN });
    let mut kept: Vec<_> = pieces.by_ref().take(MAX_ITEMS).collect();
    kept.extend(pieces.next().map(|_| HIDDEN));
    kept.join(separator.encode_utf8(&mut [0; 4]))
}

/// Whether it is made of words and small numbers, as names that people choose are and generated keys are not.
fn is_ordinary(part: &str) -> bool {
    let is_word = |run: &str| {
        let length = run.chars().count();
        let capitals = run.chars().filter(|c| c.is_uppercase()).count();
        match run.chars().filter(|c| c.is_numeric()).count() {
            0 => length <= LONGEST_WORD && (capitals <= length / 5 + 1 || (capitals == length && length <= 12)),
            _ => length <= 4,
        }
    };
    let runs = || part.split(['.', '-', '_', '*', '@', '~']);
    part.len() <= LONGEST_PART
        && runs().all(|run| run.chars().all(char::is_alphanumeric) && is_word(run))
        && runs().filter(|run| run.contains(char::is_numeric)).count() <= 3
}
