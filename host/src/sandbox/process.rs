//! Starts bubblewrap, and stays with it until every process inside has ended.

use std::{
    ffi::CString,
    fs::{self, File},
    io::{self, PipeReader, Read, Seek},
    ops::ControlFlow,
    os::fd::{AsFd, AsRawFd, OwnedFd, RawFd},
    path::Path,
    sync::atomic::Ordering,
    thread,
    time::{Duration, Instant},
};

use nix::{
    spawn::{PosixSpawnAttr, PosixSpawnFileActions, PosixSpawnFlags, posix_spawn},
    sys::signal::{SigSet, Signal as NixSignal},
};
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    fs::FileType,
    io::retry_on_intr,
    process::{self, Pid, PidfdFlags, Signal, WaitOptions},
};

use super::{
    Outcome, RunError, RunOptions,
    bubblewrap::{Arguments, Network, in_memory, obstacle},
};

const MAX_OUTPUT_BYTES: u64 = 64 << 20;
const TICK: Duration = Duration::from_millis(20);

/// Fills in the status and output. Calls `tick` now and then while the command runs, and kills it on a break.
pub fn run(
    bubblewrap: &Path,
    mut arguments: Arguments,
    network: &Network<'_>,
    options: &RunOptions,
    timeout: Option<Duration>,
    outcome: &mut Outcome,
    tick: &mut dyn FnMut() -> ControlFlow<()>,
) -> Result<(), RunError> {
    let (reports, reporter) = io::pipe()?;
    let channel = arguments.channel.take();
    let (words, inherited) = arguments.finish(reporter.into())?;
    let (stop, stopper) = io::pipe()?;
    let ended = thread::scope(|scope| {
        let mut streams = [input(options)?, None, None];
        let mut readers = Vec::new();
        for stream in streams.iter_mut().skip(1).filter(|_| options.capture) {
            let (reader, writer) = io::pipe()?;
            *stream = Some(writer.into());
            readers.push(scope.spawn(|| collect(reader)));
        }
        let child = spawn(bubblewrap, &words, inherited, streams, options.signal.is_some())?;
        if let (Network::Filtered(_, proxy), Some(channel)) = (network, &channel) {
            scope.spawn(|| proxy.serve(channel, &stop));
        }
        let ended = Sandbox { child, reports, text: Vec::new(), init: None, status: None }.wait(options, timeout, tick);
        drop(stopper);
        for (reader, output) in readers.into_iter().zip([&mut outcome.stdout, &mut outcome.stderr]) {
            let (bytes, is_truncated) = reader.join().unwrap_or_default();
            (*output, outcome.truncated) = (bytes, outcome.truncated || is_truncated);
        }
        io::Result::Ok(ended)
    })?;
    let has_network = !matches!(network, Network::Filtered(_, proxy) if !proxy.has_started());
    outcome.timed_out = ended.timed_out;
    outcome.status = ended.status.filter(|_| has_network).or(ended.signal.map(|signal| 128 + signal));
    if outcome.status.is_none() {
        let said = String::from_utf8_lossy(&outcome.stderr);
        let cause = obstacle(bubblewrap).unwrap_or_else(|| "bubblewrap did not start the command".into());
        return Err(RunError::Unavailable(format!("{cause}. {}", said.trim()).trim_end().into()));
    }
    Ok(())
}

/// What to use in place of our own standard input. Through `/proc`, a command can open the file behind a descriptor
/// again for writing, or walk out of a folder. So it gets a copy of a file, and nothing for a folder.
fn input(options: &RunOptions) -> io::Result<Option<OwnedFd>> {
    if options.capture || options.input.is_some() {
        return in_memory(options.input.as_deref().unwrap_or_default().as_bytes()).map(Some);
    }
    match rustix::fs::fstat(io::stdin()).map(|status| FileType::from_raw_mode(status.st_mode)) {
        Ok(FileType::RegularFile) => {
            let mut file = File::from(io::stdin().as_fd().try_clone_to_owned()?);
            let (start, (reader, mut writer)) = (file.stream_position()?, io::pipe()?);
            // Reading by position leaves the rest of the file to whoever shares it, as in `while read`.
            thread::spawn(move || {
                let (mut buffer, mut at) = (vec![0; 64 << 10], start);
                while let Ok(count @ 1..) = std::os::unix::fs::FileExt::read_at(&file, &mut buffer, at)
                    && io::Write::write_all(&mut writer, &buffer[..count]).is_ok()
                {
                    at += count as u64;
                }
            });
            Ok(Some(reader.into()))
        }
        Ok(FileType::Directory) | Err(_) => in_memory(b"").map(Some),
        Ok(_) => Ok(None),
    }
}

fn collect(mut reader: PipeReader) -> (Vec<u8>, bool) {
    let mut bytes = Vec::new();
    let is_whole = (&mut reader).take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).is_ok();
    (bytes, !is_whole || io::copy(&mut reader, &mut io::sink()).is_ok_and(|rest| rest > 0))
}

