//! Database drivers: the server or file that they open, and the SQL that they run.

use super::{Act, Api, Arguments, READ, Reader, Value};
use crate::text::Text;

/// The `host:port` in a URL, or the host among settings such as `dbname=shop host=db`.
fn server(connection: &str) -> Option<&str> {
    if let Some((_, rest)) = connection.split_once("://") {
        return rest.split(['/', '?']).next()?.rsplit('@').next();
    }
    let mut settings = connection.split([' ', ';', ':']).filter_map(|setting| setting.split_once('='));
    let is_host = |key: &str| ["host", "hostaddr", "server"].iter().any(|name| key.eq_ignore_ascii_case(name));
    settings.find(|(key, _)| is_host(key)).map(|(_, host)| host.trim_matches('\''))
}

impl<'a> Reader<'_, 'a> {
    #[inline(never)]
    pub(super) fn use_database(&mut self, api: Api, arguments: Arguments<'_, 'a>) -> Value<'a> {
        let first = arguments.get(0, &["database", "dsn", "conninfo", "url"]);
        match (api, first, first.text()) {
            (Api::Sqlite, _, Some(path)) => {
                self.act(READ, &[path]);
                return Value::Database(path);
            }
            (Api::Sql(command), Value::Database(path), _) => {
                arguments.get(1, &[]).text().into_iter().for_each(|sql| self.act(Act::Like(command), &[path, sql]));
            }
            (Api::Sql(command), _, Some(sql)) => self.act(Act::Like(command), &[sql]),
            (Api::Database(module), ..) => {
                let option = |keys| arguments.option(keys).map(|item| item.value);
                let connection = option(&["connectionString", "url", "uri", "dsn", "conninfo"]).unwrap_or(first).text();
                if let Some(path) = connection.and_then(|url| url.raw().strip_prefix("sqlite://")) {
                    return Value::Database(Text::new(path.strip_prefix('/').unwrap_or(path)));
                }
                // The drivers of other servers take a host first, and PostgreSQL's a database's name.
                let is_bare = |name: &Text<'a>| module != "postgres" && !name.raw().contains(['=', ':']);
                let bare = arguments.positional().first().and_then(|item| item.value.text()).filter(is_bare);
                let named = option(&["host", "hostname", "server"]).and_then(Value::text).or(bare);
                let host = match named.filter(|name| !name.raw().contains("://")) {
                    Some(host) => Some(host),
                    None => named.or(connection).and_then(|text| server(text.raw())).map(Text::new),
                };
                // A path is a local socket.
                if let Some(host) = host.filter(|host| !host.raw().is_empty() && !host.raw().starts_with('/')) {
                    let port = option(&["port"]).map(|port| self.spelled(port)).filter(|port| port.is_number());
                    let address = port.map_or(host, |port| self.concat(&[host.raw(), ":", port.raw()]));
                    self.act(Act::Send, &[address]);
                }
                return Value::Api(Api::Module(module));
            }
            _ => {}
        }
        Value::Unknown
    }
}
