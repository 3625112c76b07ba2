//! Word expansion: tildes, substitutions, splitting and globs.

use bumpalo::collections::{String, Vec};

use super::{
    Analysis,
    bindings::Value,
    world::{Stream, World},
};
use crate::{
    Span,
    paths::glob,
    scan,
    shell::syntax::tree::{Content, Part, Word},
    text::{Arg, Hole, Text},
};

/// Collects the words that one word expands to.
pub struct Fields<'a> {
    pub span: Span,
    /// Whether splitting and globbing apply, as they do not in an assignment.
    splits: bool,
    done: Vec<'a, Arg<'a>>,
    /// The current word while it is a single borrowed piece, which most are.
    piece: &'a str,
    built: String<'a>,
    started: bool,
    many: bool,
    has_wildcards: bool,
}

impl<'a> Fields<'a> {
    pub fn new(done: Vec<'a, Arg<'a>>, splits: bool, span: Span) -> Self {
        let built = String::new_in(done.bump());
        Self { span, splits, done, piece: "", built, started: false, many: false, has_wildcards: false }
    }

    fn push(&mut self, text: &'a str) {
        self.started = true;
        if self.piece.is_empty() && self.built.is_empty() {
            self.piece = text;
        } else if !text.is_empty() {
            self.built.reserve(self.piece.len() + text.len());
            self.built.push_str(core::mem::take(&mut self.piece));
            self.built.push_str(text);
        }
    }

    /// Adds unquoted text, whose wildcards are live.
    fn push_pattern(&mut self, mut text: &'a str) {
        let select = |block: scan::Block| block.equal(b'*') | block.equal(b'?') | block.equal(b'[');
        while let Some(at) = scan::find(text.as_bytes(), 0, select, |_, byte| matches!(byte, b'*' | b'?' | b'[')) {
            let (literal, rest) = text.split_at_checked(at).unwrap_or((text, ""));
            let hole = match rest.as_bytes().first() {
                Some(b'*') => Hole::Star,
                Some(b'?') => Hole::Character,
                _ => Hole::Class,
            };
            self.push(literal);
            self.push(hole.raw());
            self.has_wildcards = true;
            text = rest.get(1..).unwrap_or_default();
        }
        self.push(text);
    }

    fn take(&mut self) -> &'a str {
        let built = core::mem::replace(&mut self.built, String::new_in(self.done.bump()));
        if built.is_empty() { core::mem::take(&mut self.piece) } else { built.into_bump_str() }
    }

    fn end_word(&mut self, matches_dots: bool) {
        if !core::mem::take(&mut self.started) {
            return;
        }
        let mut text = Text::new(self.take());
        if core::mem::take(&mut self.has_wildcards) {
            let is_too_long = text.raw().len() > 4 * crate::paths::LONGEST;
            text =
                if is_too_long { text.blurred() } else { settle_wildcards(self.done.bump(), text.raw(), matches_dots) };
            self.many |= !text.is_known();
        }
        let many = core::mem::take(&mut self.many);
        // A listing is its lines only as a word of its own; it may be empty, so anything joined to it could be anywhere.
        match text.raw().strip_prefix(Hole::Listing.raw()).and_then(|lines| lines.strip_suffix(Hole::Listing.raw())) {
            Some(lines) if !Text::new(lines).is_opaque() => {
                self.done.extend(lines.lines().map(|line| Arg { text: Text::new(line), span: self.span, many: true }));
            }
            _ => self.done.push(Arg { text, span: self.span, many }),
        }
    }
}

/// Makes an unclosed `[` literal again, and `**/` a tree, as zsh and bash's globstar have it.
fn settle_wildcards<'a>(arena: &'a bumpalo::Bump, raw: &'a str, matches_dots: bool) -> Text<'a> {
    let (star, class) = (Hole::Star.raw(), Hole::Class.raw());
    let mut holes = Text::new(raw).holes();
    if !matches_dots && holes.next() != Some(Hole::Class) && holes.next().is_none() {
        return Text::new(raw);
    }
    let mut settled = String::with_capacity_in(raw.len() + 8, arena);
    for component in raw.split_inclusive('/') {
        if component.trim_end_matches('/').strip_prefix(star) == Some(star) {
            let tree = if matches_dots { Hole::Tree } else { Hole::VisibleTree };
            settled.extend([tree.raw(), "/", if component.ends_with('/') { "" } else { star }]);
            continue;
        }
        let mut chars = component.chars();
        while let Some(c) = chars.next() {
            match Hole::of(c) {
                Some(Hole::Star) if matches_dots => settled.push_str(Hole::AnyName.raw()),
                Some(Hole::Class) => match glob::split_class(
                    chars
                        .as_str()
                        .get(..chars.as_str().len().min(1024))
                        .unwrap_or(chars.as_str())
                        .replace(class, "[")
                        .as_str(),
                ) {
                    Some((content, _)) if content.contains('[') || !Text::new(content).is_known() => {
                        // Its extent depends on the shell, so it and the rest of the name stand for anything.
                        settled.push_str(if matches_dots { Hole::AnyName.raw() } else { star });
                        settled.push_str(if component.ends_with('/') { "/" } else { "" });
                        settled.extend(Text::new(component).holes().find(|hole| hole.is_opaque()).map(Hole::raw));
                        break;
                    }
                    Some(_) => settled.push(c),
                    None => settled.push('['),
                },
                _ => settled.push(c),
            }
        }
    }
    Text::new(settled.into_bump_str())
}

