//! Times a Rust peer with its default settings.

use std::{env, hint::black_box};

use cc_toolgate::{
    config::Config,
    eval::{CommandRegistry, Decision},
};
use loadwall_bench::{Outcome, serve};
use safe_chains::{SafetyLevel, command_verdict_ceilinged, pathctx};

fn main() -> Outcome {
    match env::args().nth(1).as_deref() {
        Some("cc-toolgate") => {
            let registry = CommandRegistry::from_config(&Config::default_config());
            serve(|row| black_box(registry.evaluate(&row.text)).decision == Decision::Allow)
        }
        Some("safe-chains") => serve(|row| {
            let root = Some(row.workspace.clone());
            let _context = pathctx::enter(pathctx::PathCtx { cwd: root.clone(), root, session_id: None });
            command_verdict_ceilinged(&row.text, SafetyLevel::SafeWrite, None).is_allowed()
        }),
        _ => Err("name cc-toolgate or safe-chains".into()),
    }
}
