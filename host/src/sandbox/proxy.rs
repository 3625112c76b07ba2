//! The HTTP proxy that is a sandbox's only way out.

use std::{
    collections::{BTreeSet, HashMap},
    env,
    io::{self, IoSliceMut, Read, Write},
    mem::MaybeUninit,
    net::{IpAddr, Shutdown, SocketAddr, TcpListener, TcpStream},
    os::{fd::AsFd, unix::net::UnixStream},
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
    thread::{self, Scope},
    time::Duration,
};

use rustix::{
    event::{PollFd, PollFlags, poll},
    net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg},
};
use url::{Host, Position, Url};

use super::destinations::{Destination, allowed_registries};
use crate::{Policy, Verdict, boundary::Boundary};

/// Where the proxy listens, in the sandbox's own network.
pub const PORT: u16 = 31280;

/// Runs first in the sandbox: opens the listener there, sends it out over the socket that it is given, and becomes
/// the command. Its arguments are that socket, the number of `sendmsg` and the port. Perl has no `sendmsg`, so the
/// structures are packed here.
pub const HAND_OVER: &str = r#"
use Socket; my ($out, $sendmsg, $port) = map { $_ + 0 } splice @ARGV, 0, 3; delete $ENV{PERL_BADLANG};
socket(my $listener, PF_INET, SOCK_STREAM, 0) or die "socket: $!\n";
bind($listener, sockaddr_in($port, INADDR_LOOPBACK)) && listen($listener, 128) or die "listen: $!\n";
my $byte = "x"; my $vector = pack "P L!", $byte, 1;
my $rights = pack "L! i i i x![L!]", length(pack "L! i i i", 0, 0, 0, 0), SOL_SOCKET, 1, fileno $listener;
my $message = pack "L! I x![L!] P L! P L! i x![L!]", 0, 0, $vector, 1, $rights, length $rights, 0;
syscall($sendmsg, $out, $message, 0) == 1 or die "sendmsg: $!\n";
open(my $channel, "+<&=", $out); close $channel; close $listener;
exec { $ARGV[0] } @ARGV; print STDERR "$ARGV[0]: $!\n"; exit 127;
"#;

const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_CONNECTIONS: usize = 256;
const MAX_REPORTED: usize = 100;
const CONNECT_TIME: Duration = Duration::from_secs(10);

pub struct Proxy<'p> {
    boundary: &'p Boundary<'p>,
    policy: &'p Policy,
    named: &'p [Destination],
    /// Whether the policy's allowed hosts are open too.
    has_standing: bool,
    registries: OnceLock<Vec<Destination>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    has_started: bool,
    has_ended: bool,
    open: HashMap<usize, Vec<TcpStream>>,
    refused: BTreeSet<String>,
}

struct Request {
    url: Url,
    port: u16,
    method: String,
    /// The header lines to pass on.
    headers: Vec<u8>,
    /// What came after the head.
    rest: Vec<u8>,
}

/// On what ground a host is open.
#[derive(Clone, Copy, PartialEq)]
enum Ground {
    Named,
    Configured,
    Standing,
}

impl<'p> Proxy<'p> {
    pub fn new(boundary: &'p Boundary<'p>, policy: &'p Policy, named: &'p [Destination], has_standing: bool) -> Self {
        Self { boundary, policy, named, has_standing, registries: OnceLock::new(), state: Mutex::default() }
    }

    /// Takes the listener from `channel`, and serves until `stop` is closed.
    pub fn serve(&self, channel: &UnixStream, stop: impl AsFd) {
        let Some(listener) = receive(channel) else { return };
        self.state().has_started = true;
        thread::scope(|scope| {
            for id in 0.. {
                let mut waiting = [PollFd::new(&listener, PollFlags::IN), PollFd::new(&stop, PollFlags::IN)];
                if rustix::io::retry_on_intr(|| poll(&mut waiting, None)).is_err() || !waiting[1].revents().is_empty() {
                    break;
                }
                let Ok((client, _)) = listener.accept() else { continue };
                if self.state().open.len() < MAX_CONNECTIONS && self.track(id, &client).is_ok() {
                    scope.spawn(move || {
                        // A broken connection concerns its own client alone.
                        let _ = self.answer(scope, id, client);
                        self.state().open.remove(&id).iter().flatten().for_each(|it| drop(it.shutdown(Shutdown::Both)));
                    });
                }
            }
            let mut state = self.state();
            state.has_ended = true;
            state.open.values().flatten().for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
        });
    }

