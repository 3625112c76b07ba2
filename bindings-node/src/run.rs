//! A sandboxed run on a thread of its own. In libuv's pool, four long commands would stall all of Node's file I/O.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
        mpsc::{self, Sender},
    },
    thread,
};

use loadwall::{
    Command,
    approval::{Callback, Failure, Request},
    sandbox::RunOptions,
};
use napi::{
    Error, Result, Status,
    threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode},
};
use napi_derive::napi;

use crate::{Fault, NativeGuard, approval, from_json, to_json};

/// As much as a main thread has, so that the same input fits.
const STACK_BYTES: usize = 8 << 20;

/// Takes an event's name and its JSON: any number of `question`, then one `outcome`, `fault` or `panic`.
type Listener = ThreadsafeFunction<Vec<String>, (), Vec<String>, Status, false>;

#[napi]
pub struct Running {
    replies: Sender<String>,
    signal: Arc<AtomicUsize>,
}

#[napi]
impl Running {
    #[napi(constructor, catch_unwind)]
    pub fn new(
        guard: &NativeGuard,
        call: String,
        has_approver: bool,
        has_reviewer: bool,
        listener: Listener,
    ) -> Result<Self> {
        let (command, mut options, has_signal): (Command<'static>, RunOptions, bool) = from_json(&call)?;
        let signal = Arc::<AtomicUsize>::default();
        options.signal = has_signal.then(|| Arc::clone(&signal));
        let (replies, inbox) = mpsc::channel();
        let guard = guard.guard.clone();
        let work = move || {
            let tell =
                |event: &str, json| listener.call(vec![event.into(), json], ThreadsafeFunctionCallMode::Blocking);
            let ask = |callback: &str, request: &Request<'_>| -> std::result::Result<String, Failure> {
                match tell("question", serde_json::to_string(&(callback, request))?) {
                    Status::Ok => Ok(inbox.recv()?),
                    _ => Err("Node is shutting down".into()),
                }
            };
            let approver: Callback<'_, _> = &|request| Ok(approval::answer(&ask("approver", request)?)?);
            let reviewer: Callback<'_, _> = &|request| Ok(approval::review(&ask("reviewer", request)?)?);
            let run =
                || guard.run(command, &options, has_approver.then_some(approver), has_reviewer.then_some(reviewer));
            match panic::catch_unwind(AssertUnwindSafe(run)).map(|result| result.map(|outcome| to_json(&outcome))) {
                Ok(Ok(Ok(outcome))) => tell("outcome", outcome),
                Ok(Err(error)) => tell("fault", error.to_json()),
                _ => tell("panic", String::new()),
            }
        };
        let thread = thread::Builder::new().name("loadwall-run".into()).stack_size(STACK_BYTES);
        thread.spawn(work).map_err(|error| Error::from_reason(error.to_string()))?;
        Ok(Self { replies, signal })
    }

    /// Answers the latest question.
    #[napi(catch_unwind)]
    pub fn resume(&self, reply: String) {
        // With no receiver the run is over, and its last event says how.
        _ = self.replies.send(reply);
    }

    #[napi(catch_unwind)]
    pub fn signal(&self, number: u32) {
        self.signal.store(number as usize, Ordering::SeqCst);
    }
}
