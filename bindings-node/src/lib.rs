//! The native half of the Node package. `index.cjs` checks types and lone surrogates before it calls in.
//!
//! A Decision crosses as one JSON string. That is cheaper than a native object, leaves no native memory waiting for the
//! collector, and keeps the findings of this very check for whoever asks later.

use loadwall::{Action, Decision, Guard, GuardBuilder, Trust};
use napi::{Error, Result, Status};
use napi_derive::napi;

#[napi(object, object_to_js = false)]
pub struct Options {
    pub workspace: Option<String>,
    pub home: Option<String>,
    pub trust: Option<String>,
    pub sandboxed: Option<bool>,
    pub filesystem: Option<bool>,
}

#[napi]
pub struct NativeGuard {
    guard: Guard,
}

#[napi]
impl NativeGuard {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: Options) -> Result<Self> {
        let trust = options.trust.as_deref().map(str::parse::<Trust>).transpose().map_err(invalid)?;
        let builder = Guard::builder()
            .maybe(options.workspace, GuardBuilder::workspace)
            .maybe(options.home, GuardBuilder::home)
            .maybe(trust, GuardBuilder::trust)
            .maybe(options.sandboxed, GuardBuilder::sandboxed)
            .maybe(options.filesystem, GuardBuilder::filesystem);
        Ok(Self { guard: builder.build().map_err(invalid)? })
    }

    #[napi(catch_unwind)]
    pub fn settings(&self) -> Result<String> {
        serde_json::to_string(self.guard.settings()).map_err(invalid)
    }

    #[napi(catch_unwind)]
    pub fn check_json(&self, action: String, cwd: Option<String>) -> Result<String> {
        to_json(&self.guard.check_json(&action, cwd.as_deref()))
    }

    #[napi(catch_unwind)]
    pub fn check_shell(&self, command: String, cwd: Option<String>) -> Result<String> {
        self.check(Action::shell(command), cwd)
    }

    #[napi(catch_unwind)]
    pub fn check_argv(&self, words: Vec<String>, cwd: Option<String>) -> Result<String> {
        self.check(Action::argv(words), cwd)
    }

    #[napi(catch_unwind)]
    pub fn check_read(&self, path: String, cwd: Option<String>) -> Result<String> {
        self.check(Action::read(path), cwd)
    }

    #[napi(catch_unwind)]
    pub fn check_write(&self, path: String, content: Option<String>, cwd: Option<String>) -> Result<String> {
        self.check(Action::Write { path: path.into(), content: content.map(Into::into) }, cwd)
    }

    #[napi(catch_unwind)]
    pub fn check_fetch(&self, url: String, cwd: Option<String>) -> Result<String> {
        self.check(Action::fetch(url), cwd)
    }

    #[napi(catch_unwind)]
    pub fn refuse_non_unicode(&self) -> Result<String> {
        to_json(&self.guard.refuse_non_unicode())
    }

    fn check(&self, action: Action<'_>, cwd: Option<String>) -> Result<String> {
        to_json(&self.guard.check_in(&action, cwd.as_deref()))
    }
}

fn to_json(decision: &Decision) -> Result<String> {
    // Most decisions fit, and growing the buffer costs as much as filling it.
    let mut json = Vec::with_capacity(1000);
    serde_json::to_writer(&mut json, decision).map_err(invalid)?;
    String::from_utf8(json).map_err(invalid)
}

fn invalid(error: impl ToString) -> Error {
    Error::new(Status::InvalidArg, error.to_string())
}
