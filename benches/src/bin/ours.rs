//! Times Loadwall from Rust: `core` with no file system, or `guard` with the default `Guard` for the current folder.

use std::{env, hint::black_box};

use loadwall::{Action, Context, Guard, Policy};
use loadwall_bench::{Outcome, serve};

fn main() -> Outcome {
    match env::args().nth(1).as_deref() {
        Some("core") => {
            let policy = Policy::default();
            serve(|row| {
                let context = Context::new(&row.workspace, &row.home);
                black_box(policy.check(&Action::shell(&row.command), &context)).is_allowed()
            })
        }
        Some("guard") => {
            let guard = Guard::builder().build()?;
            serve(|row| black_box(guard.check_shell(&row.command)).is_allowed())
        }
        _ => Err("name core or guard".into()),
    }
}
