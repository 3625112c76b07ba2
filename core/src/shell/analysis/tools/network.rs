//! URLs, hosts, and where downloads end up.

use alloc::vec::Vec;

use url::Url;

use super::{Run, address};
use crate::{
    fact::{Access, Kind, Unknown},
    paths,
    programs::Modifier,
    shell::analysis::Analysis,
    text::{Arg, Hole, Text},
};

/// Whether scp, rsync or tar would take this for `host:path`.
pub fn is_remote(path: Text<'_>) -> bool {
    path.raw().split_once(':').is_some_and(|(host, _)| !host.contains('/'))
}

/// Whether a Gradle task or Maven goal is named like one that uploads.
pub fn publishes(task: &str) -> bool {
    let is_upload = |part: &str| {
        ["publish", "deploy", "upload"]
            .iter()
            .any(|verb| part.strip_prefix(verb).is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_lowercase())))
    };
    task.split(':').any(is_upload) && !task.ends_with("Local")
}

impl<'a> Analysis<'a> {
    pub(in crate::shell::analysis) fn fetch(&mut self, address: Arg<'a>) {
        match Url::parse(address.text.raw()) {
            Ok(url) if url.scheme() == "file" => self.open_file_url(&url, Access::Read, address),
            Ok(url) if url.has_host() => self.contact(Kind::Fetch, address, false),
            _ => self.unreadable("an address that is not a URL with a host", address.span),
        }
    }

    fn open_file_url(&mut self, url: &Url, access: Access, address: Arg<'a>) {
        let path = percent_encoding::percent_decode_str(url.path()).decode_utf8().ok();
        let path = path.filter(|path| !path.contains('\0') && Text::new(path).is_known());
        let path = path.map_or(Hole::Unknown.text(), |path| self.concat(&[&path]));
        self.touch(access, Text::new("/"), Arg { text: path, ..address }, None);
        if let Some(host) = url.host_str() {
            self.note(Kind::Fetch, self.concat(&[host]), address.span);
        }
    }

    /// Connects as the program that is being run would read the address.
    pub(super) fn connect_for(&mut self, kind: Kind<'a>, address: Arg<'a>, run: &Run<'_, 'a>) {
        let logs_in = run.call.has(Modifier::RemotePaths) || matches!(run.call.name, "git" | "ssh" | "sftp" | "finger");
        if logs_in && address.text.raw().starts_with(['.', '/']) {
            self.note(kind, address.text, address.span);
        } else if logs_in && !address.text.raw().starts_with("file:") {
            self.contact(kind, address, true);
        } else {
            self.connect(kind, address);
        }
    }

    #[inline(never)]
    pub(in crate::shell::analysis) fn connect(&mut self, kind: Kind<'a>, address: Arg<'a>) {
        match Url::parse(address.text.raw()) {
            // The program may expand or decode it in its own way, so it asks as well.
            Ok(url) if url.scheme() == "file" => {
                self.open_file_url(&url, Access::Read, address);
                if kind == Kind::Send {
                    self.open_file_url(&url, Access::Write, address);
                }
                self.note(kind, address.text, address.span);
            }
            _ => self.contact(kind, address, false),
        }
    }

    /// A proxy's scheme says how to talk to it, and carries nothing.
    pub(in crate::shell::analysis) fn use_proxy(&mut self, proxy: Arg<'a>) {
        let socks = proxy.text.raw().split_once("://").filter(|(scheme, _)| scheme.starts_with("socks"));
        self.contact(Kind::Fetch, socks.map_or(proxy, |(_, place)| proxy.with(place)), false);
    }

    fn contact(&mut self, kind: Kind<'a>, address: Arg<'a>, logs_in: bool) {
        let found = address::parse(address.text, logs_in);
        self.note(if found.sends { Kind::Send } else { kind }, self.concat(&[&found.host]), address.span);
    }

    pub(super) fn download(&mut self, address: Arg<'a>, folder: Text<'a>, run: &Run<'_, 'a>) {
        self.connect_for(Kind::Fetch, address, run);
        let without_query = address.text.raw().split(['?', '#']).next().unwrap_or_default();
        let without_query = without_query.split(Hole::Character.raw()).next().unwrap_or_default();
        let path = without_query.split_once("://").map_or(without_query, |(_, rest)| rest);
        let name =
            Some(paths::name(path)).filter(|_| path.contains('/') && !path.ends_with('/')).unwrap_or("index.html");
        self.touch(Access::Write, folder, address.with(name), None);
    }

    /// Finds the file in curl's and gh's `@FILE` forms.
    pub(super) fn send_data(&mut self, data: Arg<'a>, run: &Run<'_, 'a>) {
        let raw = data.text.raw();
        let named =
            raw.split_once('@').filter(|(name, _)| !name.trim_end_matches('=').contains(['=', ' ', '"', ':', '{']));
        let files = named.map(|(_, files)| files).or_else(|| raw.split_once("=<").map(|(_, file)| file));
        for file in files
            .into_iter()
            .flat_map(|files| files.split(';').next().unwrap_or(files).split(','))
            .filter(|file| *file != "-")
        {
            self.touch(Access::Read, run.world.cwd, data.with(file.trim_matches('"')), None);
        }
        if data.text.first_hole().is_some_and(Hole::is_opaque) {
            self.unknown(Unknown::Value, data.span);
        }
    }

    /// Marks what the program wrote as downloaded if it had a download to write, and returns whether it had.
    #[inline(never)]
    pub(super) fn trace_downloads(&mut self, run: &Run<'_, 'a>) -> bool {
        let facts = self.facts.get(run.first_fact..).unwrap_or_default();
        let is_download = |path| self.recall(path).is_some_and(|content| content.has(Hole::Download));
        let is_online = self.stdin.blurred().has(Hole::Download) && (run.reads_stdin || run.inputs == 0)
            || facts.iter().any(|fact| match fact.kind {
                // What a package manager installs is the project's to run.
                Kind::Fetch | Kind::Send => !fact.subject.raw().starts_with("registry:") && run.call.name != "git",
                Kind::File(Access::Read, _) => is_download(fact.subject),
                _ => false,
            });
        let copied = if run.call.name == "tee" { self.content_of(self.stdin) } else { None };
        if let Some(content) = is_online.then_some(Hole::Download.text()).or(copied) {
            let is_file = |kind| matches!(kind, Kind::File(Access::Write | Access::Place, None));
            let written: Vec<_> = facts.iter().filter(|fact| is_file(fact.kind)).map(|fact| fact.subject).collect();
            written.into_iter().for_each(|path| self.remember(path, content));
        }
        is_online
    }
}