/// Bubblewrap gets the standard streams and `inherited`, no other descriptor, and no variable.
fn spawn(
    program: &Path,
    words: &[CString],
    inherited: Vec<OwnedFd>,
    streams: [Option<OwnedFd>; 3],
    is_signalled: bool,
) -> io::Result<Pid> {
    let mut actions = PosixSpawnFileActions::init()?;
    for (number, stream) in (0..).zip(&streams).filter_map(|(number, stream)| Some((number, stream.as_ref()?))) {
        actions.add_dup2(stream.as_raw_fd(), number)?;
    }
    let kept: std::collections::HashSet<RawFd> = inherited.iter().map(AsRawFd::as_raw_fd).collect();
    for entry in fs::read_dir("/proc/self/fd")? {
        match entry?.file_name().to_string_lossy().parse() {
            Ok(number) if kept.contains(&number) => actions.add_dup2(number, number)?,
            // Node marks the standard streams close-on-exec, which this undoes for the child.
            Ok(number @ 0..3) => actions.add_dup2(number, number)?,
            Ok(number @ 3..) => actions.add_close(number)?,
            _ => {}
        }
    }
    let mut attributes = PosixSpawnAttr::init()?;
    let mut flags = PosixSpawnFlags::POSIX_SPAWN_SETSIGDEF | PosixSpawnFlags::POSIX_SPAWN_SETSIGMASK;
    // If the caller passes signals on, the terminal's must not reach bubblewrap, which would kill the command.
    flags.set(PosixSpawnFlags::POSIX_SPAWN_SETPGROUP, is_signalled);
    attributes.set_flags(flags)?;
    attributes.set_sigdefault(&(NixSignal::SIGPIPE | NixSignal::SIGCHLD))?;
    attributes.set_sigmask(&SigSet::empty())?;
    let child = posix_spawn(program, &actions, &attributes, words, &[] as &[CString])?;
    Pid::from_raw(child.as_raw()).ok_or_else(|| io::Error::other("bubblewrap has no process id"))
}

struct Sandbox {
    child: Pid,
    reports: PipeReader,
    text: Vec<u8>,
    /// The first process inside, which leads the others' group and outlives them.
    init: Option<(Pid, OwnedFd)>,
    /// Bubblewrap reports one only if the command was started.
    status: Option<i32>,
}

struct Ended {
    status: Option<i32>,
    timed_out: bool,
    /// The signal that ended the run, if one did.
    signal: Option<i32>,
}

impl Sandbox {
    fn wait(
        mut self,
        options: &RunOptions,
        timeout: Option<Duration>,
        tick: &mut dyn FnMut() -> ControlFlow<()>,
    ) -> Ended {
        let started = Instant::now();
        let (mut timed_out, mut was_signalled, mut next_tick) = (false, false, TICK);
        while self.status.is_none() && self.read_reports() {
            if started.elapsed() >= next_tick {
                if tick().is_break() {
                    let _ = process::kill_process(self.child, Signal::KILL);
                    break;
                }
                next_tick = started.elapsed() + TICK;
            }
            let signal = options.signal.as_ref().map_or(0, |signal| signal.swap(0, Ordering::Relaxed));
            let signal = i32::try_from(signal).ok().and_then(Signal::from_named_raw);
            timed_out = self.status.is_none() && timeout.is_some_and(|timeout| started.elapsed() >= timeout);
            let is_passed_on = |signal| {
                !was_signalled
                    && self.init.as_ref().is_some_and(|(init, _)| process::kill_process_group(*init, signal).is_ok())
            };
            if timed_out || signal.is_some_and(|signal| !is_passed_on(signal)) {
                let _ = process::kill_process(self.child, Signal::KILL);
                break;
            }
            was_signalled |= signal.is_some();
        }
        // What the command left in the background must be gone before the workspace is looked over.
        if let Some((_, init)) = &self.init {
            let _ = process::pidfd_send_signal(init, Signal::KILL);
            let _ = retry_on_intr(|| poll(&mut [PollFd::new(init, PollFlags::IN)], None));
        }
        let own = retry_on_intr(|| process::waitpid(Some(self.child), WaitOptions::empty())).ok().flatten();
        Ended { status: self.status, timed_out, signal: own.and_then(|(_, status)| status.terminating_signal()) }
    }

    /// Waits up to a tick. Returns false once bubblewrap has no more to say.
    fn read_reports(&mut self) -> bool {
        let tick = Timespec::try_from(TICK).ok();
        if !poll(&mut [PollFd::new(&self.reports, PollFlags::IN)], tick.as_ref()).is_ok_and(|ready| ready > 0) {
            return true;
        }
        let mut buffer = [0; 1024];
        let count = retry_on_intr(|| rustix::io::read(&self.reports, &mut buffer)).unwrap_or(0);
        self.text.extend(&buffer[..count]);
        while let Some(end) = self.text.iter().position(|byte| *byte == b'\n') {
            let report: serde_json::Value =
                serde_json::from_slice(self.text.drain(..=end).as_slice()).unwrap_or_default();
            let number = |key: &str| report[key].as_i64().and_then(|number| i32::try_from(number).ok());
            if let Some(init) = number("child-pid").and_then(Pid::from_raw) {
                self.init = process::pidfd_open(init, PidfdFlags::empty()).ok().map(|handle| (init, handle));
            }
            self.status = number("exit-code").or(self.status);
        }
        count > 0
    }
}
