//! Changes a person's files without harming them.

use std::{
    fs::{self, Permissions},
    io::{self, Write},
    os::unix::fs::{MetadataExt, PermissionsExt, fchown},
    path::{Path, PathBuf},
};

use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::Error;

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone)]
pub struct Change {
    pub path: PathBuf,
    /// `None` deletes the file.
    content: Option<Vec<u8>>,
    is_program: bool,
    summary: String,
}

impl Change {
    pub fn text(path: &Path, text: Option<String>, summary: String) -> Self {
        Self { path: path.into(), content: text.map(String::into_bytes), is_program: false, summary }
    }

    pub fn program(path: &Path, bytes: Vec<u8>) -> Self {
        Self { path: path.into(), content: Some(bytes), is_program: true, summary: "copy this program here".into() }
    }

    pub fn is_needed(&self) -> bool {
        // A link could lead back into a folder that the agent can write to.
        let is_sound = |status: fs::Metadata| status.is_file() && status.mode() & 0o100 != 0;
        fs::read(&self.path).ok() != self.content
            || (self.is_program && !self.path.symlink_metadata().is_ok_and(is_sound))
    }

    pub fn describe(&self, is_dry_run: bool) -> String {
        format!("{} {}: {}", if is_dry_run { "Would change" } else { "Changed" }, self.path.display(), self.summary)
    }

    pub fn apply(&self) -> Result<(), Error> {
        let outcome = self.content.as_ref().map_or_else(|| fs::remove_file(&self.path), |bytes| self.replace(bytes));
        outcome.map_err(|cause| format!("cannot write {:?}: {cause}", self.path).into())
    }

    /// A host that reads the file meanwhile sees the old one or the new one.
    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        // Renaming over a link would cut it off from the file that the person keeps elsewhere.
        let path =
            if self.path.is_symlink() && !self.is_program { fs::canonicalize(&self.path)? } else { self.path.clone() };
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let mode = if self.is_program { 0o755 } else { 0o644 };
        let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
        if let Some(old) = path.metadata().ok().filter(|_| !self.is_program) {
            // Only root can give a file away, and only root needs to.
            let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        Ok(())
    }
}

/// The file's text, which is empty if there is no file.
pub fn read(path: &Path) -> Result<String, Error> {
    let text = match path.metadata() {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound && !path.is_symlink() => Ok(String::new()),
        Ok(status) if !status.is_file() => Err(io::Error::other("it is not a file")),
        _ => fs::read_to_string(path),
    };
    text.map_err(|cause| format!("cannot read {path:?}: {cause}").into())
}

pub fn parse_toml(path: &Path, text: &str) -> Result<DocumentMut, Error> {
    text.parse().map_err(|error| format!("{path:?} is not valid TOML: {error}").into())
}

/// The document, with the line ends and the byte-order mark of the text that it came from.
pub fn print_toml(document: &DocumentMut, original: &str) -> String {
    let mut text = document.to_string();
    if original.contains('\n') && original.matches('\n').count() == original.matches("\r\n").count() {
        text = text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if original.starts_with(BYTE_ORDER_MARK) && !text.starts_with(BYTE_ORDER_MARK) {
        text.insert_str(0, BYTE_ORDER_MARK);
    }
    text
}

/// The table at `key`, which is made if it is missing.
pub fn table<'t>(parent: &'t mut dyn TableLike, key: &str) -> Result<&'t mut dyn TableLike, Error> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, Item::Table(table));
    }
    parent.get_mut(key).and_then(Item::as_table_like_mut).ok_or_else(|| format!("`{key}` is not a table").into())
}
