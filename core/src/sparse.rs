//! A map for state that most actions never have.

use alloc::collections::BTreeMap;
use core::{
    mem::{self, ManuallyDrop},
    ops::{Deref, DerefMut},
};

/// A `BTreeMap` that costs nothing to drop unless it was written to. Dropping the plain empty ones of one check
/// would take a twentieth of its time.
pub struct SparseMap<K, V> {
    map: ManuallyDrop<BTreeMap<K, V>>,
    written: bool,
}

impl<K, V> Default for SparseMap<K, V> {
    fn default() -> Self {
        Self { map: ManuallyDrop::new(BTreeMap::new()), written: false }
    }
}

impl<K, V> Deref for SparseMap<K, V> {
    type Target = BTreeMap<K, V>;

    fn deref(&self) -> &Self::Target {
        &self.map
    }
}

impl<K, V> DerefMut for SparseMap<K, V> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.written = true;
        &mut self.map
    }
}

impl<K, V> SparseMap<K, V> {
    #[cold]
    #[inline(never)]
    fn release(&mut self) {
        drop(mem::take(&mut *self.map));
    }
}

impl<K, V> Drop for SparseMap<K, V> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.written {
            self.release();
        }
    }
}
