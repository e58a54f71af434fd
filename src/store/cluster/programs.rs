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
    if let Some(folder) = given {
        if !complete(folder) {
            bail!("ERRAND_POSTGRES_BIN is {}, which does not hold initdb and postgres", folder.display());
        }
        return Ok(std::path::absolute(folder)?);
    }
    let installed = HOMES.iter().flat_map(|&(home, prefix)| {
        std::fs::read_dir(home).into_iter().flatten().flatten().filter_map(move |entry| {
            let version: u32 = entry.file_name().to_str()?.strip_prefix(prefix)?.parse().ok()?;
            Some((version, entry.path().join("bin")))
        })
    });
    let suitable =
        installed.filter(|(version, folder)| major.is_none_or(|major| major == *version) && complete(folder));
    let on_path = || Some(which::which("initdb").ok()?.canonicalize().ok()?.parent()?.to_owned());
    suitable.max().map(|(_, folder)| folder).or_else(on_path).with_context(|| match major {
        Some(major) => format!("the private cluster needs PostgreSQL {major}, which is not installed. {ADVICE}"),
        None => format!("PostgreSQL is not installed. {ADVICE}"),
    })
}
