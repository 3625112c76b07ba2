//! Deals a call's operands out to their roles.

use super::{Call, Operands, Role};
use crate::text::Arg;

impl<'a> Call<'a> {
    /// Calls `visit` with each role (`None` for a surplus), the operands that it takes, and how many came before.
    pub fn each_operand_group(&self, mut visit: impl FnMut(Option<Role>, &[Arg<'a>], usize)) {
        self.group(self.replaced.unwrap_or(self.program.entry.operands), &mut visit);
        if let Some(latest) = self.replaced.filter(|_| self.flags.len() > 1) {
            self.group_by_earlier_flags(latest, &mut visit);
        }
    }

    #[inline(never)]
    fn group_by_earlier_flags(&self, latest: Operands, visit: &mut impl FnMut(Option<Role>, &[Arg<'a>], usize)) {
        let mut others = alloc::vec::Vec::new();
        for other in self.flags.iter().filter_map(|flag| flag.behaviour.operands) {
            if other != latest && !others.contains(&other) {
                others.push(other);
            }
        }
        others.into_iter().rev().for_each(|operands| self.group(operands, visit));
    }

    #[inline(always)]
    fn group(&self, operands: Operands, visit: &mut impl FnMut(Option<Role>, &[Arg<'a>], usize)) {
        let (roles, repeated) = self.slots(operands);
        let mut rest = self.operands.as_slice();
        let mut spill: &[Arg<'a>] = &[];
        for (index, role) in roles.iter().enumerate() {
            let position = self.operands.len() - rest.len();
            let count = match role {
                Role::Command | Role::Tool => rest.len(),
                // A lone operand is a source, not a target.
                _ if repeated == Some(index) => rest.len().saturating_sub(roles.len() - index - 1).max(1),
                _ => 1,
            };
            let (taken, later) = rest.split_at(count.min(rest.len()));
            // A word that may become several also fills the slots after its own.
            if !spill.is_empty() {
                visit(Some(*role), spill, position);
            }
            if !taken.is_empty() || repeated == Some(index) {
                visit(Some(*role), taken, position);
            }
            if repeated.is_none_or(|repeated| index < repeated) && taken.first().is_some_and(|word| word.many) {
                spill = taken;
            }
            rest = later;
        }
        if !rest.is_empty() {
            visit(None, rest, self.operands.len() - rest.len());
        }
    }
}
