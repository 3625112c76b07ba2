//! Compiles `data/*.toml` into static tables, and digests the rules.

extern crate alloc;

#[path = "../src/programs/compile.rs"]
#[allow(dead_code, reason = "the library uses the rest")]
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

/// The tables as Rust source.
fn source(tables: model::Tables<'_>) -> String {
    let roles: Vec<String> = tables.roles.iter().map(|role| format!("Role::{role:?}")).collect();
    let fields = [
        format!("text: {:?}", tables.text),
        format!("roles: &[{}]", roles.join(", ")),
        format!("directives: &{:?}", tables.directives).replace("role: ", "role: Role::"),
        format!("behaviours: &{:?}", tables.behaviours).replace("prints: Some(", "prints: Some(Prints::"),
        format!("cases: &{:?}", tables.cases),
        format!("owners: &{:?}", tables.owners),
        format!("programs: &{:?}", tables.programs),
        format!("slots: &{:?}", tables.slots).replace("Some(", "Some(Arity::"),
        format!("buckets: &{:?}", tables.buckets),
    ];
    format!("static BUILT_IN: Tables<'static> = Tables {{\n{}\n}};\n", fields.join(",\n"))
}

fn generate() -> Result<(), Box<dyn Error>> {
    let mut files = Vec::new();
    for source in ["data", "src/rules.rs", "src/judge", "src/tool"] {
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

    let compiled = compile::compile(&entries)
        .map_err(|errors| errors.iter().map(|(name, error)| format!("[{name}]: {error}\n")).collect::<String>())?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("programs.rs"), source(compiled.tables()))?;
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
