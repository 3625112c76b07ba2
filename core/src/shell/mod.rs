//! Reading bash: `syntax` turns text into a tree, and `analysis` turns the tree into effects.

pub(crate) mod analysis;
pub(crate) mod syntax;
