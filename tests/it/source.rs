//! Rules about the source that the compiler does not keep.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::{Captures, Regex};

/// Each room may use only those of a later line.
const ROOMS: [&[&str]; 12] = [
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
    &["pace", "prefer"],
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

/// A file's path as a module, such as `engine::actor`.
fn module_of(path: &Path) -> String {
    let inner = path.strip_prefix(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap().with_extension("");
    inner.to_string_lossy().trim_end_matches("/mod").replace('/', "::")
}

/// Every path that a file's `use` lines name or that its code spells out, from the crate's root.
fn paths_in(module: &str, text: &str) -> Vec<String> {
    let (comment, group) = (Regex::new(r"//.*").unwrap(), Regex::new(r"([\w:]+)::\{([^{}]*)\}").unwrap());
    let mut text = comment.replace_all(text, "").into_owned();
    while group.is_match(&text) {
        let spread = |found: &Captures| {
            Vec::from_iter(found[2].split(',').map(|part| format!("{}::{}", &found[1], part.trim()))).join(",")
        };
        text = group.replace_all(&text, spread).into_owned();
    }
    let absolute = |path: &str| {
        let mut parts: Vec<&str> = module.split("::").collect();
        for part in path.split("::") {
            match part {
                "crate" => parts.clear(),
                "super" => drop(parts.pop()),
                "self" => {}
                part => parts.push(part),
            }
        }
        parts.join("::")
    };
    Regex::new(r"\w+(::\w+)+").unwrap().find_iter(&text).map(|path| absolute(path.as_str())).collect()
}

#[apply(test!)]
fn no_file_of_the_engine_is_in_an_import_cycle() {
    let paths: BTreeMap<_, _> =
        sources("engine").iter().map(|(path, text)| (module_of(path), paths_in(&module_of(path), text))).collect();
    // A name that a parent only passes on counts as a use of the parent, and so of all that it passes on.
    let file_of =
        |path: &String| paths.keys().filter(|module| format!("{path}::").starts_with(&format!("{module}::"))).max();
    let mut uses: BTreeMap<_, BTreeSet<_>> = paths
        .iter()
        .map(|(module, named)| (module, named.iter().filter_map(file_of).filter(|used| *used != module).collect()))
        .collect();
    assert!(uses[&"engine::runner".to_owned()].contains(&"engine::actor".to_owned()));
    while let Some(leaf) =
        uses.iter().find(|(_, used)| used.iter().all(|used| !uses.contains_key(used))).map(|(leaf, _)| *leaf)
    {
        uses.remove(leaf);
    }
    assert!(uses.is_empty(), "these are in a cycle or use one: {:?}", uses.keys());
}

#[apply(test!)]
fn a_types_methods_stand_in_its_own_file() {
    let block = Regex::new(r"(?m)^impl(?:<[^{]*?>)? (\w+)(?:<[^{]*>)? \{").unwrap();
    for (path, text) in ROOMS.into_iter().flatten().copied().flat_map(sources) {
        for found in block.captures_iter(&text).filter(|found| !found[0].contains(" for ")) {
            let defines = Regex::new(&format!(r"\b(struct|enum) {}\b", &found[1])).unwrap();
            assert!(defines.is_match(&text), "{} has methods of {}", path.display(), &found[1]);
        }
    }
}
