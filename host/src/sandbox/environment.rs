//! The variables that a sandboxed command starts with.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use url::Url;

use super::{destinations::Destinations, layout::Layout};
use crate::boundary::{Boundary, is_credential};

pub type Variables = BTreeMap<OsString, OsString>;

pub const GIT_SETTINGS: &str = "/run/loadwall/gitconfig";

/// Tools that fail when their cache is read-only, each with that cache and the registry whose use makes it write there.
const CACHES: &[(&str, &str, Option<&str>)] = &[
    ("GOCACHE", ".cache/go-build", None),
    ("UV_CACHE_DIR", ".cache/uv", None),
    ("POETRY_CACHE_DIR", ".cache/pypoetry", Some("pypi")),
    ("npm_config_cache", ".npm/_cacache", Some("npm")),
    ("YARN_CACHE_FOLDER", ".cache/yarn", Some("npm")),
];

/// Whether a variable is named like a credential, or holds a URL with one in it.
pub fn holds_credential(name: &OsStr, value: &OsStr) -> bool {
    let has_login = |word: &str| {
        Url::parse(word).is_ok_and(|url| {
            url.password().is_some() || (url.scheme().starts_with("http") && !url.username().is_empty())
        })
    };
    let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
    // JDBC and .NET put a password among a connection string's settings.
    let has_password =
        value.split([';', '&', '?', ' ']).filter_map(|setting| setting.split_once('=')).any(|(key, given)| {
            !given.is_empty()
                && ["password", "pwd", "accountkey", "sharedaccesskey"].iter().any(|it| key.eq_ignore_ascii_case(it))
        });
    // The shell's `PWD` is no password.
    (is_credential(&name) && name != "PWD")
        || has_password
        || (value.contains('@') && value.split([' ', ',', '=']).any(has_login))
}

/// Where a toolchain's folder, given as the part after the home folder, really is.
pub fn toolchain_folder(home: &str, toolchain: &str) -> PathBuf {
    match toolchain.strip_prefix("/.cargo/").zip(env::var_os("CARGO_HOME")) {
        Some((rest, moved)) => Path::new(&moved).join(rest),
        None => [home, toolchain].concat().into(),
    }
}

pub fn variables(boundary: &Boundary<'_>, layout: &Layout, destinations: &Destinations) -> Variables {
    // Git refuses to run if one of its numbered settings is missing, and they may hold tokens under any name.
    let is_git_setting = |name: &OsStr| name.to_string_lossy().starts_with("GIT_CONFIG_");
    let mut variables: Variables =
        env::vars_os().filter(|(name, value)| !holds_credential(name, value) && !is_git_setting(name)).collect();
    let home = Path::new(boundary.home());
    variables.insert("HOME".into(), home.into());
    variables.insert("GIT_CONFIG_SYSTEM".into(), GIT_SETTINGS.into());
    variables.insert("TMPDIR".into(), boundary.temp_dir().unwrap_or("/tmp").into());
    for (name, cache, registry) in CACHES {
        let is_used = registry.is_none_or(|registry| destinations.registries.iter().any(|name| name == registry));
        let cache = variables.get(OsStr::new(name)).map_or_else(|| home.join(cache), PathBuf::from);
        if is_used && !layout.view(&cache).is_writable() {
            variables.insert(name.into(), Path::new("/var/tmp").join(name).into());
        }
    }
    for (name, value) in &destinations.variables {
        variables.insert(name.into(), value.into());
    }
    variables
}

/// Without `reaches_loopback`, `localhost` stays the sandbox's own, where tests start their servers.
pub fn use_proxy(variables: &mut Variables, port: u16, reaches_loopback: bool) {
    variables.retain(|name, _| !name.to_string_lossy().to_ascii_lowercase().ends_with("_proxy"));
    let (address, direct) =
        (format!("http://127.0.0.1:{port}"), if reaches_loopback { "" } else { "localhost,127.0.0.1,::1" });
    for (name, value) in
        [("http_proxy", &*address), ("https_proxy", &address), ("all_proxy", &address), ("no_proxy", direct)]
    {
        variables.extend([name.into(), name.to_ascii_uppercase()].map(|name: String| (name.into(), value.into())));
    }
    variables.insert("NODE_USE_ENV_PROXY".into(), "1".into());
}

#[cfg(test)]
mod connection_strings {
    #[test]
    fn a_password_among_the_settings_is_a_credential() {
        let holds = |value: &str| super::holds_credential("STORE".as_ref(), value.as_ref());
        assert!(holds("jdbc:postgresql://host/app?user=a&password=b") && holds("Server=a;Password=b"));
        assert!(!holds("jdbc:postgresql://host/app?user=a"));
    }
}
