//! A Decision in words, for a person.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use loadwall::{Decision, Finding, Span, Verdict};

use crate::harmless;

/// Of findings and of effects. The strictest findings come first, and `--json` has the rest.
const MAX_SHOWN: usize = 20;
/// In characters: the whole excerpt, and the underlined part of it.
const MAX_EXCERPT: usize = 96;
const MAX_UNDERLINED: usize = 64;
/// The renderer's own cutting can leave a line of wide characters whole, so `underline` cuts instead.
const RENDERER: Renderer = Renderer::styled().term_width(10_000);

/// Explains `decision`, whose spans count in `text`. The result has colour codes, for `anstream` to keep or strip.
pub fn explain(decision: &Decision, text: &str) -> String {
    let condition = if decision.needs_sandbox { ", in a sandbox only" } else { "" };
    let mut sections = vec![format!("{}{condition}", decision.verdict)];
    sections.extend(abridge(&decision.findings, |finding| RENDERER.render(&[report(finding, text)])));
    if !decision.effects.is_empty() {
        let effects = abridge(&decision.effects, |effect| {
            format!("{} {}", effect.kind.as_str().replace('_', " "), harmless::line(&effect.target))
        });
        sections.push(format!("effects:\n  {}", effects.join("\n  ")));
    }
    sections.extend(decision.suggestion.iter().map(|command| format!("safer: {}", harmless::line(command))));
    sections.extend(decision.grant.iter().map(|token| format!("to approve it once: loadwall allow {token}")));
    sections.join("\n\n") + "\n"
}

fn abridge<T>(items: &[T], show: impl Fn(&T) -> String) -> Vec<String> {
    let rest = (items.len() > MAX_SHOWN).then(|| format!("... and {} more; --json has all", items.len() - MAX_SHOWN));
    items.iter().take(MAX_SHOWN).map(show).chain(rest).collect()
}

fn report<'a>(finding: &'a Finding, text: &str) -> Group<'a> {
    let level = match finding.verdict {
        Verdict::Allow => Level::NOTE,
        Verdict::Ask => Level::WARNING,
        Verdict::Deny => Level::ERROR,
    };
    let title = level.with_name(finding.verdict.as_str()).primary_title(harmless::line(&finding.message));
    let hint = (finding.verdict != Verdict::Allow).then(|| Level::HELP.with_name("hint").message(&*finding.hint));
    title.id(&*finding.rule).elements(underline(text, finding.span)).elements(hint)
}

fn underline(text: &str, span: Span) -> Option<Snippet<'static, Annotation<'static>>> {
    let (rest, after) = text.split_at_checked(span.end as usize).filter(|_| span.end > 0)?;
    let (before, words) = rest.split_at_checked(span.start as usize)?;
    let line_number = 1 + before.matches('\n').count();
    // Spelling out hidden characters moves the span, so each part is measured afterwards.
    let [before, words, after] = [before.rsplit('\n').next()?, words, after.split('\n').next()?].map(harmless::lines);
    let [before_length, words_length, after_length] = [&before, &words, &after].map(|part| part.chars().count());
    let room = MAX_EXCERPT - words_length.min(MAX_UNDERLINED);
    let room_before = room - after_length.min(room / 2);
    let room_after = room - before_length.min(room_before);
    let (before, words) = (tail(&before, room_before), head(&words, MAX_UNDERLINED));
    let after = if words_length > MAX_UNDERLINED { String::new() } else { head(&after, room_after) };
    let annotation = AnnotationKind::Primary.span(before.len()..before.len() + words.len());
    Some(Snippet::source([before, words, after].concat()).line_start(line_number).annotation(annotation))
}

fn head(text: &str, length: usize) -> String {
    text.char_indices().nth(length).map_or_else(|| text.into(), |(end, _)| format!("{}...", &text[..end]))
}

fn tail(text: &str, length: usize) -> String {
    let last_cut = text.char_indices().nth_back(length);
    last_cut.map_or_else(|| text.into(), |(offset, cut)| format!("...{}", &text[offset + cut.len_utf8()..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rendered lines when `words` are underlined between `before` and `after`.
    fn render(before: &str, words: &str, after: &str) -> Vec<String> {
        let span = Span { start: before.len() as u32, end: (before.len() + words.len()) as u32 };
        let group = Group::with_level(Level::ERROR).elements(underline(&[before, words, after].concat(), span));
        let rendered = anstream::adapter::strip_str(&RENDERER.render(&[group])).to_string();
        rendered.lines().map(str::to_owned).filter(|line| line.trim() != "|").collect()
    }

    #[test]
    fn the_underline_follows_display_width() {
        assert_eq!(render("echo 日本; cat ", "秘密", " x"), ["1 | echo 日本; cat 秘密 x", "  |                ^^^^"]);
        assert_eq!(render("e\u{301}\t", "x", ""), ["1 | e\u{301}    x", "  |      ^"]);
    }

    #[test]
    fn hidden_characters_are_spelt_out() {
        assert_eq!(render("\u{1b}\r ", "a\u{202e}", ""), [r"1 | \u{1b}\r a\u{202e}", "  |          ^^^^^^^^^"]);
    }

    #[test]
    fn only_the_deciding_line_is_shown() {
        assert_eq!(render("cd src\nls\ngit push ", "-f", "\npwd"), ["3 | git push -f", "  |          ^^"]);
    }

    #[test]
    fn long_text_is_cut_around_the_words() {
        let lines = render(&"a ".repeat(20_000), "WORD", &" b".repeat(20_000));
        assert_eq!(lines[0].find("WORD"), lines[1].find("^^^^"));
        assert!(lines[0].contains("WORD"));
        for filler in ["a", "日", "a\n", "\t", "😀\u{301}"] {
            let long = filler.repeat(5000);
            for lines in [render(&long, "x", &long), render(&long, &long, &long), render("", &long, "\nx")] {
                assert!(lines.len() < 20 && lines.iter().all(|line| line.chars().count() < 500), "{filler:?}");
            }
        }
    }

    #[test]
    fn every_span_can_be_drawn() {
        let text = format!("\n\té{}\n\n😀\r\n", "日a\u{301}".repeat(40));
        let offsets: Vec<usize> = (0..=text.len()).filter(|&offset| text.is_char_boundary(offset)).collect();
        for (index, &start) in offsets.iter().enumerate() {
            for &end in &offsets[index..] {
                let lines = render(&text[..start], &text[start..end], &text[end..]);
                assert!(text[start..end].trim().is_empty() || lines.concat().contains('^'), "{start}..{end}");
            }
        }
        assert!(underline("é", Span { start: 1, end: 9 }).is_none());
    }
}
