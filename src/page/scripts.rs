//! The JavaScript in `js/`, put together for the worlds that it runs in.

use std::sync::LazyLock;

macro_rules! scripts {
    ($($file:literal),+) => {
        LazyLock::new(|| enclose(concat!($(include_str!(concat!("js/", $file, ".js"))),+)))
    };
}

/// Our isolated world's code. Its files share one scope.
pub static OWN: LazyLock<String> = scripts!(
    "nodes",
    "roles",
    "icons",
    "names",
    "behaviour",
    "faces",
    "controls",
    "layers",
    "hosts",
    "look",
    "aim",
    "fields",
    "scroll",
    "settle",
    "privacy",
    "main"
);
pub static PROBE: LazyLock<String> = scripts!("page/probe");
pub static TIMERS: LazyLock<String> = scripts!("page/timers");

/// A page cannot listen for events whose name it does not know.
static CHANNEL: LazyLock<u64> = LazyLock::new(rand::random);

fn enclose(source: &str) -> String {
    let is_comment = |line: &&str| {
        line.starts_with("//") || line.starts_with('*') || line.starts_with("/**") && !line.contains("*/ ")
    };
    let code: Vec<_> = source.lines().map(str::trim).filter(|line| !is_comment(line)).collect();
    format!("(() => {{ \"use strict\"; const CHANNEL = \"{:x}\";\n{}\n}})()", *CHANNEL, code.join("\n"))
}