impl<'a> Analysis<'a> {
    #[inline]
    pub(super) fn expand_words(&mut self, words: &[Word<'a>], world: &mut World<'a>) -> &'a [Arg<'a>] {
        if !self.spend(words.len(), words.first().map(|word| word.span).unwrap_or_default()) {
            return &[];
        }
        let literal = |word: &Word<'a>| if let Content::Literal(text) = word.content { Some(text) } else { None };
        if words.iter().all(|word| literal(word).is_some()) {
            let args = words.iter().map(|word| Arg::new(Text::new(literal(word).unwrap_or_default()), word.span));
            return self.arena.alloc_slice_fill_iter(args);
        }
        self.expand_each(words, world)
    }

    #[inline(never)]
    fn expand_each(&mut self, words: &[Word<'a>], world: &mut World<'a>) -> &'a [Arg<'a>] {
        let mut args = Vec::with_capacity_in(words.len(), self.arena);
        for word in words {
            args = self.expand_word(args, word, world);
        }
        args.into_bump_slice()
    }

    /// Adds what `word` expands to.
    #[inline]
    pub(super) fn expand_word(
        &mut self,
        mut args: Vec<'a, Arg<'a>>,
        word: &Word<'a>,
        world: &mut World<'a>,
    ) -> Vec<'a, Arg<'a>> {
        match word.content {
            Content::Literal(text) => args.push(Arg::new(Text::new(text), word.span)),
            Content::Parts(parts) => args = self.expand_into(args, parts, word.span, world),
        }
        args
    }

