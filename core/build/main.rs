//! Compiles `data/*.toml` into static tables, and digests the rules.

mod compile;
#[path = "../src/programs/model.rs"]
#[allow(dead_code, reason = "the library uses the rest")]
mod model;

use std::{
    collections::BTreeMap,
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

fn files_under(path: &Path, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    if path.is_dir() {
        for entry in fs::read_dir(path)? {
            files_under(&entry?.path(), files)?;
        }
    } else if path.extension().is_some_and(|extension| extension == "toml" || extension == "rs") {
        files.push(path.to_owned());
    }
    Ok(())
}

fn generate() -> Result<(), Box<dyn Error>> {
    let mut files = Vec::new();
    for source in ["data", "src/rules.rs", "src/judge"] {
        println!("cargo::rerun-if-changed={source}");
        files_under(Path::new(source), &mut files)?;
    }
    files.sort();

    let mut digest = Sha256::new();
    let mut entries = BTreeMap::new();
    for file in &files {
        let text = fs::read_to_string(file)?;
        digest.update(&text);
        if file.starts_with("data") {
            let parsed: BTreeMap<String, compile::Entry> =
                toml::from_str(&text).map_err(|error| format!("{}: {error}", file.display()))?;
            for (name, entry) in parsed {
                if entries.insert(name.clone(), entry).is_some() {
                    return Err(format!("{}: [{name}] is described twice", file.display()).into());
                }
            }
        }
    }

    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("programs.rs"), compile::tables(&entries)?)?;
    fs::write(out.join("digest.rs"), format!("0x{:.16x}", digest.finalize()))?;
    Ok(())
}

fn main() {
    if let Err(error) = generate() {
        for line in error.to_string().lines() {
            println!("cargo::error={line}");
        }
    }
}
