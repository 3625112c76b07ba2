//! Which hosts one run may reach.

use std::{env, fs, path::Path};

use url::Url;

use super::{programs, repository::read_text};
use crate::{Decision, EffectKind, Policy, Verdict, boundary::Boundary};

/// Prints the indexes that pip would use. Its default index keeps its files on a second host.
const ASK_PIP: &str = "\
from pip._internal.commands import create_command
from pip._internal.models.index import PyPI
options = create_command('install').parse_args([])[0]
indexes = [options.index_url, *options.extra_index_urls]
print(*indexes, *['https://' + PyPI.file_storage_domain for url in indexes if PyPI.netloc in url])";

/// Asks package managers to run no code of the packages that they install.
pub const SCRIPTS_OFF: &[(&str, &str)] = &[
    ("npm_config_ignore_scripts", "true"),
    ("pnpm_config_ignore_scripts", "true"),
    ("YARN_ENABLE_SCRIPTS", "false"),
    ("YARN_IGNORE_SCRIPTS", "true"),
    ("PIP_ONLY_BINARY", ":all:"),
    ("UV_NO_BUILD", "1"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination {
    pub host: String,
    /// `None` for any.
    pub port: Option<u16>,
    /// Whether the user's own settings named it, so that it may be on this machine.
    pub is_configured: bool,
}

impl Destination {
    fn of(url: &Url) -> Option<Self> {
        Some(Self { host: url.host_str()?.into(), port: url.port_or_known_default(), is_configured: true })
    }

    pub fn holds(&self, host: &str, port: u16) -> bool {
        self.host.trim_end_matches('.') == host.trim_end_matches('.') && self.port.is_none_or(|own| own == port)
    }
}

/// What the command says it will reach.
#[derive(Default)]
pub struct Destinations {
    pub named: Vec<Destination>,
    /// The registries among them.
    pub registries: Vec<String>,
    /// What the proxy cannot stand in for.
    pub unfilterable: Vec<String>,
    /// Each symbolic name, with the hosts that it turned out to mean.
    pub meanings: Vec<(String, Vec<String>)>,
    /// Tells tools what their hidden settings files would have.
    pub variables: Vec<(&'static str, String)>,
}

impl Destinations {
    pub fn of(decision: &Decision, boundary: &Boundary<'_>, cwd: &Path, words: &[String]) -> Self {
        let mut all = Self::default();
        let effects = decision.effects.iter().filter(|effect| effect.kind == EffectKind::Network);
        let mut targets: Vec<_> = effects.map(|effect| effect.target.as_str()).collect();
        targets.sort_unstable();
        targets.dedup();
        let uses_git = super::repository::is_mentioned(words);
        for target in targets {
            let urls = match target.strip_prefix("registry:") {
                Some(name) => {
                    all.registries.push(name.into());
                    Some(registry(boundary, name, &mut all.variables))
                }
                None if uses_git => remote(boundary, cwd, target),
                None => None,
            };
            let literal =
                Url::parse(&format!("none://{target}")).ok().filter(|_| target.is_ascii() && !target.contains('*'));
            let literal = literal.and_then(|url| {
                let host = url::Host::parse(url.host_str()?).ok()?.to_string();
                Some(Destination { host, port: url.port(), is_configured: false })
            });
            match urls {
                Some(urls) if !urls.is_empty() && urls.iter().all(|url| url.scheme() == "file") => {}
                Some(urls) if !urls.is_empty() && urls.iter().all(|url| url.scheme().starts_with("http")) => {
                    let is_configured = target.starts_with("registry:");
                    let found = urls.iter().filter_map(Destination::of).map(|it| Destination { is_configured, ..it });
                    let mut hosts: Vec<_> = found.clone().map(|destination| destination.host).collect();
                    hosts.dedup();
                    all.meanings.push((target.into(), hosts));
                    all.named.extend(found);
                }
                None if literal.is_some() => all.named.extend(literal),
                _ => all.unfilterable.push(target.into()),
            }
        }
        all
    }

    /// A host that a symbolic name turned out to mean, and that the policy denies.
    pub fn forbidden(&self, policy: &Policy) -> Option<&str> {
        let remotes = self.meanings.iter().filter(|(name, _)| !name.starts_with("registry:"));
        remotes.flat_map(|(_, hosts)| hosts).find(|host| policy.host_verdict(host) == Verdict::Deny).map(String::as_str)
    }
}

/// The hosts of the registries that the policy allows.
pub fn allowed_registries(boundary: &Boundary<'_>) -> Vec<Destination> {
    let hosts = boundary.allowed_hosts();
    let names = hosts.iter().filter_map(|host| host.strip_prefix("registry:"));
    names.flat_map(|name| registry_hosts(boundary, name)).collect()
}

pub fn registry_hosts(boundary: &Boundary<'_>, name: &str) -> Vec<Destination> {
    registry(boundary, name, &mut Vec::new()).iter().filter_map(Destination::of).collect()
}

/// Where the user's own tools fetch packages from. No file of the project has a say.
fn registry(boundary: &Boundary<'_>, name: &str, variables: &mut Vec<(&'static str, String)>) -> Vec<Url> {
    let ask = |tool: &str, words: &[&str]| programs::output(programs::tool(boundary, tool)?.args(words));
    let (text, variable) = match name {
        "npm" => (ask("npm", &["config", "get", "registry", "--no-update-notifier"]), Some("npm_config_registry")),
        "pypi" => (ask("python3", &["-I", "-c", ASK_PIP]), Some("PIP_INDEX_URL")),
        "go" => (ask("go", &["env", "GOPROXY", "GOSUMDB"]), None),
        "crates" => (cargo_registries(boundary), None),
        _ => (None, None),
    };
    let text = text.unwrap_or_default();
    let words = text.split([' ', '\n', ',', '|']).filter(|word| word.contains(['.', ':']));
    let parse = |word: &str| Url::parse(word).or_else(|_| Url::parse(&format!("https://{word}"))).ok();
    let mut urls: Vec<_> = words.filter_map(parse).collect();
    for url in &mut urls {
        let _ = (url.set_username(""), url.set_password(None));
    }
    variables.extend(variable.zip(urls.first()).map(|(variable, url)| (variable, url.to_string())));
    urls
}

/// Cargo cannot be asked, but it names each index that it has used after its host, and keeps its download address.
fn cargo_registries(boundary: &Boundary<'_>) -> Option<String> {
    let home = env::var_os("CARGO_HOME").map_or_else(|| Path::new(boundary.home()).join(".cargo"), Into::into);
    let indexes = fs::read_dir(home.join("registry/index")).ok()?.flatten().filter_map(|index| {
        let settings: serde_json::Value = serde_json::from_str(&read_text(&index.path().join("config.json"))?).ok()?;
        Some(format!("{} {} ", index.file_name().to_str()?.rsplit_once('-')?.0, settings["dl"].as_str()?))
    });
    Some(indexes.collect())
}

/// The addresses of a git remote, or of them all for `remote`. `None` if `name` is not one.
fn remote(boundary: &Boundary<'_>, cwd: &Path, name: &str) -> Option<Vec<Url>> {
    let listing = programs::output(programs::tool(boundary, "git")?.current_dir(cwd).args(["remote", "-v"]))?;
    let remotes =
        listing.lines().filter_map(|line| line.split_once('\t')).filter(|(own, _)| name == *own || name == "remote");
    let addresses = remotes.map(|(_, rest)| rest.rsplit_once(" (").map_or(rest, |(address, _)| address));
    let parse = |address: &str| match Url::parse(address) {
        Ok(url) if url.has_host() || url.scheme() == "file" => Some(url),
        _ => Url::parse(if address.contains(':') { "ssh://unknown" } else { "file:///" }).ok(),
    };
    Some(addresses.filter_map(parse).collect::<Vec<_>>()).filter(|urls| !urls.is_empty())
}
