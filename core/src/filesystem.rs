//! The core's only view of the machine.

use alloc::string::String;

/// What a path names, without following a link in its last component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// Nothing.
    Missing,
    /// A file, or anything else that is neither a folder nor a link.
    File,
    /// A folder.
    Folder,
    /// A symbolic link.
    Link,
    /// The file system would not say.
    Unreadable,
}

/// A read-only view of files. Every path given to it is absolute and has no `.` or `..` component.
pub trait FileSystem {
    /// What is at `path`.
    fn entry(&self, path: &str) -> Entry;

    /// The target of the link at `path`, as stored; `None` if it cannot be read as text.
    fn read_link(&self, path: &str) -> Option<String>;

    /// Calls `visit` with each name in `folder`, in any order, until it returns false.
    fn list(&self, folder: &str, visit: &mut dyn FnMut(&str, Entry) -> bool);

    /// The content of a small regular file, such as git's `config`; `None` if it is anything else or cannot be read.
    fn read_text(&self, path: &str) -> Option<String>;

    /// Whether git's ignore rules leave `path` out of the repository that holds it.
    fn is_ignored(&self, path: &str) -> bool;
}
