//! Keeps generated documents in step with the code.

/// Fails unless the file under `docs/` holds `text`. With `LOADWALL_UPDATE=1`, rewrites it instead.
pub fn assert_current(name: &str, text: &str) {
    let path = format!("{}/../docs/{name}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("LOADWALL_UPDATE").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    let is_current = std::fs::read_to_string(&path).is_ok_and(|held| held == text);
    assert!(is_current, "docs/{name} is out of date: run the tests with LOADWALL_UPDATE=1");
}
