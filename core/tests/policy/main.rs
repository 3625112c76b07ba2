//! Policies, layers and tool calls. The cases are model-labelled.

mod cases;
mod errors;
mod monotony;

use loadwall_core::Context;

fn context() -> Context<'static> {
    Context::new("/home/dev/project", "/home/dev")
}
