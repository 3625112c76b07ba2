//! What the words that name a package mean in each ecosystem.

use alloc::{format, string::String};

use super::popular;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ecosystem {
    Npm,
    Python,
    Cargo,
    Go,
}

/// Where a package comes from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Package {
    /// The registry, under this name.
    Named(String),
    /// An archive or a repository at this address.
    Remote(String),
    Path(String),
}

impl Package {
    pub fn text(&self) -> &str {
        let (Self::Named(text) | Self::Remote(text) | Self::Path(text)) = self;
        text
    }

    /// Leaves out the user and password, which would end up in prompts and logs.
    pub fn remote(address: &str) -> Self {
        let Some((scheme, rest)) = address.split_once("://") else { return Self::Remote(address.into()) };
        let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or(rest);
        let host = authority.rfind('@').and_then(|at| rest.get(at + 1..)).unwrap_or(rest);
        Self::Remote(format!("{scheme}://{host}"))
    }
}

fn is_path(spec: &str) -> bool {
    spec.starts_with(['.', '/']) || spec.starts_with("~/")
}

fn is_archive(spec: &str) -> bool {
    [".tgz", ".tar", ".tar.gz", ".tar.bz2", ".tar.xz", ".whl", ".zip"].iter().any(|ending| spec.ends_with(ending))
}

/// A source that is written as an address or a path.
fn located(spec: &str) -> Option<Package> {
    match ["file:", "git+file:", "link:", "portal:"].iter().find_map(|scheme| spec.strip_prefix(scheme)) {
        Some(path) => Some(Package::Path(path.strip_prefix("//").unwrap_or(path).into())),
        None if is_path(spec) => Some(Package::Path(spec.into())),
        None => spec.contains("://").then(|| Package::remote(spec)),
    }
}

/// Splits `name@version`, where the name may start with a scope's `@`.
fn split_version(spec: &str) -> (&str, &str) {
    let at = spec.match_indices('@').map(|(at, _)| at).find(|at| *at > 0);
    at.and_then(|at| Some((spec.get(..at)?, spec.get(at + 1..)?))).unwrap_or((spec, ""))
}

/// What npm installs under `name`, given what follows it in a manifest or after the `@`.
pub fn npm_dependency(name: &str, source: &str) -> Package {
    let hosts = [
        ("github:", "github.com"),
        ("gitlab:", "gitlab.com"),
        ("bitbucket:", "bitbucket.org"),
        ("gist:", "gist.github.com"),
    ];
    if let Some(real) = source.strip_prefix("npm:") {
        Package::Named(split_version(real).0.into())
    } else if let Some((host, rest)) = hosts.iter().find_map(|(short, host)| Some((host, source.strip_prefix(short)?)))
    {
        Package::Remote(format!("https://{host}/{rest}"))
    } else if let Some(package) = located(source) {
        package
    } else if source.starts_with("workspace:") || source.starts_with("catalog:") {
        Package::Named(name.into())
    } else if let Some(real) = source.strip_prefix("jsr:") {
        Package::Named(format!("jsr:{}", split_version(real).0))
    } else if source.contains(':') {
        Package::remote(source)
    } else if is_archive(source) || source.split('#').next().is_some_and(|path| path.matches('/').count() > 1) {
        Package::Path(source.into())
    } else if source.contains('/') {
        Package::Remote(format!("https://github.com/{source}"))
    } else {
        Package::Named(name.into())
    }
}

fn npm(spec: &str) -> Package {
    let (name, source) = split_version(spec);
    let is_name =
        !name.contains(':') && (name.starts_with('@') || !(name.contains('/') || is_path(name) || is_archive(name)));
    // `git@host:path` is an address, not the package `git`.
    let is_address = name == "git" && source.contains(':');
    if is_name && !is_address { npm_dependency(name, source) } else { npm_dependency(spec, spec) }
}

fn python(spec: &str) -> Package {
    let spec = spec.trim();
    let end = spec.find(|c: char| c.is_whitespace() || "[(<>=!~;@".contains(c)).unwrap_or(spec.len());
    let (name, rest) = spec.split_at_checked(end).unwrap_or((spec, ""));
    let without_extras = spec.split('[').next().unwrap_or(spec);
    if name.contains([':', '/']) || is_path(spec) || is_archive(name) {
        return match located(spec) {
            Some(remote @ Package::Remote(_)) => remote,
            _ => located(without_extras).unwrap_or_else(|| Package::Path(without_extras.into())),
        };
    }
    let source = rest.split_once('@').and_then(|(_, source)| source.split_whitespace().next());
    source.and_then(located).unwrap_or_else(|| Package::Named(if name.is_empty() { spec } else { name }.into()))
}

impl Ecosystem {
    /// From a symbolic host such as `registry:npm`.
    pub fn of_registry(host: &str) -> Option<Self> {
        match host.strip_prefix("registry:")? {
            "npm" => Some(Self::Npm),
            "pypi" => Some(Self::Python),
            "crates" => Some(Self::Cargo),
            "go" => Some(Self::Go),
            _ => None,
        }
    }

    /// Reads a package as a command line gives it.
    pub fn package(self, spec: &str) -> Package {
        match self {
            Self::Npm => npm(spec),
            Self::Python => python(spec),
            Self::Cargo | Self::Go => located(spec).unwrap_or_else(|| Package::Named(split_version(spec).0.into())),
        }
    }

    /// The one spelling of all those that the registry takes for the same name.
    pub fn canonical(self, name: &str) -> String {
        match self {
            Self::Npm => name.into(),
            Self::Python | Self::Cargo => name.to_ascii_lowercase().replace(['_', '.'], "-"),
            Self::Go => name.to_ascii_lowercase(),
        }
    }

    /// The popular package that `name` is one slip away from, unless it is popular itself.
    pub fn lookalike(self, name: &str) -> Option<&'static str> {
        let name = self.canonical(name);
        let mut found = None;
        for listed in popular::names(self) {
            // A Go package may lie anywhere below its module.
            let end = (self == Self::Go).then(|| name.match_indices('/').nth(listed.matches('/').count())).flatten();
            let name = name.get(..end.map_or(name.len(), |(at, _)| at))?;
            if name.len().abs_diff(listed.len()) > 1 || !is_near(name, listed) {
                continue;
            }
            let popular = self.canonical(listed);
            if name == popular {
                return None;
            }
            found = found.or(Some(listed).filter(|_| is_slip(name, &popular)));
        }
        found
    }
}

/// Whether all but two letters of `listed` could be the start and the end of `name`, however both are spelled.
fn is_near(name: &str, listed: &str) -> bool {
    let is_alike = |(a, b): &(u8, u8)| a.eq_ignore_ascii_case(b) || (*a == b'-' && matches!(b, b'_' | b'.'));
    let start = name.bytes().zip(listed.bytes()).take_while(is_alike).count();
    let end = name.bytes().rev().zip(listed.bytes().rev()).take_while(is_alike).count();
    start + end + 2 >= listed.len()
}

/// One letter added, dropped or changed, or two swapped.
fn is_slip(name: &str, popular: &str) -> bool {
    // Nearly every short name is one letter from another, so there only a swap counts.
    let is_long = popular.len() > 4;
    let shares_an_end = name.bytes().next() == popular.bytes().next() || name.bytes().last() == popular.bytes().last();
    shares_an_end
        && strsim::osa_distance(name, popular) == 1
        && (is_long || (popular.len() == 4 && strsim::hamming(name, popular) == Ok(2)))
}
