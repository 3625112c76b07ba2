//! Damaged, deep and huge input.

use std::thread;

use bumpalo::Bump;

use super::{
    super::{Error, Origin, parse, parse_expansions},
    generator::Generator,
    outline::Outline,
};
use crate::limits::{DEPTH, Limit, SYNTAX_NODES};

/// Well below the 256 KiB that callers may have, since the analysis shares the stack.
const STACK_BYTES: usize = 150 << 10;

/// What opens and closes a construct, and the levels that it takes. `#` stands for a heredoc's number.
const NESTINGS: &[(&str, &str, u32)] = &[
    ("( ", " )", 1),
    ("{ ", "; }", 1),
    ("if ", "; then a; fi", 1),
    ("while ", "; do a; done", 1),
    ("for a in b; do ", "; done", 1),
    ("for ((;;)) do ", "; done", 1),
    ("case a in b) ", ";; esac", 1),
    ("f() { ", "; }", 1),
    ("coproc { ", "; }", 1),
    ("a <(", ")", 1),
    ("a \"$(", ")\"", 1),
    ("\"${a:-", "}\"", 1),
    ("${a[", "]}", 1),
    ("$((", "))", 1),
    ("$[", "]", 1),
    ("$((a; ", ") )", 2),
    ("a=(\"$(", ")\")", 2),
    ("[[ a == @(\"$(", ")\") ]]", 3),
    ("coproc declare a=$\"$(", ")\"", 1),
    ("f() { a; } >$\"$(", ")\"", 1),
    ("a <<E#_\n$(", "\n)\nE#_", 1),
];

fn nest(open: &str, close: &str, times: u32) -> String {
    let numbered = |text: &str, number: u32| text.replace('#', &number.to_string());
    let opening: String = (0..times).map(|number| numbered(open, number)).collect();
    let closing: String = (0..times).rev().map(|number| numbered(close, number)).collect();
    format!("{opening}x{closing}")
}

fn error_on_small_stack(source: String) -> Option<Error> {
    let parse = move || parse(&Bump::new(), &source, Origin::At(0), 0).error;
    thread::Builder::new().stack_size(STACK_BYTES).spawn(parse).unwrap().join().unwrap()
}

#[test]
fn nesting_is_limited_and_fits_a_small_stack() {
    for &(open, close, levels) in NESTINGS {
        let error = error_on_small_stack(nest(open, close, DEPTH / levels));
        assert!(error.is_none(), "{open:?}: {error:?}");
        for times in [DEPTH / levels + 1, 200] {
            let error = error_on_small_stack(nest(open, close, times));
            assert!(matches!(error, Some(Error::Limit(Limit::Depth))), "{open:?}: {error:?}");
        }
    }
}

#[test]
fn depth_counts_from_the_callers() {
    let error = |source, depth| Outline::with(source, Origin::At(0), depth).error;
    assert!(error("a", DEPTH).is_none() && error("`a`", DEPTH - 1).is_none());
    for (source, depth) in [("a", DEPTH + 1), ("`a`", DEPTH), ("`(a)`", DEPTH - 1), ("a <<E\n$(b)\nE", DEPTH)] {
        assert!(matches!(error(source, depth), Some(Error::Limit(Limit::Depth))), "{source:?}");
    }
}

#[test]
fn nodes_are_limited() {
    let error = parse(&Bump::new(), &"a ".repeat(SYNTAX_NODES), Origin::At(0), 0).error;
    assert!(matches!(error, Some(Error::Limit(Limit::Work))));
}

#[test]
fn reading_text_again_is_limited() {
    let source = nest("a <<E#_\n$(", "\n)\nE#_", DEPTH).replace('x', &"x".repeat(1 << 20));
    assert!(matches!(parse(&Bump::new(), &source, Origin::At(0), 0).error, Some(Error::Limit(Limit::Work))));
}

#[test]
fn long_scripts_take_memory_in_proportion() {
    let units =
        ["a | ", "a && ", "a\n", "a ", "$a", "\\\n", ">a ", "a <<E\n$b\nE\n", "<<E ", "$((a) ) ", "`\\$a`", "! "];
    for unit in units {
        let source = unit.repeat(20_000) + "a";
        let arena = Bump::new();
        assert!(parse(&arena, &source, Origin::At(0), 0).error.is_none(), "{unit:?}");
        assert!(arena.allocated_bytes() < 256 * source.len(), "{unit:?}: {}", arena.allocated_bytes());
    }
}

#[test]
fn damaged_scripts_give_a_tree_or_an_error_with_sound_spans() {
    for seed in 0..30_000 {
        let source = Generator::new(seed).damaged_script();
        let mut outline = Outline::of(&source);
        if let Ok(parts) = parse_expansions(&Bump::new(), &source, Origin::At(0), 0) {
            outline.parts(parts);
        }
        match outline.error {
            Some(Error::Syntax { span, .. }) => outline.spans.push(span),
            Some(Error::Limit(limit)) => panic!("seed {seed}: {limit:?} in {source:?}"),
            None => {}
        }
        for span in outline.spans {
            assert!(
                source.get(span.start as usize..span.end as usize).is_some(),
                "seed {seed}: {span:?} in {source:?}"
            );
        }
    }
}
