//! Whether a condition picks some rows, unlike `1 = 1`, `id = id` or `id = 5 OR true`.
//!
//! No check can know every condition that holds for all rows. This one knows those that people write to get past a
//! rule that demands a WHERE.

use alloc::vec::Vec;

use sqlparser::ast::{
    BinaryOperator as Op, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, InTarget, SelectItem, SetExpr,
    UnaryOperator, Value,
};

use super::is_among;

/// Conditions are followed to this depth. What is below it picks nothing.
const DEEPEST: u32 = 40;

pub fn picks_rows(condition: &Expr) -> bool {
    picks(condition, false, DEEPEST)
}

fn picks(condition: &Expr, is_negated: bool, room: u32) -> bool {
    let Some(room) = room.checked_sub(1) else { return false };
    match condition {
        Expr::BinaryOp { left, op: op @ (Op::And | Op::Or), right } => {
            if (*op == Op::And) != is_negated {
                picks(left, is_negated, room) || picks(right, is_negated, room)
            } else {
                picks(left, is_negated, room) && picks(right, is_negated, room) && !are_opposites(left, right)
            }
        }
        Expr::Nested(inner) | Expr::IsTrue(inner) | Expr::IsNotFalse(inner) => picks(inner, is_negated, room),
        Expr::UnaryOp { op: UnaryOperator::Not, expr: inner } | Expr::IsFalse(inner) | Expr::IsNotTrue(inner) => {
            picks(inner, !is_negated, room)
        }
        Expr::BinaryOp { left, op, right } => {
            let is_any_key = is_key(left) && matches!(op, Op::Gt | Op::GtEq | Op::NotEq) && is_at_most_zero(right);
            !is_any_key && !is_same(left, right) && (varies(left, room) || varies(right, room))
        }
        Expr::IsNotDistinctFrom(left, right) | Expr::IsDistinctFrom(left, right) => {
            !is_same(left, right) && (varies(left, room) || varies(right, room))
        }
        Expr::IsNotNull(inner) | Expr::IsNull(inner) => {
            let wants_value = matches!(condition, Expr::IsNotNull(_)) != is_negated;
            !(wants_value && is_key(inner)) && varies(inner, room)
        }
        Expr::Like { expr, pattern, .. } | Expr::ILike { expr, pattern, .. } => {
            let is_anything = text_of(pattern).is_some_and(|text| !text.is_empty() && text.bytes().all(|c| c == b'%'));
            !is_anything && !is_same(expr, pattern) && (varies(expr, room) || varies(pattern, room))
        }
        Expr::In { expr, target: InTarget::List(list), negated, .. } => {
            let is_nothing = *negated != is_negated && list.is_empty();
            !is_nothing && !list.iter().any(|item| is_same(item, expr)) && varies(expr, room)
        }
        Expr::Between { expr, low, .. } => !is_same(expr, low) && (varies(expr, room) || varies(low, room)),
        other => varies(other, room),
    }
}

