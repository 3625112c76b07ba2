//! A snapshot's folder: `manifest.json`, its digest in `manifest.sha256`, and `copies/`, named by their digests.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fmt,
    io::{self, Read, Write},
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Component, Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{Result, at, database::Summary, source, unfit};
use crate::contract::sha256;

pub const MANIFEST: &str = "manifest.json";
pub const COPIES: &str = "copies";
pub const SEAL: &str = "manifest.sha256";
const VERSION: u32 = 1;

/// A path, stored as text with `%XX` for `%` and for each byte that is not UTF-8.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Name(pub PathBuf);

impl From<Name> for String {
    fn from(name: Name) -> Self {
        let mut text = String::new();
        for chunk in name.0.as_os_str().as_bytes().utf8_chunks() {
            text += &chunk.valid().replace('%', "%25");
            text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
        }
        text
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        let mut pieces = text.split('%');
        let mut bytes = Vec::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let (digits, rest) = piece.split_at_checked(2).unwrap_or(("", piece));
            bytes.push(u8::from_str_radix(digits, 16).unwrap_or(b'%'));
            bytes.extend(rest.bytes());
        }
        Self(OsString::from_vec(bytes).into())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut chunks = self.0.as_os_str().as_bytes().utf8_chunks();
        chunks.try_for_each(|chunk| write!(f, "{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
    }
}

pub type Entries = BTreeMap<Name, Entry>;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    created: String,
    pub roots: Vec<Name>,
    pub entries: Entries,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub mode: u32,
    #[serde(flatten)]
    pub content: Content,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Content {
    Folder,
    File {
        digest: String,
    },
    /// `copy` is the digest of the copy's bytes, which may differ where the rows do not.
    Database {
        copy: String,
        summary: Summary,
    },
    /// A file with no copy.
    Secret {
        digest: String,
    },
    Link {
        target: Name,
    },
    /// A pipe, a socket or a device.
    Special,
}

impl Content {
    /// The name of its copy.
    pub fn copy(&self) -> Option<&str> {
        match self {
            Self::File { digest: copy } | Self::Database { copy, .. } => Some(copy),
            _ => None,
        }
    }
}

impl Manifest {
    pub fn new(created: String, roots: &[Name], entries: Entries) -> Self {
        Self { version: VERSION, created, roots: roots.into(), entries }
    }

    /// Gives the manifest's digest, which covers the copies too.
    pub fn save(&self, folder: &Path) -> Result<String> {
        let text = serde_json::to_vec_pretty(self).map_err(io::Error::from).map_err(at(folder))?;
        let digest = sha256(&text);
        for (name, content) in [(MANIFEST, text), (SEAL, seal(&digest))] {
            let path = folder.join(name);
            source::create(&path)
                .and_then(|mut file| file.write_all(&content).and(file.sync_all()))
                .map_err(at(&path))?;
        }
        Ok(digest)
    }

    /// The manifest, unless it was tampered with, and the digest that it has now.
    pub fn load(folder: &Path, expected: Option<&str>) -> Result<(Option<Self>, String)> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let read = |name| {
            let (path, mut content) = (folder.join(name), Vec::new());
            match source::open(&path).and_then(|mut file| file.read_to_end(&mut content)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => Err(at(&path)(error)),
                _ => Ok(content),
            }
        };
        let (text, sealed) = (read(MANIFEST)?, read(SEAL)?);
        if text.is_empty() && sealed.is_empty() {
            return unfit(folder, "it is not a snapshot");
        }
        let digest = sha256(&text);
        if sealed != seal(&digest) || expected.is_some_and(|expected| !expected.eq_ignore_ascii_case(&digest)) {
            return Ok((None, digest));
        }
        if serde_json::from_slice(&text).is_ok_and(|Versioned { version }| version != VERSION) {
            return unfit(folder, "the snapshot is in another version's format");
        }
        Ok((serde_json::from_slice(&text).ok().filter(Self::is_sound), digest))
    }

    /// Whether no path in it can lead out of the folder that it is joined to, and each hangs from a root by folders.
    fn is_sound(&self) -> bool {
        let is_plain = |path: &Path| path.is_absolute() && path.components().all(|part| part != Component::ParentDir);
        let is_folder =
            |path: &Path| self.entries.get(&Name(path.into())).is_some_and(|entry| entry.content == Content::Folder);
        !self.roots.is_empty()
            && self.roots.is_sorted()
            && self.roots.windows(2).all(|pair| !pair[1].0.starts_with(&pair[0].0))
            && self.roots.iter().all(|root| is_plain(&root.0))
            && self.entries.iter().all(|(name, entry)| {
                is_plain(&name.0)
                    && (self.roots.binary_search(name).is_ok() || name.0.parent().is_some_and(is_folder))
                    && entry.content.copy().is_none_or(|copy| copy.bytes().all(|byte| byte.is_ascii_hexdigit()))
            })
    }

    /// The files whose copy is gone or altered.
    pub fn tampered_copies(&self, folder: &Path) -> impl Iterator<Item = &Name> {
        let is_intact = |copy: &str| {
            let digest = source::open(&folder.join(COPIES).join(copy)).and_then(|file| source::pour(file, io::sink()));
            digest.is_ok_and(|digest| digest == copy)
        };
        self.entries.iter().filter(move |(_, entry)| !entry.content.copy().is_none_or(is_intact)).map(|(name, _)| name)
    }
}

/// As `sha256sum` writes it.
fn seal(digest: &str) -> Vec<u8> {
    format!("{digest}  {MANIFEST}\n").into()
}
