//! Command and process substitution.

use bumpalo::collections::String;

use super::{
    counting::closing_quote,
    parser::{Parsed, Parser},
    parts::{Context, Quoting, Region},
    portability::Oddities,
    tree::{List, Part},
};

/// What a substitution must restore or compare when it closes.
struct Opening {
    /// Just after the parenthesis.
    start: usize,
    heredoc_mark: usize,
    in_substitution: bool,
    oddities: Oddities,
}

impl<'a> Parser<'a> {
    /// Reads `$(...)` from its parenthesis on.
    pub fn command_substitution(&mut self, context: Context) -> Parsed {
        let opening = self.open_substitution()?;
        let body = self.list()?;
        self.close_substitution(&opening, context)?;
        self.push_command(body, context)
    }

    fn push_command(&mut self, body: List<'a>, context: Context) -> Parsed {
        self.push_part(Part::Command { body, quoted: context.is_quoted() })
    }

    pub fn process_substitution(&mut self, context: Context) -> Parsed {
        let writes = self.peek() == b'>';
        self.advance(1);
        let opening = self.open_substitution()?;
        let body = self.list()?;
        self.close_substitution(&opening, context)?;
        self.push_process(body, writes, &opening, context)
    }

    fn push_process(&mut self, body: List<'a>, writes: bool, opening: &Opening, context: Context) -> Parsed {
        // Bash finds the end of `<((` by counting parentheses. Within `${...}`, older shells see only text, which
        // has no comments or heredocs and ends at a brace.
        let is_text = context.nested || self.byte_at(self.past_continuations(opening.start)) == b'(';
        let miscounted = is_text && self.oddities != opening.oddities;
        let cut_short = context.nested && self.slice(opening.start, self.position()).contains('}');
        // In quotes, bash parses the commands and then expands them as text.
        if miscounted || cut_short || context.quoting != Quoting::None {
            self.doubt_from(opening.start);
        }
        self.push_part(Part::Process { body, writes })
    }

    fn open_substitution(&mut self) -> Parsed<Opening> {
        self.eat(b'(');
        self.descend()?;
        let heredoc_mark = core::mem::replace(&mut self.source.heredoc_mark, self.heredocs.mark());
        let in_substitution = core::mem::replace(&mut self.source.in_substitution, true);
        Ok(Opening { start: self.position(), heredoc_mark, in_substitution, oddities: self.oddities })
    }

    fn close_substitution(&mut self, opening: &Opening, context: Context) -> Parsed {
        self.expect(b')', "missing `)`")?;
        // Bash 5.2 takes the body of `$(cat <<EOF)` from the lines that follow. Other shells run those lines.
        if self.has_pending_heredocs() {
            self.doubt_from(opening.start);
        }
        self.ascend();
        self.source.heredoc_mark = opening.heredoc_mark;
        self.source.in_substitution = opening.in_substitution;
        self.compare_with_old_bash(opening.start, opening.oddities, context)
    }

    pub fn backquotes(&mut self, context: Context) -> Parsed {
        self.enter_backquotes(context)?;
        self.inner_script(context)
    }

    /// Reads the text just entered as the body of a command substitution, and leaves it.
    pub fn inner_script(&mut self, context: Context) -> Parsed {
        let steps = self.steps.mark();
        let parts = self.parts.mark();
        self.descend()?;
        let outcome = self.script();
        self.finish_inner_script(outcome, context, steps, parts)
    }

    fn finish_inner_script(&mut self, outcome: Parsed, context: Context, steps: usize, parts: usize) -> Parsed {
        let valid = self.leave_text(outcome)?;
        let body = self.steps.take(steps);
        self.push_command(body, context)?;
        if valid { Ok(()) } else { self.wrap_unreadable(parts) }
    }

    /// The first unescaped backquote closes, whatever quotes are open.
    fn enter_backquotes(&mut self, context: Context) -> Parsed {
        let start = self.position() + 1;
        let Some(length) = closing_quote(self.bytes_from(start), b'`') else { return self.fail("unclosed backquote") };
        let end = start + length;
        self.seek(end + 1);
        let decoded = self.slice(start, end).contains('\\').then(|| self.unescape_backquoted(start, end, context));
        self.enter_text(start, end, decoded.filter(|text| text.len() < end - start))
    }

    fn unescape_backquoted(&mut self, start: usize, end: usize, context: Context) -> &'a str {
        let mut text = String::with_capacity_in(end - start, self.arena);
        let mut characters = self.slice(start, end).chars();
        while let Some(character) = characters.next() {
            let Some(escaped) = (character == '\\').then(|| characters.next()).flatten() else {
                text.push(character);
                continue;
            };
            // Whether `\"` loses its backslash within a heredoc or another expansion varies from shell to shell.
            if escaped == '"' && context.nested {
                self.doubt_between(start, end);
            }
            match escaped {
                '\n' => {}
                '$' | '`' | '\\' => text.push(escaped),
                '"' if context.region == Region::DoubleQuotes => text.push(escaped),
                _ => text.extend([character, escaped]),
            }
        }
        text.into_bump_str()
    }
}