    #[inline(never)]
    fn expand_into(
        &mut self,
        args: Vec<'a, Arg<'a>>,
        parts: &'a [Part<'a>],
        span: Span,
        world: &mut World<'a>,
    ) -> Vec<'a, Arg<'a>> {
        let mut fields = Fields::new(args, true, span);
        let has_braces =
            parts.iter().any(|part| matches!(part, Part::Bare(text) if scan::split_once(text, b'{').is_some()));
        let expanded = if has_braces { self.expand_braces(parts, span) } else { alloc::vec::Vec::new() };
        for parts in expanded.into_iter().chain((!has_braces).then_some(parts)) {
            self.expand_parts(parts, &mut fields, world);
            fields.end_word(self.globs_match_dots);
        }
        fields.done
    }

    /// Expands a word with no splitting or globbing.
    pub(super) fn expand_whole(&mut self, word: &Word<'a>, world: &mut World<'a>) -> Text<'a> {
        match word.content {
            Content::Literal(text) => Text::new(text),
            Content::Parts(parts) => self.expand_text(parts, word.span, world),
        }
    }

    pub(super) fn expand_text(&mut self, parts: &'a [Part<'a>], span: Span, world: &mut World<'a>) -> Text<'a> {
        let mut fields = Fields::new(Vec::new_in(self.arena), false, span);
        self.expand_parts(parts, &mut fields, world);
        Text::new(fields.take())
    }

    pub(super) fn expand_parts(&mut self, parts: &'a [Part<'a>], fields: &mut Fields<'a>, world: &mut World<'a>) {
        for (index, part) in parts.iter().enumerate() {
            match *part {
                Part::Quoted(text) => self.add_value(Text::new(text), true, fields, world),
                Part::Bare(text) => self.add_bare(text, index == 0, index + 1 == parts.len(), fields, world),
                Part::Parameter { parameter, quoted } => self.expand_parameter(parameter, quoted, fields, world),
                Part::Command { body, quoted } => {
                    let output = self.capture(body, world, fields.span);
                    self.add_value(self.substituted(output), quoted, fields, world);
                }
                _ => self.expand_rare(part, fields, world),
            }
        }
    }

    #[inline(never)]
    fn expand_rare(&mut self, part: &'a Part<'a>, fields: &mut Fields<'a>, world: &mut World<'a>) {
        let span = fields.span;
        let mut text = Hole::Unknown.text();
        match *part {
            Part::Process { body, writes } => text = self.substitute_process(body, writes, span, world),
            Part::Arithmetic(parts) => {
                self.nested(span, |this| this.evaluate_parts(parts, span, world));
                text = Hole::Number.text();
            }
            Part::ExtendedGlob(parts) => self.nested(span, |this| {
                let inside = this.expand_text(parts, span, world);
                text = if inside.is_opaque() {
                    inside.blurred()
                } else if inside.raw().contains('.') {
                    Hole::AnyName.text()
                } else {
                    Hole::Star.text()
                };
                fields.many = true;
            }),
            Part::Array(words) => self.nested(span, |this| _ = this.expand_array(words, world)),
            Part::Unreadable(parts) => {
                self.unreadable("an expansion that bash may not read as it looks", span);
                self.nested(span, |this| text = this.expand_text(parts, span, world).blurred());
            }
            _ => {}
        }
        fields.push(text.raw());
    }

    /// The value of a command substitution that printed `output`.
    fn substituted(&self, output: Stream<'a>) -> Text<'a> {
        // A literal line that may be missing would shift the words after it.
        let is_pattern = |line: &str| Text::new(line).is_pattern() || line.starts_with(['.', '/']);
        match output {
            Stream::Empty => Text::default(),
            Stream::Text(text) => Text::new(text.raw().trim_end_matches('\n')),
            Stream::Lines(lines) if lines.raw().lines().all(|line| Text::new(line).is_number()) => Hole::Number.text(),
            Stream::Lines(lines)
                if lines.raw().lines().all(|line| is_pattern(line) && !line.contains([' ', '\t', '*', '?', '['])) =>
            {
                self.concat(&[Hole::Listing.raw(), lines.raw().trim_end_matches('\n'), Hole::Listing.raw()])
            }
            _ => output.blurred(),
        }
    }

    fn add_bare(
        &mut self,
        mut text: &'a str,
        is_first: bool,
        is_last: bool,
        fields: &mut Fields<'a>,
        world: &World<'a>,
    ) {
        let add =
            |fields: &mut Fields<'a>, text| if fields.splits { fields.push_pattern(text) } else { fields.push(text) };
        let (mut may_start, mut is_assignment) = (is_first, !fields.splits);
        while let Some((before, after)) = scan::split_once(text, b'~') {
            // bash also expands it after the `=` of any word that looks like an assignment, as in `dd of=~/x`.
            is_assignment |=
                may_start && before.split_once('=').is_some_and(|(name, _)| crate::shell::syntax::is_name(name));
            let is_live = (may_start && before.is_empty()) || (is_assignment && before.ends_with(['=', ':']));
            let end = after.find(|c| c == '/' || (is_assignment && c == ':')).or(is_last.then_some(after.len()));
            add(fields, before);
            match end.and_then(|end| after.split_at_checked(end)).filter(|_| is_live) {
                Some((user, rest)) => {
                    fields.push(self.tilde(user, world).raw());
                    text = rest;
                }
                None => {
                    fields.push("~");
                    text = after;
                }
            }
            may_start = false;
        }
        add(fields, text);
    }

    fn tilde(&self, user: &str, world: &World<'a>) -> Text<'a> {
        match user {
            "" if world.value("HOME") == Value::Unset => Text::new(self.context.home),
            "" => self.variable("HOME", world).unwrap_or_default(),
            "+" => self.variable("PWD", world).unwrap_or_default(),
            _ if user == crate::paths::name(self.context.home) => Text::new(self.context.home),
            _ => Hole::Unknown.text(),
        }
    }

    /// Adds the result of an expansion, which is split and globbed unless it is quoted.
    pub(super) fn add_value(&mut self, value: Text<'a>, quoted: bool, fields: &mut Fields<'a>, world: &World<'a>) {
        if !self.spend_on(value.raw(), fields.span) {
            return;
        }
        if quoted || !fields.splits {
            return fields.push(value.raw());
        }
        let separators = match world.value("IFS") {
            Value::Inherited | Value::Unset => Some(" \t\n"),
            Value::Scalar(text) => text.known().filter(|separators| value.is_known() || separators.trim().is_empty()),
            _ => None,
        };
        let Some(separators) = separators.filter(|_| !value.is_opaque()) else {
            fields.many = true;
            // Splitting keeps an inherited value as harmless to arithmetic, and a listing a listing.
            let is_whole = value.first_hole() == Some(Hole::Listing) || value == Hole::Inherited.text();
            return fields.push(if is_whole && separators.is_some() { value } else { value.blurred() }.raw());
        };
        for piece in value.raw().split_inclusive(|c| separators.contains(c)) {
            let word = piece.strip_suffix(|c| separators.contains(c));
            let text = word.unwrap_or(piece);
            if !text.is_empty() || !piece.trim().is_empty() {
                fields.push_pattern(text);
            }
            if word.is_some() && self.spend(1, fields.span) {
                fields.end_word(self.globs_match_dots);
            }
        }
    }

    /// Adds the elements of `"$@"` or an array, each as a word of its own.
    pub(super) fn add_list(&mut self, items: &[Arg<'a>], quoted: bool, fields: &mut Fields<'a>, world: &World<'a>) {
        for (index, item) in items.iter().enumerate() {
            if !self.spend(1, fields.span) {
                return;
            }
            match index {
                0 => {}
                _ if fields.splits => fields.end_word(self.globs_match_dots),
                _ => fields.push(" "),
            }
            self.add_value(
                if item.many && !fields.splits { item.text.blurred() } else { item.text },
                quoted,
                fields,
                world,
            );
            fields.many |= item.many;
        }
    }
}
