//! Comparison with tree-sitter-bash, an independent parser.

use tree_sitter::{Node, Parser};

use super::{
    generator::{Generator, is_marker},
    outline::Outline,
};

const SCRIPTS: u64 = 5000;

fn collect_markers<'a>(node: Node<'_>, source: &'a str, markers: &mut Vec<&'a str>) {
    let text = &source[node.byte_range()];
    if node.kind() == "command_name" && is_marker(text) {
        markers.push(text);
    }
    for child in node.children(&mut node.walk()) {
        collect_markers(child, source, markers);
    }
}

#[test]
fn no_command_that_tree_sitter_sees_is_overlooked() {
    let mut theirs = Parser::new();
    theirs.set_language(&tree_sitter_bash::LANGUAGE.into()).unwrap();
    let (mut compared, mut understood) = (0, 0);
    for seed in 0..SCRIPTS {
        let source = Generator::new(seed).script();
        let ours = Outline::of(&source);
        assert!(ours.error.is_none(), "seed {seed}: {:?} in {source:?}", ours.error);
        if ours.is_understood() {
            understood += 1;
        }
        // What it makes of a script that it cannot parse is a guess.
        let tree = theirs.parse(&source, None).unwrap();
        if tree.root_node().has_error() {
            continue;
        }
        let mut markers = Vec::new();
        collect_markers(tree.root_node(), &source, &mut markers);
        compared += markers.len() as u64;
        for marker in markers {
            assert!(ours.has_command(marker), "seed {seed}: overlooked {marker} in {source:?}");
        }
    }
    println!("{compared} commands compared; {understood} of {SCRIPTS} scripts understood");
    assert!(compared > 2 * SCRIPTS && understood > SCRIPTS * 3 / 4);
}
