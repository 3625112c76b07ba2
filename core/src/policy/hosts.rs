//! A policy's lists of hosts.

use alloc::{
    borrow::Cow,
    collections::BTreeMap,
    format,
    string::{String, ToString},
    vec::Vec,
};

use serde::{Deserialize, Deserializer};
use url::Host;

use crate::text::Text;

/// A host name or address, with an optional port. `*.` before a name stands for its subdomains.
#[derive(Clone, Debug)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String"))]
pub struct HostPattern {
    /// For subdomains, it starts with a dot. For every host, it is empty.
    name: String,
    port: Option<u16>,
}

impl<'de> Deserialize<'de> for HostPattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::error::from_text(deserializer)
    }
}

impl TryFrom<String> for HostPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (dot, rest) = text.strip_prefix("*.").map_or(("", text.as_str()), |rest| (".", rest));
        match canonical(rest).filter(|(name, _)| !name.contains(['*', ','])) {
            _ if text == "*" => Ok(Self { name: String::new(), port: None }),
            Some((name, port)) => Ok(Self { name: [dot, &name].concat(), port }),
            None => Err(format!(
                "bad host {text:?}: give a name with no scheme or path, such as \"example.com\", \"*.example.com\", \
                 \"localhost:3000\" or \"registry:npm\""
            )),
        }
    }
}

/// The one spelling of a host, and its port. `None` if the text is not a host.
fn canonical(address: &str) -> Option<(Cow<'_, str>, Option<u16>)> {
    if let Some(registry) = address.strip_prefix("registry:").filter(|name| name.parse::<u16>().is_err()) {
        let is_word = !registry.is_empty() && registry.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        return is_word.then_some((address.into(), None));
    }
    let (name, port) = match address.rsplit_once(':') {
        Some((name, port)) if name.ends_with(']') || !name.contains([':', '[']) => {
            (name.into(), Some(port.parse().ok()?))
        }
        Some(_) if !address.starts_with('[') => (Cow::Owned(format!("[{address}]")), None),
        _ => (Cow::Borrowed(address), None),
    };
    let host = match Host::parse(Text::new(&name).known()?).ok()? {
        Host::Ipv6(address) => address.to_ipv4_mapped().map_or(Host::Ipv6(address), Host::Ipv4),
        host => host,
    };
    let name = match host {
        Host::Ipv4(address) if address.is_loopback() || address.is_unspecified() => "localhost".into(),
        Host::Ipv6(address) if address.is_loopback() || address.is_unspecified() => "localhost".into(),
        host => host.to_string().trim_end_matches('.').to_string().into(),
    };
    Some((name, port))
}

#[derive(Clone, Debug, Default)]
pub struct Hosts(BTreeMap<String, Vec<Option<u16>>>);

impl Hosts {
    pub fn new(patterns: Vec<HostPattern>) -> Self {
        let mut hosts = Self::default();
        patterns.into_iter().for_each(|HostPattern { name, port }| hosts.0.entry(name).or_default().push(port));
        hosts
    }

    /// Each entry, as a policy would spell it.
    pub fn patterns(&self) -> impl Iterator<Item = String> {
        self.0.iter().flat_map(|(name, ports)| {
            let star = if name.is_empty() || name.starts_with('.') { "*" } else { "" };
            ports.iter().map(move |port| port.map_or(format!("{star}{name}"), |port| format!("{star}{name}:{port}")))
        })
    }

    /// Whether the list holds `host` or `host:port`. With no port, the address has its scheme's usual one.
    pub fn holds(&self, address: &str) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let Some((name, port)) = canonical(address) else { return self.0.contains_key("") };
        let parents = name.match_indices('.').filter_map(|(dot, _)| name.get(dot..));
        let fits = |listed: &Option<u16>| {
            listed.is_none_or(|listed| port.map_or(matches!(listed, 80 | 443), |port| port == listed))
        };
        parents.chain([&*name, ""]).filter_map(|key| self.0.get(key)).flatten().any(fits)
    }
}
