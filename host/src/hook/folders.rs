//! The folders in which a host keeps plans, memory, long output and skills, and where it sends the model to look.

use std::path::{Component, Path, PathBuf};

use super::{Host, payload::Payload};
use crate::settings::plain_path;

pub fn of(payload: &Payload, home: &Path, workspace: &Path) -> Vec<PathBuf> {
    let given = payload.host.user_folder(home);
    let Ok(base) = plain_path(&given, true).map(PathBuf::from) else { return Vec::new() };
    let transcript = payload.text("transcript_path").map(Path::new);
    let transcript = transcript.and_then(|path| path.strip_prefix(&given).or(path.strip_prefix(&base)).ok());
    let mut folders: Vec<PathBuf> = Vec::new();
    let skills: &[&str] = match payload.host {
        Host::Claude => {
            let slug = workspace.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            folders.extend(["plans".into(), "todos".into(), format!("projects/{slug}/memory").into()]);
            if let Some(file) = transcript.filter(|file| file.starts_with("projects") && file.iter().count() == 3) {
                folders.extend([file.with_extension("").join("tool-results"), file.with_file_name("memory")]);
            }
            &["skills", "plugins"]
        }
        Host::Codex => &["skills", "plugins", "memories"],
        Host::Gemini => {
            let file = transcript.filter(|file| file.starts_with("tmp") && file.iter().count() > 2);
            folders.extend(file.map(|file| file.iter().take(2).collect()));
            &["skills", "extensions"]
        }
        Host::Copilot => {
            let session = payload.text("sessionId").or(payload.text("session_id")).filter(|id| !id.is_empty());
            folders.extend(session.map(|id| Path::new("session-state").join(id)));
            &["skills", "installed-plugins"]
        }
    };
    // These are for reading alone, and only the usual name of the host's folder protects them from changes.
    if base.ends_with(format!(".{}", payload.host)) {
        folders.extend(skills.iter().map(PathBuf::from));
    }
    folders.retain(|folder| is_plainly_below(&base, folder));
    folders.iter().map(|folder| base.join(folder)).collect()
}

/// The model may write to some of these folders, so it could have put a link in one's place.
fn is_plainly_below(base: &Path, folder: &Path) -> bool {
    let mut path = base.to_path_buf();
    folder.components().all(|name| {
        path.push(name);
        matches!(name, Component::Normal(_)) && !path.is_symlink()
    })
}
