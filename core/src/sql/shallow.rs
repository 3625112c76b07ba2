//! How much sqlparser can take at once within a small stack.

use sqlparser::keywords::Keyword as K;

use super::token::{Kind, Token};

const MOST_BRACKETS: usize = 8;
/// Row changes can nest without brackets, and sqlparser's frames for them are its largest.
const MOST_STATEMENTS: usize = 8;
const MOST_JOINS: usize = 10;
const MOST_SET_OPERATORS: usize = 12;
/// Operators and keywords on one path through a piece, which bound the height of its tree.
const MOST_LINKS: usize = 250;

/// sqlparser's recursion limit misses chains, which it builds in a loop but drops by recursion, and nested joins.
pub(super) fn is_shallow(piece: &[Token<'_>]) -> bool {
    // For each open bracket, the links before it and the most that a path inside it has had.
    let mut brackets = [(0, 0); MOST_BRACKETS + 1];
    let (mut depth, mut links, mut joins, mut sets, mut statements) = (0_usize, 0, 0, 0, 0);
    for token in piece {
        let Some((before, most)) = brackets.get_mut(depth) else { return false };
        match (token.kind, token.keyword) {
            (Kind::Open, _) => {
                (depth, links) = (depth + 1, links + 1);
                brackets.get_mut(depth).into_iter().for_each(|bracket| *bracket = (links, links));
            }
            (Kind::Close, _) => (depth, links) = (depth.saturating_sub(1), links.max(*most)),
            (Kind::Comma, _) => (*most, links) = (links.max(*most), *before),
            (_, K::JOIN | K::STRAIGHT_JOIN | K::PIVOT | K::UNPIVOT | K::MATCH_RECOGNIZE) => joins += 1,
            (_, K::UNION | K::INTERSECT | K::EXCEPT | K::MINUS) => sets += 1,
            (_, K::INSERT | K::UPDATE | K::DELETE | K::MERGE) => statements += 1,
            (Kind::Word, K::NoKeyword) | (Kind::Quoted | Kind::String | Kind::Number | Kind::Dot, _) => {}
            _ => links += 1,
        }
        if links > MOST_LINKS {
            return false;
        }
    }
    joins <= MOST_JOINS && sets <= MOST_SET_OPERATORS && statements <= MOST_STATEMENTS
}
