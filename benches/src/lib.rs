//! The timing loop for Rust. `harness/workers.py` describes what a worker reads and prints.

use std::{error::Error, hint::black_box, io, time::Instant};

use serde::Deserialize;

pub type Outcome = Result<(), Box<dyn Error>>;

#[derive(Deserialize)]
pub struct Row {
    pub kind: String,
    pub text: String,
    pub dialect: String,
    pub workspace: String,
    pub home: String,
}

#[derive(Deserialize)]
struct Job {
    rows: Vec<Row>,
    warm_up: Vec<Row>,
}

/// Times `is_allowed` on each row, which includes dropping whatever it allocates.
pub fn serve(is_allowed: impl Fn(&Row) -> bool) -> Outcome {
    let Job { rows, warm_up } = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    for row in &warm_up {
        black_box(is_allowed(row));
    }
    let mut timings = Vec::with_capacity(rows.len());
    for row in &rows {
        let start = Instant::now();
        let allowed = black_box(is_allowed(black_box(row)));
        timings.push((start.elapsed().as_nanos(), allowed));
    }
    println!("{}", serde_json::to_string(&timings)?);
    Ok(())
}
