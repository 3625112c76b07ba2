//! Git's ignore rules for one path.
//!
//! The `ignore` crate does the matching. Files are read here, since its own reader would wait on a FIFO and take a
//! file of any size.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use crate::{Entry, FileSystem};

/// `None` outside a repository, and where a rule that may apply cannot be read as git would read it.
pub fn is_ignored(files: &impl FileSystem, path: &str) -> Option<bool> {
    let entry = |path: &Path| path.to_str().map_or(Entry::Unreadable, |path| files.entry(path));
    let root = Path::new(path).ancestors().skip(1).find(|folder| entry(&folder.join(".git")) != Entry::Missing)?;
    let inside = Path::new(path).strip_prefix(root).ok()?;
    if inside.iter().any(|name| name == ".git") {
        return Some(false);
    }
    let load = |folder: &Path, file: &Path| compile(folder, &read(files, file).unwrap_or_default(), inside.to_str()?);

    let mut layers = Vec::new();
    let mut undecided = Vec::new();
    let mut walked = root.to_path_buf();
    let mut names = inside.iter().peekable();
    while let Some(name) = names.next() {
        let file = walked.join(".gitignore");
        // Git does not follow a link here.
        if entry(&file) == Entry::File {
            layers.push(load(&walked, &file)?);
        }
        walked.push(name);
        let is_folder = names.peek().is_some() || entry(&walked) == Entry::Folder;
        match ruling(&layers, &walked, is_folder) {
            // Nothing below an ignored folder can be brought back.
            Some(true) => return Some(true),
            Some(false) => {}
            None => undecided.push((walked.clone(), is_folder)),
        }
    }

    // These two yield to every `.gitignore` and are slow to find, so they come last.
    let excludes = [gitconfig_excludes_path(), Some(common_folder(files, root).join("info/exclude"))];
    let layers = excludes.iter().flatten().map(|file| load(root, file)).collect::<Option<Vec<_>>>()?;
    Some(undecided.iter().any(|(path, is_folder)| ruling(&layers, path, *is_folder) == Some(true)))
}

/// Whether the last layer that mentions `path` ignores it.
fn ruling(layers: &[Gitignore], path: &Path, is_folder: bool) -> Option<bool> {
    let mut matches = layers.iter().rev().map(|rules| rules.matched(path, is_folder));
    matches.find(|rule| !rule.is_none()).map(|rule| rule.is_ignore())
}

fn read(files: &impl FileSystem, path: &Path) -> Option<String> {
    files.read_text(path.to_str()?)
}

/// Where `info/exclude` lives. A worktree or submodule has a `.git` file that points elsewhere.
fn common_folder(files: &impl FileSystem, root: &Path) -> PathBuf {
    let dot_git = root.join(".git");
    let Some(pointer) = read(files, &dot_git) else { return dot_git };
    let own = root.join(pointer.trim_start_matches("gitdir: ").trim_end());
    read(files, &own.join("commondir")).map(|common| own.join(common.trim_end())).unwrap_or(own)
}

/// Compiling a pattern is slow, so this takes only those that could match `path` or a folder above it.
fn compile(folder: &Path, text: &str, path: &str) -> Option<Gitignore> {
    let mut rules = GitignoreBuilder::new(folder);
    let lines = text.trim_start_matches('\u{feff}').lines();
    for line in lines.filter(|line| !line.starts_with('#') && could_match(line, path)) {
        // Git takes braces literally and knows named classes. The crate does neither.
        if line.contains('{') || line.contains("[:") {
            return None;
        }
        rules.add_line(None, line).ok()?;
    }
    rules.build().ok()
}

/// Whether the plain text in `pattern`, up to its first class or escape, occurs in `path`.
fn could_match(pattern: &str, path: &str) -> bool {
    let simple = pattern.trim_start_matches('!').trim_end_matches(' ').split(['[', '\\']).next().unwrap_or_default();
    simple.split(['*', '?', '/']).all(|text| path.contains(text))
}
