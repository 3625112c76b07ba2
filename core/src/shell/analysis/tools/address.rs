//! The host that a program would contact for an address.

use alloc::{format, string::String};

use url::{Host, Url};

use crate::{
    scan,
    text::{Hole, Text},
};

pub struct Address {
    /// `host` or `host:port`. If programs could disagree on it, it holds a hole, which no allowed host matches.
    pub host: String,
    /// It carries data: user info, or a part that is known only at run time.
    pub sends: bool,
}

fn default_port(scheme: &str) -> Option<u16> {
    Some(match scheme.rsplit('+').next()? {
        "http" | "ws" => 80,
        "https" | "wss" => 443,
        "ftp" => 21,
        "ftps" => 990,
        "ssh" | "sftp" | "scp" => 22,
        "git" => 9418,
        "rsync" => 873,
        _ => return None,
    })
}

fn split_scheme(address: &str) -> Option<(&str, &str)> {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.'))
    };
    let (scheme, rest) = scan::split_once(address, b':')?;
    Some((scheme, rest.strip_prefix("//").filter(|_| is_scheme(scheme))?))
}

/// Whether a word is plainly a URL or `user@host:path`.
pub fn is_address(word: &str) -> bool {
    match split_scheme(word) {
        Some((scheme, rest)) => !rest.is_empty() && !rest.starts_with('/') && scheme != "file",
        None => {
            scan::split_once(word, b':').and_then(|(login, _)| login.split_once('@')).is_some_and(|(user, host)| {
                let is_name =
                    |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
                // Not `image@sha256:…` or `package@npm:other`.
                is_name(user) && is_name(host) && (host.contains('.') || word.contains(":/") || word.contains(":~"))
            })
        }
    }
}

/// `logs_in` is for ssh and its like, to which an address without a scheme is `user@host:path`.
pub fn parse(address: Text<'_>, logs_in: bool) -> Address {
    // An unquoted `?` is a pattern to the shell, but no file matches a URL.
    let raw = address.raw().replace(Hole::Character.raw(), "?");
    let is_built = !Text::new(&raw).is_known();
    let (scheme, rest) = split_scheme(&raw).unwrap_or(("", &raw));
    let scheme = scheme.to_ascii_lowercase();
    let is_login = if scheme.is_empty() { logs_in } else { default_port(&scheme) == Some(22) };
    let mut authority = rest.split(if is_login { &['/'][..] } else { &['/', '?', '#'] }).next().unwrap_or(rest);
    if is_login && scheme.is_empty() {
        let after_brackets = authority.find(']').filter(|_| authority.starts_with('[') || authority.contains("@["));
        let colon = authority.match_indices(':').map(|(at, _)| at).find(|at| *at >= after_brackets.unwrap_or(0));
        authority = colon.and_then(|at| authority.get(..at)).unwrap_or(authority);
    }
    let (user, place) = authority.rsplit_once('@').map_or((None, authority), |(user, place)| (Some(user), place));
    // Programs split these in different places, decode them or expand them.
    let is_disputed = authority.contains(|c: char| c.is_control() || "\\{} ".contains(c))
        || place.contains('%')
        || user.is_some_and(|user| user.contains(['@', '[', '?', '#']) || !Text::new(user).is_known())
        || (scheme.is_empty() && !is_login && place.ends_with(':'));
    // Under gopher, dict and the like, the path is written to the socket as it is.
    let is_database = matches!(scheme.as_str(), "postgres" | "postgresql" | "mysql" | "mariadb");
    let is_odd = !scheme.is_empty() && default_port(&scheme).is_none() && !is_database;
    match normalise(place, default_port(if scheme.is_empty() { "http" } else { &scheme })).filter(|_| !is_disputed) {
        Some(host) => {
            let has_secret = !is_database && user.is_some_and(|user| !is_login || user.contains(':'));
            Address { host, sends: is_built || is_odd || has_secret }
        }
        None if Text::new(place).is_opaque() => Address { host: place.into(), sends: true },
        None => Address { host: format!("{place}{}", Hole::Unknown.raw()), sends: true },
    }
}

/// `host` or `host:port`, in the one spelling that policies use.
fn normalise(place: &str, default_port: Option<u16>) -> Option<String> {
    // Under a scheme of no special meaning, the parser keeps every port.
    let url = Url::parse(&format!("any://{place}")).ok().filter(|_| Text::new(place).is_known());
    let port = url.as_ref()?.port().filter(|port| Some(*port) != default_port);
    let name = url.as_ref()?.host_str()?;
    // IDNA 2003 and 2008 give different hosts for these.
    let host = Host::parse(name).ok().filter(|_| !place.contains(['ß', 'ς', '\u{200c}', '\u{200d}']))?;
    let host = format!("{host}");
    let host = Some(host.strip_suffix('.').unwrap_or(&host)).filter(|host| !host.is_empty())?;
    Some(port.map_or_else(|| host.into(), |port| format!("{host}:{port}")))
}
