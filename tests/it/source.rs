//! Rules about the source that the compiler does not keep.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// Each room may use only those of a later line.
const ROOMS: [&[&str]; 11] = [
    &["cli"],
    &["api", "worker"],
    &["config", "console", "demo"],
    &["engine", "metrics"],
    &["store"],
    &["models", "page"],
    &["browser"],
    &["dom"],
    &["egress", "vault"],
    &["task"],
    &["text"],
];

/// Every file of a room, without its tests.
fn sources(room: &str) -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(room);
    let (mut pending, mut files) = (vec![root.with_extension("rs"), root], Vec::new());
    while let Some(path) = pending.pop() {
        if path.file_stem().is_some_and(|name| name != "tests" && name != "fixtures") {
            pending.extend(fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
            let text = fs::read_to_string(&path).ok();
            files.extend(text.map(|text| (path, text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned())));
        }
    }
    assert!(!files.is_empty(), "there is no room {room}");
    files
}

#[apply(test!)]
fn imports_run_downward() {
    let import = Regex::new(r"crate::(\w+)").unwrap();
    for (floor, rooms) in ROOMS.iter().enumerate() {
        for room in *rooms {
            for (path, text) in sources(room) {
                for found in import.captures_iter(&text) {
                    let is_below = ROOMS[floor + 1..].iter().any(|rooms| rooms.contains(&&found[1]));
                    assert!(is_below || found[1] == **room, "{} uses {}", path.display(), &found[0]);
                }
            }
        }
    }
}

#[apply(test!)]
fn what_decides_names_no_site() {
    let host = Regex::new(r"\w\.(com|org|net|io|co|example)\b|localhost|127\.0\.0").unwrap();
    for (path, text) in ["engine", "dom", "page", "models/planner", "text"].into_iter().flat_map(sources) {
        assert!(!host.is_match(&text), "{} names {:?}", path.display(), host.find(&text));
    }
}
