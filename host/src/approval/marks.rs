//! The mark that untrusted content was read.

use std::{
    iter,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use serde::Serialize;

use crate::{Guard, audit::AuditError};

/// Of the sources that a guard remembers, and of the signals of each.
const MAX_KEPT: usize = 64;

/// Untrusted content that the model has seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Untrusted {
    /// Where it came from.
    pub source: String,
    /// The names of the signs of injection in it.
    pub signals: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Marks {
    own: Mutex<Vec<Untrusted>>,
    parent: Option<Arc<Marks>>,
}

impl Marks {
    pub fn below(parent: &Arc<Self>) -> Self {
        Self { own: Mutex::default(), parent: Some(Arc::clone(parent)) }
    }

    fn own(&self) -> MutexGuard<'_, Vec<Untrusted>> {
        self.own.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lineage(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |marks| marks.parent.as_deref())
    }
}

impl Guard {
    /// Notes that the model has read untrusted content from `source`. From now on no standing grant lets an action
    /// use the network, here or in any subagent's guard. The mark holds even if logging it fails.
    pub fn mark_untrusted(&self, source: &str) -> Result<(), AuditError> {
        self.mark_untrusted_with(source, iter::empty::<String>())
    }

    /// Like [`mark_untrusted`](Self::mark_untrusted), with the names of injection signals for the approver and the log.
    pub fn mark_untrusted_with(
        &self,
        source: &str,
        signals: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<(), AuditError> {
        self.log_untrusted(&self.keep_mark(source, signals))
    }

    /// Marks this guard with no record, as when copying one whose mark is already in the log.
    #[doc(hidden)]
    pub fn keep_mark(&self, source: &str, signals: impl IntoIterator<Item = impl Into<String>>) -> Untrusted {
        let mut signals: Vec<String> = signals.into_iter().map(Into::into).collect();
        signals.sort();
        signals.dedup();
        signals.truncate(MAX_KEPT);
        let mark = Untrusted { source: source.into(), signals };
        {
            let mut marks = self.oversight.marks.own();
            marks.retain(|other| *other != mark);
            if marks.len() == MAX_KEPT {
                // A flood of clean pages must not push out the one that showed signs.
                let dullest = marks.iter().position(|other| other.signals.is_empty()).unwrap_or(0);
                marks.remove(dullest);
            }
            marks.push(mark.clone());
        }
        mark
    }

    /// The untrusted content that this guard and its ancestors were told of: up to 64 sources for each.
    pub fn untrusted(&self) -> Vec<Untrusted> {
        self.oversight.marks.lineage().flat_map(|marks| marks.own().clone()).collect()
    }

    pub(super) fn is_marked_untrusted(&self) -> bool {
        self.oversight.marks.lineage().any(|marks| !marks.own().is_empty())
    }
}
