//! The library functions that touch files, connect, start programs or print.

mod databases;

use super::{
    Act, Deed, Language,
    calls::Arguments,
    reader::Reader,
    tables::Api,
    values::{Item, Value},
};
use crate::{
    fact::Access,
    text::{Hole, Text},
};

const READ: Act = Act::File(Access::Read);
const WRITE: Act = Act::File(Access::Write);
/// Options by which a request carries data.
const PAYLOADS: &[&str] = &["data", "json", "body", "files", "content", "params", "auth"];

/// An argument that is the working folder if it is left out.
fn folder_at<'a>(arguments: Arguments<'_, 'a>, at: usize, key: &str) -> Value<'a> {
    let given = arguments.positional().get(at).copied().or_else(|| arguments.option(&[key]));
    given.map_or(Value::Text(Text::new(".")), |item| item.value)
}

impl<'a> Reader<'_, 'a> {
    pub fn act(&mut self, act: Act, words: &[Text<'a>]) {
        self.act_in(act, words, self.folder);
    }

    pub fn act_in(&mut self, act: Act, words: &[Text<'a>], folder: Text<'a>) {
        let length: usize = words.iter().map(|word| word.raw().len()).sum();
        if words != [Hole::Unknown.text()] && self.spend(size_of::<Deed<'a>>() + size_of_val(words) + length / 16) {
            let deed = Deed { act, words: self.arena.alloc_slice_copy(words), folder };
            self.defer(deed);
            self.deeds.push(deed);
        }
    }

    /// `text` is the first argument's.
    pub fn perform(&mut self, api: Api, arguments: Arguments<'_, 'a>, text: Text<'a>) -> Value<'a> {
        let second = arguments.get(1, &["dst", "target", "filename"]);
        let other = second.text().unwrap_or(Hole::Unknown.text());
        match api {
            Api::Open => return self.open_file(text, arguments.get(1, &["mode", "flags"])),
            Api::PerlOpen => self.open_in_perl(arguments),
            Api::Read => {
                self.act(READ, &[text]);
                return self.content(text);
            }
            Api::Content => {
                if let Value::File(path) = arguments.first() {
                    return self.content(path);
                }
            }
            Api::Write => {
                if let Value::File(path) = arguments.first() {
                    second.is_download().then(|| self.act(Act::Save, &[path]));
                } else {
                    self.act(if second.is_download() { Act::Save } else { WRITE }, &[text]);
                }
            }
            Api::Does(act) => self.act(act, &[text]),
            Api::DoesAt(act, at) => {
                let path = self.spelled(arguments.get(at.into(), &["path", "f", "filename"]));
                self.act(act, &[path]);
            }
            Api::Load | Api::Store => self.transfer_data(api == Api::Store, arguments),
            Api::Archive => {
                self.open_file(text, arguments.get(1, &["mode"]));
                return Value::Api(Api::Module("an archive"));
            }
            Api::Pack => {
                let parts = [(2, "root_dir"), (3, "base_dir")].map(|(at, key)| folder_at(arguments, at, key).item());
                let (name, folder) = (self.spelled(arguments.get(0, &["base_name"])), self.join(&parts, true));
                let archive = self.concat(&[name.raw(), ".", Hole::Unknown.raw()]);
                self.act(WRITE, &[archive]);
                self.act(Act::Tree(Access::Read), &[folder]);
            }
            Api::Unpack(at) => {
                let folder =
                    self.spelled(folder_at(arguments, at.into(), if at == 0 { "path" } else { "extract_dir" }));
                self.act(Act::Tree(Access::Place), &[folder]);
            }
            Api::ReadOwn(name) if arguments.0.is_empty() => {
                let path = self.concat(&[(self.start.variable)("HOME").raw(), name]);
                self.act(READ, &[path]);
            }
            Api::ReadOwn(_) => self.act(READ, &[text]),
            Api::Database(_) | Api::Sqlite | Api::Sql(_) => return self.use_database(api, arguments),
            Api::DoesToAll(act) => {
                self.words(arguments.positional()).into_iter().for_each(|path| self.act(act, &[path]))
            }
            Api::Remove if arguments.is_set(&["recursive"]) => self.act(Act::Tree(Access::Delete), &[text]),
            Api::Remove => self.act(Act::File(Access::Delete), &[text]),
            Api::Like(command) => self.act(Act::Like(command), &[text, other]),
            Api::LikeReversed(command) => self.act(Act::Like(command), &[other, text]),
            Api::Shell | Api::Spawn | Api::System | Api::Exec => return self.start_program(api, arguments),
            Api::Evaluate => {
                let code = arguments.positional().iter().find(|item| item.value.is_download());
                self.act(Act::Evaluate, &[code.and_then(|item| item.value.text()).unwrap_or(text)]);
            }
            Api::Unpickle if arguments.first().is_download() => self.act(Act::Evaluate, &[text]),
            Api::Fetch | Api::Send | Api::Request | Api::Retrieve | Api::Connect => {
                self.request(api, arguments);
                if api == Api::Retrieve {
                    self.act(Act::Save, &[other]);
                }
                return Value::download();
            }
            Api::Print => self.print(arguments.0, 0),
            _ => {}
        }
        Value::Unknown
    }

    /// Data libraries take a path, a URL or, for some formats, the data itself.
    fn transfer_data(&mut self, writes: bool, arguments: Arguments<'_, 'a>) {
        let keys = ["path", "file", "fname", "io", "source", "filepath_or_buffer", "path_or_buf", "excel_writer"];
        let place = arguments.get(0, &keys).text().filter(|place| !place.raw().starts_with(['{', '[', '<', '\n']));
        match place {
            Some(url) if url.raw().contains("://") => self.act(if writes { Act::Send } else { Act::Fetch }, &[url]),
            Some(path) => {
                let path = self.expand_user(path);
                self.act(if writes { WRITE } else { READ }, &[path]);
            }
            None => {}
        }
    }

    fn content(&mut self, path: Text<'a>) -> Value<'a> {
        let path = self.absolute(path);
        let is_input = path.raw() == "/dev/stdin" && self.start.input.has(Hole::Download);
        let is_saved = self.spend(self.deeds.len())
            && self
                .deeds
                .iter()
                .any(|deed| deed.act == Act::Save && deed.words.iter().any(|saved| path.raw().ends_with(saved.raw())));
        if is_input || is_saved || (self.start.is_download)(path) { Value::download() } else { Value::Unknown }
    }

    fn open_file(&mut self, path: Text<'a>, mode: Value<'a>) -> Value<'a> {
        if self.start.language == Language::Ruby {
            if let Some(command) = path.raw().strip_prefix('|') {
                self.act(Act::Shell, &[Text::new(command)]);
                return Value::Unknown;
            } else if path.raw().contains("://") {
                self.act(Act::Fetch, &[path]);
                return Value::download();
            }
        }
        // An archive's mode goes on with its compression, as in `r:xz`.
        let mode = mode.text().and_then(|mode| mode.raw().split([':', '|']).next()).unwrap_or("r");
        let writes = mode.contains(['w', 'a', 'x', '+']);
        if writes {
            self.act(WRITE, &[path]);
        }
        if !writes || (mode.contains('+') && !mode.contains('w')) {
            self.act(READ, &[path]);
        }
        Value::File(path)
    }

    /// The mode is an argument of its own, or part of the name.
    fn open_in_perl(&mut self, arguments: Arguments<'_, 'a>) {
        let words = self.words(arguments.positional().get(1..).unwrap_or_default());
        let Some((first, rest)) = words.split_first() else { return };
        let mode = first.raw().trim();
        let name = Text::new(mode.trim_start_matches(['<', '>', '+', '|']).trim_end_matches('|').trim());
        let target = if rest.is_empty() { &[name] } else { rest };
        if mode.starts_with('|') || mode.ends_with('|') {
            self.act(if target.len() == 1 { Act::Shell } else { Act::Spawn }, target);
        } else if !mode.contains('&') {
            self.act(if mode.starts_with(['>', '+']) { WRITE } else { READ }, target);
        }
    }

    fn start_program(&mut self, api: Api, arguments: Arguments<'_, 'a>) -> Value<'a> {
        let folder = match arguments.option(&["cwd", "chdir"]) {
            Some(folder) => self.absolute(folder.value.text().unwrap_or(Hole::Unknown.text())),
            None => self.folder,
        };
        let listed = arguments.option(&["args", "cmd"]).map(|item| item.value.item());
        let mut words = self.words(arguments.positional());
        words.extend(self.words(listed.as_slice()));
        if api == Api::Exec && words.len() > 1 {
            // The name that the program is told it has.
            words.remove(1);
        }
        let has_shell = arguments.is_set(&["shell"]);
        if has_shell && self.start.language == Language::JavaScript && api == Api::Spawn {
            words = alloc::vec![self.glue(&words, " ")];
        }
        if api == Api::Shell || has_shell || (api == Api::System && words.len() == 1) {
            self.act_in(Act::Shell, words.get(..1).unwrap_or_default(), folder);
        } else {
            self.act_in(Act::Spawn, &words, folder);
        }
        let program = words.first().and_then(|first| first.raw().split(' ').next());
        if matches!(program, Some("curl" | "wget")) { Value::download() } else { Value::Unknown }
    }

    fn request(&mut self, api: Api, arguments: Arguments<'_, 'a>) {
        let (method, url) = match api {
            Api::Request => (Some(arguments.get(0, &["method"])), arguments.get(1, &["url"])),
            _ => (arguments.option(&["method"]).map(|method| method.value), arguments.first()),
        };
        let only_reads =
            |method: Value<'a>| matches!(method.text().map(Text::raw), Some("GET" | "get" | "HEAD" | "head"));
        // urllib takes the data second.
        let has_data = api == Api::Fetch
            && self.start.language == Language::Python
            && arguments.positional().get(1).is_some_and(|data| data.name != "None");
        let headers = arguments.option(&["headers"]).map(|headers| headers.value);
        let is_built = |item: &Item<'a>| item.value.text().is_none_or(|text| !text.is_known());
        let sends = matches!(api, Api::Send | Api::Connect)
            || has_data
            || arguments.is_set(PAYLOADS)
            || headers.is_some_and(|all| !matches!(all, Value::List(all) if !all.iter().take(64).any(is_built)))
            || !method.is_none_or(only_reads);
        let act = if sends { Act::Send } else { Act::Fetch };
        let named = arguments.option(&["hostname", "host", "PeerAddr", "PeerHost"]).map(|host| host.value.item());
        let takes_host = api == Api::Connect || self.start.language == Language::Ruby;
        if named.is_none() && (!takes_host || url.text().is_some_and(|url| url.raw().contains("://"))) {
            return self.address(act, arguments.option(&["url"]).map_or(url, |url| url.value));
        }
        let words = self.words(named.as_ref().map_or(arguments.positional(), core::slice::from_ref));
        let port = arguments.option(&["port", "PeerPort"]).map(|port| self.spelled(port.value));
        let port = port.or_else(|| words.iter().take(2).copied().find(|word| word.is_number()));
        if let Some(host) = words.iter().take(2).find(|word| !word.is_number() && !word.raw().starts_with(['/', '.'])) {
            let address = port.map_or(*host, |port| self.concat(&[host.raw(), ":", port.raw()]));
            self.act(act, &[address]);
        }
    }

    pub fn address(&mut self, act: Act, url: Value<'a>) {
        let is_address = |url: &Text<'a>| url.raw().contains("://") || url.first_hole() == Some(Hole::Listing);
        url.text().filter(is_address).into_iter().for_each(|url| self.act(act, &[url]));
    }

    fn print(&mut self, items: &[Item<'a>], depth: u8) {
        for value in items.iter().flat_map(|item| item.value.choices()) {
            match *value {
                _ if !self.spend(1 + value.text().map_or(0, |text| text.raw().len() / 16)) => return,
                Value::Environment => self.act(Act::Reveal, &[]),
                Value::Text(text) if text.has(Hole::Credential) => {
                    let name = Some(Text::new(self.credential)).filter(|name| !name.raw().is_empty());
                    self.act(Act::Reveal, name.as_slice());
                }
                Value::List(inner) if depth < 3 => self.print(inner, depth + 1),
                _ => {}
            }
        }
    }
}
