//! The native half of the Node package. `lib/` checks types and lone surrogates before it calls in.
//!
//! Values cross as JSON strings. That is cheaper than native objects, and leaves no native memory waiting for the
//! collector.

mod approval;
mod calls;
mod fault;
mod run;

use std::borrow::Cow;

use loadwall::{Action, Guard, GuardBuilder, Trust, sql::Dialect};
use napi::{Either, Result, bindgen_prelude::Function};
use napi_derive::napi;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use approval::Pending;
use fault::{Fault, misuse};

#[derive(Deserialize)]
struct Options {
    workspace: Option<String>,
    home: Option<String>,
    trust: Option<String>,
    sandboxed: Option<bool>,
    filesystem: Option<bool>,
    policy: Option<Value>,
}

#[napi]
pub struct NativeGuard {
    guard: Guard,
}

#[napi]
impl NativeGuard {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: String) -> Result<Self> {
        let options: Options = from_json(&options)?;
        let trust = options.trust.as_deref().map(str::parse::<Trust>).transpose().map_err(misuse)?;
        let builder = Guard::builder()
            .maybe(options.workspace, GuardBuilder::workspace)
            .maybe(options.home, GuardBuilder::home)
            .maybe(trust, GuardBuilder::trust)
            .maybe(options.sandboxed, GuardBuilder::sandboxed)
            .maybe(options.filesystem, GuardBuilder::filesystem)
            .maybe(options.policy, |builder, policy| match policy {
                Value::String(file) => builder.policy(file),
                value => builder.policy_value(value),
            });
        Ok(Self { guard: builder.build().map_err(Fault::thrown)? })
    }

    #[napi(catch_unwind)]
    pub fn settings(&self) -> String {
        let settings = self.guard.settings();
        let shown = json!({
            "workspace": settings.workspace,
            "home": settings.home,
            "trust": settings.trust,
            "sandboxed": settings.sandboxed,
            "filesystem": settings.filesystem,
            "trace": self.guard.trace(),
        });
        shown.to_string()
    }

    #[napi(catch_unwind)]
    pub fn restrict(&self, limits: String) -> Result<Self> {
        let guard = match from_json(&limits)? {
            Value::String(toml) => self.guard.restrict(&toml),
            value => self.guard.restrict_value(&value),
        };
        Ok(Self { guard: guard.map_err(Fault::thrown)? })
    }

    #[napi(catch_unwind)]
    pub fn with_trace(&self, id: String) -> Result<Self> {
        Ok(Self { guard: self.guard.with_trace(from_json::<String>(&id)?) })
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
    pub fn check_sql(&self, query: String, dialect: Option<String>, cwd: Option<String>) -> Result<String> {
        dialect.as_deref().map(str::parse::<Dialect>).transpose().map_err(misuse)?;
        self.check(Action::sql(query, dialect.as_deref()), cwd)
    }

    #[napi(catch_unwind)]
    pub fn check_patch(&self, patch: String, cwd: Option<String>) -> Result<String> {
        self.check(Action::patch(patch), cwd)
    }

    #[napi(catch_unwind)]
    pub fn check_tool(&self, name: String, input: String, cwd: Option<String>) -> Result<String> {
        match serde_json::from_str(&input) {
            Ok(input) => self.check(Action::Tool { name: name.into(), input: Cow::Owned(input) }, cwd),
            Err(error) => self.refuse(error.to_string()),
        }
    }

    /// The deny for input that cannot cross unchanged.
    #[napi(catch_unwind)]
    pub fn refuse(&self, cause: String) -> Result<String> {
        to_json(&self.guard.policy().refuse_input(&cause))
    }

    /// The decision, or the step that waits for a callback.
    #[napi(catch_unwind)]
    pub fn begin(
        &self,
        action: String,
        cwd: Option<String>,
        has_approver: bool,
        has_reviewer: bool,
    ) -> Result<Either<String, Pending>> {
        approval::advance(self.guard.begin_json(&action, cwd.as_deref(), has_approver, has_reviewer))
    }

    /// Takes every step here. A `Pending` is freed only when the event loop turns, so a loop would pile them up.
    #[napi(catch_unwind)]
    pub fn authorize_sync(
        &self,
        action: String,
        cwd: Option<String>,
        has_approver: bool,
        has_reviewer: bool,
        reply_to: Function<'_, String, String>,
    ) -> Result<String> {
        let mut step = self.begin(action, cwd, has_approver, has_reviewer)?;
        loop {
            match step {
                Either::A(decision) => return Ok(decision),
                Either::B(mut pending) => step = pending.resume(reply_to.call(pending.question()?)?)?,
            }
        }
    }

    #[napi(catch_unwind)]
    pub fn authorize_answered(&self, action: String, cwd: Option<String>, reply: String) -> Result<String> {
        let answer = approval::answer(&reply).map_err(misuse)?;
        match serde_json::from_str(&action) {
            Ok(action) => to_json(&self.guard.authorize_answered(&action, cwd.as_deref(), answer)),
            Err(error) => self.refuse(error.to_string()),
        }
    }

    #[napi(catch_unwind)]
    pub fn call(&self, call: String) -> Result<String> {
        from_json::<calls::Method>(&call)?.on(&self.guard)
    }

    fn check(&self, action: Action<'_>, cwd: Option<String>) -> Result<String> {
        to_json(&self.guard.check_in(&action, cwd.as_deref()))
    }
}

fn from_json<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        // The caller never saw this JSON, so a place in it would mislead.
        let place = format!(" at line {} column {}", error.line(), error.column());
        misuse(error.to_string().trim_end_matches(&place))
    })
}

fn to_json(value: &impl Serialize) -> Result<String> {
    // Most decisions fit, and growing the buffer costs as much as filling it.
    let mut json = Vec::with_capacity(1000);
    serde_json::to_writer(&mut json, value).map_err(misuse)?;
    String::from_utf8(json).map_err(misuse)
}
