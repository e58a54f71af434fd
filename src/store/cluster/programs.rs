//! Finding Postgres's programs, which most systems keep off PATH.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

/// Folders that hold one folder for each installed version, and how those are named.
const HOMES: [(&str, &str); 4] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/opt/homebrew/opt", "postgresql@"),
    ("/usr/local/opt", "postgresql@"),
];

const ADVICE: &str = "Install it (`sudo apt install postgresql` or `brew install postgresql@17`), \
    name its bin folder in ERRAND_POSTGRES_BIN, or set DATABASE_URL to use another server";

/// The folder of `initdb` and `postgres`: of the major version that a cluster was made with, else the newest.
pub fn find(given: Option<&Path>, major: Option<u32>) -> anyhow::Result<PathBuf> {
    let complete = |folder: &Path| ["initdb", "postgres"].iter().all(|program| folder.join(program).is_file());
    let is_major = |folder: &PathBuf| major.is_none_or(|major| major_in(folder) == Some(major));
    let needed = |major: u32| {
        format!(
            "the private cluster was made by PostgreSQL {major}, and opens with no other. Install that \
             (`sudo apt install postgresql-{major}` or `brew install postgresql@{major}`), or name its bin folder in \
             ERRAND_POSTGRES_BIN. docs/deployment.md says how to move to a newer one"
        )
    };
    if let Some(folder) = given {
        if !complete(folder) {
            bail!("ERRAND_POSTGRES_BIN is {}, which does not hold initdb and postgres", folder.display());
        }
        return Some(std::path::absolute(folder)?).filter(is_major).with_context(|| needed(major.unwrap_or_default()));
    }
    let installed = HOMES.iter().flat_map(|&(home, prefix)| {
        std::fs::read_dir(home).into_iter().flatten().flatten().filter_map(move |entry| {
            let version: u32 = entry.file_name().to_str()?.strip_prefix(prefix)?.parse().ok()?;
            Some((version, entry.path().join("bin")))
        })
    });
    let suitable =
        installed.filter(|(version, folder)| major.is_none_or(|major| major == *version) && complete(folder));
    let on_path = || Some(which::which("initdb").ok()?.canonicalize().ok()?.parent()?.to_owned()).filter(is_major);
    suitable.max().map(|(_, folder)| folder).or_else(on_path).with_context(|| match major {
        Some(major) => needed(major),
        None => format!("PostgreSQL is not installed. {ADVICE}"),
    })
}

/// It prints `postgres (PostgreSQL) 17.2`, perhaps with more after that.
fn major_in(folder: &Path) -> Option<u32> {
    let printed = std::process::Command::new(folder.join("postgres")).arg("--version").output().ok()?.stdout;
    String::from_utf8_lossy(&printed).split(|mark: char| !mark.is_ascii_digit()).find_map(|digits| digits.parse().ok())
}
