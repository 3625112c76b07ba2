//! What follows a `$`, and parameter expansions in particular.

use super::{
    class::{self, DIGIT, NAME},
    parser::{Parsed, Parser},
    parts::{Context, Quoting, Region},
    tree::{Fallback, Operation, Parameter, Part},
};

fn is_special(byte: u8) -> bool {
    matches!(byte, b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!')
}

impl<'a> Parser<'a> {
    pub fn dollar(&mut self, context: Context) -> Parsed {
        let start = self.position();
        self.advance(1);
        if context.is_quoted() {
            self.check_split_opener(start);
        }
        let has_quotes = !matches!(context.region, Region::DoubleQuotes | Region::Text);
        match self.peek() {
            b'(' if self.peek_second() == b'(' => self.arithmetic_expansion(context),
            b'(' => self.command_substitution(context),
            b'{' => self.braced_parameter(context),
            b'[' => self.bracketed_arithmetic(),
            b'\'' if has_quotes => self.ansi_c_quotes(context, start),
            b'"' if has_quotes && !context.is_quoted() => self.double_quotes(context),
            _ => self.short_parameter(context),
        }
    }

    /// In quotes, zsh does not join a `$` to a bracket on the next line.
    fn check_split_opener(&mut self, dollar: usize) {
        if matches!(self.peek(), b'(' | b'{' | b'[') && self.position() > dollar + 1 {
            self.doubt_from(dollar);
        }
    }

    /// Reads `$name`, or a `$` that stands for itself.
    fn short_parameter(&mut self, context: Context) -> Parsed {
        let byte = self.peek();
        let start = self.position();
        let name = if class::starts_name(byte) {
            self.run(NAME)
        } else if class::is(byte, DIGIT) || is_special(byte) {
            self.advance(1);
            self.check_process_id(byte, start);
            self.slice(start, start + 1)
        } else {
            let is_zsh_flag = self.at_zsh_flags();
            // Bash drops inner quotes and backslashes first, and may then find a substitution.
            let may_rejoin = context.region != Region::DoubleQuotes
                && context.region != Region::Text
                && context.is_quoted()
                && matches!(byte, b'"' | b'\\');
            return self.push_part(if is_zsh_flag || may_rejoin { Part::Unreadable(&[]) } else { context.text("$") });
        };
        let parameter =
            self.arena.alloc(Parameter { name, subscript: None, indirect: false, operation: Operation::Value });
        self.push_part(Part::Parameter { parameter, quoted: context.is_quoted() })
    }

    /// Some of bash's scanners take the second `$` of `$$(` or `$${` to open an expansion, and others do not.
    fn check_process_id(&mut self, name: u8, start: usize) {
        if name == b'$' && matches!(self.peek(), b'(' | b'{' | b'[' | b'\'') {
            self.doubt_from(start);
        }
    }

    /// `$=name`, `$~name`, `$^name` and `$+name` are expansions in zsh, and text in bash.
    fn at_zsh_flags(&mut self) -> bool {
        let start = self.position();
        while matches!(self.peek(), b'=' | b'~' | b'^' | b'+') {
            self.advance(1);
        }
        let found = class::starts_name(self.peek());
        self.seek(start);
        found
    }

    fn braced_parameter(&mut self, context: Context) -> Parsed {
        let mark = self.parts.mark();
        self.descend()?;
        let parameter = self.parameter_name();
        let mut valid = !parameter.name.is_empty();
        if self.peek() == b'[' && class::is_name(parameter.name) {
            self.advance(1);
            self.parts(Context::arithmetic(Region::Subscript))?;
            valid = self.finish_subscript(parameter, mark);
        }
        let operand = if valid { self.operator(parameter, context) } else { None };
        self.parts(operand.unwrap_or(Context::arithmetic(Region::Braces)))?;
        if let Some(replacement) = self.begin_replacement(parameter, operand, mark) {
            self.parts(replacement)?;
        }
        self.finish_parameter(parameter, context, operand.is_some(), mark)
    }

    /// Reads `{`, a prefix and a name, which is left empty if there is none.
    fn parameter_name(&mut self) -> &'a mut Parameter<'a> {
        self.advance(1);
        let first = self.peek();
        let second = self.peek_second();
        // Bash 5.3 runs `${ commands; }`, and ends it by their grammar.
        if matches!(first, b' ' | b'\t' | b'\n' | b'|') {
            self.doubt_from(self.position() - 1);
        }
        // In `${#}`, `${#-1}` and `${!:-a}` the first character is the name itself.
        let is_prefix = match first {
            b'#' if is_special(second) => self.byte_after(self.past_continuations(self.position() + 1)) == b'}',
            b'#' => class::is(second, NAME),
            b'!' => class::is(second, NAME) || matches!(second, b'#' | b'?' | b'@' | b'*'),
            _ => false,
        };
        if is_prefix {
            self.advance(1);
        }
        let name = match self.peek() {
            b'$' if matches!(self.peek_second(), b'(' | b'{' | b'[' | b'\'' | b'"') => "",
            byte if is_special(byte) => {
                self.advance(1);
                self.slice(self.position() - 1, self.position())
            }
            byte => self.run(if class::is(byte, DIGIT) { DIGIT } else { NAME }),
        };
        let operation = if is_prefix && first == b'#' { Operation::Length } else { Operation::Value };
        self.arena.alloc(Parameter { name, subscript: None, indirect: is_prefix && first == b'!', operation })
    }

    fn finish_subscript(&mut self, parameter: &mut Parameter<'a>, mark: usize) -> bool {
        if !self.eat(b']') {
            // Bash's parser ends the expansion at this `}`, but its expander looks on for the `]`.
            self.doubt_from(self.position());
            return false;
        }
        let subscript = self.take_parts(mark);
        parameter.subscript = Some(subscript);
        !subscript.is_empty()
    }

    /// Reads the operator and tells how to read its operand. `None` is a bad substitution.
    fn operator(&mut self, parameter: &mut Parameter<'a>, outer: Context) -> Option<Context> {
        let inherited = Context { region: Region::Braces, nested: true, ..outer };
        let pattern = Context {
            quoting: if outer.quoting == Quoting::None { Quoting::None } else { Quoting::Reset },
            ..inherited
        };
        let byte = self.peek();
        let second = self.peek_second();
        if self.lists_names(parameter) {
            if byte != b'}' {
                self.advance(1);
            }
            parameter.indirect = false;
            parameter.operation = Operation::Names;
            return Some(inherited);
        }
        if byte == b'}' {
            return Some(inherited);
        }
        if matches!(parameter.operation, Operation::Length) || !b":-=?+#%/^,~@".contains(&byte) {
            return None;
        }
        self.advance(1);
        let or_empty = byte == b':';
        if let Some(kind) = fallback(if or_empty { second } else { byte }) {
            if or_empty {
                self.eat(second);
            }
            parameter.operation = Operation::Fallback { kind, or_empty, word: &[] };
            return Some(inherited);
        }
        let doubled = !matches!(byte, b':' | b'@') && self.eat(byte);
        let (operation, context) = match byte {
            b':' if second == b'}' => return None,
            b':' => (Operation::Slice(&[]), Context::arithmetic(Region::Braces)),
            b'#' | b'%' => (Operation::Trim { suffix: byte == b'%', longest: doubled, pattern: &[] }, pattern),
            b'/' => {
                // After `//`, a third slash starts the pattern instead of ending it.
                if doubled && self.eat(b'/') {
                    self.parts.push(Part::Bare("/"));
                }
                (
                    Operation::Replace { all: doubled, pattern: &[], replacement: &[] },
                    Context { region: Region::Search, ..pattern },
                )
            }
            b'@' if b"UuLQEPAKak".contains(&second) && self.eat(second) && self.peek() == b'}' => {
                (Operation::Transform(second), inherited)
            }
            b'@' => return None,
            _ => (Operation::ChangeCase(&[]), pattern),
        };
        parameter.operation = operation;
        Some(context)
    }

    /// Whether this is `${!prefix*}`, `${!prefix@}` or `${!name[@]}`.
    fn lists_names(&mut self, parameter: &Parameter<'a>) -> bool {
        parameter.indirect
            && match parameter.subscript {
                None => {
                    matches!(self.peek(), b'*' | b'@') && self.peek_second() == b'}' && class::is_name(parameter.name)
                }
                Some(subscript) => matches!(subscript, [Part::Bare("@" | "*")]) && self.peek() == b'}',
            }
    }

    /// Stores the pattern of `${name/pattern/replacement}`, and tells how to read the replacement.
    fn begin_replacement(
        &mut self,
        parameter: &mut Parameter<'a>,
        operand: Option<Context>,
        mark: usize,
    ) -> Option<Context> {
        let Operation::Replace { pattern, .. } = &mut parameter.operation else { return None };
        *pattern = self.take_parts(mark);
        operand.filter(|_| self.eat(b'/')).map(|context| Context { region: Region::Braces, ..context })
    }

    fn finish_parameter(
        &mut self,
        parameter: &'a mut Parameter<'a>,
        context: Context,
        valid: bool,
        mark: usize,
    ) -> Parsed {
        self.ascend();
        self.expect(b'}', "missing `}`")?;
        if !valid {
            parameter.subscript.unwrap_or_default().iter().for_each(|part| self.parts.push(*part));
            return self.wrap_unreadable(mark);
        }
        if let Operation::Fallback { word: operand, .. }
        | Operation::Trim { pattern: operand, .. }
        | Operation::Replace { replacement: operand, .. }
        | Operation::Slice(operand)
        | Operation::ChangeCase(operand) = &mut parameter.operation
        {
            *operand = self.take_parts(mark);
        }
        self.push_part(Part::Parameter { parameter, quoted: context.is_quoted() })
    }
}

fn fallback(operator: u8) -> Option<Fallback> {
    match operator {
        b'-' => Some(Fallback::Default),
        b'=' => Some(Fallback::Assign),
        b'?' => Some(Fallback::Fail),
        b'+' => Some(Fallback::Alternative),
        _ => None,
    }
}