    /// Whether the listener arrived, which it does just before the command starts.
    pub fn has_started(&self) -> bool {
        self.state().has_started
    }

    /// Each `host:port` that was turned away.
    pub fn refused(&self) -> Vec<String> {
        self.state().refused.iter().cloned().collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn track(&self, id: usize, stream: &TcpStream) -> io::Result<()> {
        let mut state = self.state();
        if state.has_ended {
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
        state.open.entry(id).or_default().push(stream.try_clone()?);
        stream.set_nodelay(true)
    }

    fn ground(&self, host: &str, port: u16) -> Option<Ground> {
        let verdict = self.policy.host_verdict(&format!("{host}:{port}"));
        let is_listed = |list: &[Destination]| list.iter().find(|it| it.holds(host, port)).map(|it| it.is_configured);
        match is_listed(self.named) {
            Some(true) => Some(Ground::Configured),
            Some(false) if verdict != Verdict::Deny => Some(Ground::Named),
            _ if !self.has_standing => None,
            _ if verdict == Verdict::Allow => Some(Ground::Standing),
            _ => {
                is_listed(self.registries.get_or_init(|| allowed_registries(self.boundary))).map(|_| Ground::Configured)
            }
        }
    }

    fn answer<'s>(&'s self, scope: &'s Scope<'s, '_>, id: usize, mut client: TcpStream) -> io::Result<()> {
        let Some(request) = read_request(&mut client)? else {
            return reply(&mut client, "400 Bad Request", "This is an HTTP proxy.");
        };
        let (host, port) = (request.url.host_str().unwrap_or_default(), request.port);
        let is_tunnel = request.method == "CONNECT";
        let is_fetch = is_tunnel || matches!(&*request.method, "GET" | "HEAD");
        let Some(ground) = self.ground(host, port).filter(|ground| is_fetch || *ground != Ground::Standing) else {
            return self.refuse(&mut client, host, port);
        };
        let outer = outer_proxy(&request.url, is_tunnel);
        let Ok(mut addresses) = outer.as_ref().unwrap_or(&request.url).socket_addrs(|| Some(port)) else {
            return reply(&mut client, "502 Bad Gateway", "The host's name was not found.");
        };
        // Whoever runs a name's DNS must not be able to point it at this machine.
        if outer.is_none() && ground != Ground::Configured && !names_itself(&request.url) {
            addresses.retain(|address| !is_local(address));
            if addresses.is_empty() {
                return self.refuse(&mut client, host, port);
            }
        }
        let Some(mut server) = addresses.iter().find_map(|it| TcpStream::connect_timeout(it, CONNECT_TIME).ok()) else {
            return reply(&mut client, "502 Bad Gateway", "The host did not answer.");
        };
        self.track(id, &server)?;
        match (is_tunnel, &outer) {
            (true, None) => client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")?,
            (true, Some(_)) => write!(server, "CONNECT {host}:{port} HTTP/1.1\r\nHost: {host}:{port}\r\n\r\n")?,
            (false, _) => {
                let start = if outer.is_some() { Position::BeforeScheme } else { Position::BeforePath };
                let (target, authority) = (
                    &request.url[start..Position::AfterQuery],
                    &request.url[Position::BeforeHost..Position::AfterPort],
                );
                let head =
                    format!("{} {target} HTTP/1.1\r\nHost: {authority}\r\nConnection: close\r\n", request.method);
                server.write_all(&[head.as_bytes(), &request.headers, b"\r\n"].concat())?;
            }
        }
        // A further plain request would reach an outer proxy unchecked, so only the first one's body goes on.
        let limit = match (is_tunnel, ground) {
            (true, _) => u64::MAX,
            (false, Ground::Standing) => 0,
            (false, _) => body_length(&request.headers).unwrap_or(if outer.is_some() { 0 } else { u64::MAX }),
        };
        let (from_client, mut to_server) = (client.try_clone()?, server.try_clone()?);
        scope.spawn(move || {
            let _ = io::copy(&mut request.rest.as_slice().chain(from_client).take(limit), &mut to_server);
            if is_tunnel {
                let _ = to_server.shutdown(Shutdown::Write);
            }
        });
        io::copy(&mut server, &mut client).map(drop)
    }

    fn refuse(&self, client: &mut TcpStream, host: &str, port: u16) -> io::Result<()> {
        let mut state = self.state();
        if state.refused.len() < MAX_REPORTED {
            state.refused.insert(format!("{host}:{port}"));
        }
        drop(state);
        reply(client, "403 Forbidden", "Loadwall: this request was not approved for this run.")
    }
}

fn receive(channel: &UnixStream) -> Option<TcpListener> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let mut call = || recvmsg(channel, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::CMSG_CLOEXEC);
    rustix::io::retry_on_intr(&mut call).ok()?;
    control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next().map(TcpListener::from),
        _ => None,
    })
}

