//! Scratch space for the nodes of unfinished constructs.

use core::mem::ManuallyDrop;

use bumpalo::{Bump, collections::Vec};

/// Enough for most commands, and small enough that they fit one 4 KiB arena chunk.
const FIRST_CAPACITY: usize = 8;
/// From this length on, a full stack is given away instead of copied.
const LONG: usize = 1024;

/// One stack serves every nesting level: a construct notes the length, pushes, and takes what lies above its mark.
/// The arena frees it, so it needs no drop.
pub struct Stack<'a, T>(ManuallyDrop<Vec<'a, T>>);

impl<'a, T: Copy> Stack<'a, T> {
    pub fn new(arena: &'a Bump) -> Self {
        Self(ManuallyDrop::new(Vec::new_in(arena)))
    }

    #[inline]
    pub fn mark(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        if self.0.len() == self.0.capacity() && self.0.is_empty() {
            *self.0 = Vec::with_capacity_in(FIRST_CAPACITY, self.0.bump());
        }
        self.0.push(item);
    }

    pub fn prepend(&mut self, item: T) {
        self.0.insert(0, item);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    #[inline]
    pub fn top(&mut self) -> Option<&mut T> {
        self.0.last_mut()
    }

    #[inline]
    pub fn above(&self, mark: usize) -> &[T] {
        self.0.get(mark..).unwrap_or_default()
    }

    #[inline]
    pub fn truncate(&mut self, mark: usize) {
        self.0.truncate(mark);
    }

    /// Moves everything above `mark` into a slice of its own.
    #[inline]
    pub fn take(&mut self, mark: usize) -> &'a [T] {
        if self.mark() <= mark {
            &[]
        } else if mark == 0 && self.0.len() * 2 >= self.0.capacity() {
            self.take_all()
        } else {
            self.copy_out(mark)
        }
    }

    /// Gives the stack itself away, with whatever room is left in it.
    #[inline]
    pub fn take_all(&mut self) -> &'a [T] {
        let empty = Vec::new_in(self.0.bump());
        core::mem::replace(&mut *self.0, empty).into_bump_slice()
    }

    fn copy_out(&mut self, mark: usize) -> &'a [T] {
        let arena = self.0.bump();
        let taken: &[T] = match self.above(mark) {
            [only] => core::slice::from_ref(arena.alloc(*only)),
            items if items.len() >= LONG.max(mark) => return self.give_away(mark),
            items => arena.alloc_slice_copy(items),
        };
        self.0.truncate(mark);
        taken
    }

    #[cold]
    fn give_away(&mut self, mark: usize) -> &'a [T] {
        let (kept, taken) = self.take_all().split_at_checked(mark).unwrap_or_default();
        self.0.extend_from_slice_copy(kept);
        taken
    }
}