/// Whether a value depends on the row.
fn varies(value: &Expr, room: u32) -> bool {
    let Some(room) = room.checked_sub(1) else { return false };
    let any = |values: &[Expr]| values.iter().any(|value| varies(value, room));
    match value {
        Expr::Identifier(name) => {
            !name.value.starts_with('@') && !is_among(&name.value, "current_user current_date current_schema true")
        }
        Expr::CompoundIdentifier(_) | Expr::MatchAgainst { .. } => true,
        Expr::BinaryOp { left, right, .. } | Expr::AnyOp { left, right, .. } | Expr::AllOp { left, right, .. } => {
            !is_same(left, right) && (varies(left, room) || varies(right, room))
        }
        Expr::Nested(expr)
        | Expr::UnaryOp { expr, .. }
        | Expr::Cast { expr, .. }
        | Expr::Collate { expr, .. }
        | Expr::Extract { expr, .. }
        | Expr::Substring { expr, .. }
        | Expr::Trim { expr, .. }
        | Expr::Floor { expr, .. }
        | Expr::Ceil { expr, .. }
        | Expr::RLike { expr, .. }
        | Expr::SimilarTo { expr, .. }
        | Expr::In { expr, .. }
        | Expr::Position { r#in: expr, .. }
        | Expr::AtTimeZone { timestamp: expr, .. }
        | Expr::JsonAccess { value: expr, .. }
        | Expr::CompoundFieldAccess { root: expr, .. } => varies(expr, room),
        Expr::Tuple(values) => any(values),
        Expr::Function(function) => matches!(&function.args, FunctionArguments::List(list) if list.args.iter().any(
            |arg| matches!(arg, FunctionArg::Unnamed(FunctionArgExpr::Expr(value)) if varies(value, room))
        )),
        // A subquery has been replaced by one that selects a name if it refers to the row, and otherwise a number.
        Expr::Subquery(query) | Expr::Exists { subquery: query, .. } => match &*query.body {
            SetExpr::Select(select) => {
                matches!(select.projection.as_slice(), [SelectItem::UnnamedExpr(Expr::Identifier(_))])
            }
            _ => false,
        },
        _ => false,
    }
}

fn bare(mut value: &Expr) -> &Expr {
    while let Expr::Nested(inner) = value {
        value = inner;
    }
    value
}

fn column(value: &Expr) -> Option<&[Ident]> {
    match bare(value) {
        Expr::Identifier(name) => Some(core::slice::from_ref(name)),
        Expr::CompoundIdentifier(parts) => Some(parts),
        _ => None,
    }
}

fn text_of(value: &Expr) -> Option<&str> {
    let Expr::Value(literal) = bare(value) else { return None };
    if let Value::SingleQuotedString(text) | Value::Number(text, _) = &literal.value { Some(text) } else { None }
}

fn is_same(left: &Expr, right: &Expr) -> bool {
    match (bare(left), bare(right), column(left), column(right)) {
        (.., Some(left), Some(right)) => {
            left.iter().rev().zip(right.iter().rev()).all(|(a, b)| a.value.eq_ignore_ascii_case(&b.value))
        }
        (Expr::Function(left), Expr::Function(right), ..) => {
            let (ours, theirs) = (arguments(&left.args), arguments(&right.args));
            let is_same_value = |(a, b): (&&Expr, &&Expr)| column(a) == column(b) && text_of(a) == text_of(b);
            left.name == right.name && ours.iter().zip(&theirs).all(is_same_value)
        }
        _ => false,
    }
}

fn arguments(list: &FunctionArguments) -> Vec<&Expr> {
    let FunctionArguments::List(list) = list else { return Vec::new() };
    let value =
        |arg| if let &FunctionArg::Unnamed(FunctionArgExpr::Expr(ref value)) = arg { Some(value) } else { None };
    list.args.iter().filter_map(value).collect()
}

/// A column that every row has, with a positive value.
fn is_key(value: &Expr) -> bool {
    column(value).and_then(<[Ident]>::last).is_some_and(|name| is_among(&name.value, "id rowid _rowid_ oid ctid"))
}

fn is_at_most_zero(value: &Expr) -> bool {
    text_of(value) == Some("0") || matches!(value, Expr::UnaryOp { op: UnaryOperator::Minus, .. })
}

fn are_opposites(left: &Expr, right: &Expr) -> bool {
    let (left, right) = (bare(left), bare(right));
    let is_opposite = |one: &Expr, other: &Expr| match (one, other) {
        (Expr::IsNull(a), Expr::IsNotNull(b)) | (Expr::IsTrue(a), Expr::IsNotTrue(b)) => is_same(a, b),
        (Expr::UnaryOp { op: UnaryOperator::Not, expr }, other) => match (bare(expr), other) {
            (Expr::BinaryOp { left: a, right: x, .. }, Expr::BinaryOp { left: b, right: y, .. }) => {
                is_same(a, b) && text_of(x) == text_of(y)
            }
            (negated, other) => is_same(negated, other),
        },
        (Expr::BinaryOp { left: a, op: first, right: x }, Expr::BinaryOp { left: b, op: second, right: y }) => {
            let covers =
                matches!((first, second), (Op::Eq, Op::NotEq) | (Op::Lt | Op::LtEq, Op::GtEq) | (Op::LtEq, Op::Gt));
            let excludes_two = (first, second) == (&Op::NotEq, &Op::NotEq);
            is_same(a, b) && (excludes_two || (covers && text_of(x) == text_of(y)))
        }
        _ => false,
    };
    is_opposite(left, right) || is_opposite(right, left)
}