fn reply(client: &mut TcpStream, status: &str, text: &str) -> io::Result<()> {
    let answer =
        format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{text}\n", text.len() + 1);
    client.write_all(answer.as_bytes())
}

/// `None` if it is not a request for a proxy.
fn read_request(client: &mut TcpStream) -> io::Result<Option<Request>> {
    let (mut bytes, mut length) = (vec![0; MAX_HEAD_BYTES], 0);
    loop {
        let count = client.read(&mut bytes[length..])?;
        length += count;
        let mut headers = [httparse::EMPTY_HEADER; 128];
        let mut head = httparse::Request::new(&mut headers);
        let end = match head.parse(&bytes[..length]) {
            Ok(httparse::Status::Complete(end)) => end,
            Ok(httparse::Status::Partial) if count > 0 => continue,
            _ => return Ok(None),
        };
        let (method, target) = (head.method.unwrap_or_default(), head.path.unwrap_or_default());
        let url = Url::parse(&if method == "CONNECT" { format!("http://{target}") } else { target.into() });
        let is_ours = |name: &str| matches!(name, "host" | "connection" | "keep-alive") || name.starts_with("proxy-");
        let kept = head.headers.iter().filter(|header| !is_ours(&header.name.to_ascii_lowercase()));
        return Ok(url.ok().filter(|url| url.scheme() == "http").map(|url| Request {
            port: url.port().unwrap_or(80),
            url,
            method: method.into(),
            headers: kept.flat_map(|header| [header.name.as_bytes(), b": ", header.value, b"\r\n"].concat()).collect(),
            rest: bytes[end..length].to_vec(),
        }));
    }
}

/// `None` for a body that comes in chunks.
fn body_length(headers: &[u8]) -> Option<u64> {
    let headers = String::from_utf8_lossy(headers).to_ascii_lowercase();
    let value = |name: &str| headers.lines().find_map(|line| line.strip_prefix(name));
    value("transfer-encoding: ")
        .is_none()
        .then(|| value("content-length: ").and_then(|it| it.parse().ok()).unwrap_or(0))
}

/// The proxy through which this machine itself reaches `url`.
fn outer_proxy(url: &Url, is_tunnel: bool) -> Option<Url> {
    let variable = |name: &str| env::var(name).or_else(|_| env::var(name.to_ascii_uppercase())).ok();
    let host = url.host_str()?;
    let is_exempt = variable("no_proxy").unwrap_or_default().split(',').any(|name| {
        let name = name.trim().trim_start_matches('.');
        name == "*" || host == name || host.strip_suffix(name).is_some_and(|start| start.ends_with('.'))
    });
    let is_here =
        host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|it| it.is_loopback());
    let proxy = Url::parse(&variable(if is_tunnel { "https_proxy" } else { "http_proxy" })?).ok()?;
    (!is_exempt && !is_here && proxy.scheme() == "http").then_some(proxy)
}

/// Whether the host shows by itself where it leads.
fn names_itself(url: &Url) -> bool {
    !matches!(url.host(), Some(Host::Domain(name)) if name != "localhost")
}

fn is_local(address: &SocketAddr) -> bool {
    match address.ip().to_canonical() {
        IpAddr::V4(address) => address.is_loopback() || address.is_link_local() || address.is_unspecified(),
        IpAddr::V6(address) => address.is_loopback() || address.is_unicast_link_local() || address.is_unspecified(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_of_this_machine_are_known_in_any_spelling() {
        for address in ["127.0.0.9:1", "0.0.0.0:1", "[::1]:1", "[::ffff:127.0.0.1]:1", "169.254.0.1:1", "[fe80::1]:1"] {
            assert!(is_local(&address.parse().unwrap()), "{address}");
        }
        assert!(!is_local(&"192.0.2.1:1".parse().unwrap()));
        assert!(!names_itself(&Url::parse("http://localhost.example.com").unwrap()));
    }
}
