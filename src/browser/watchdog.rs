//! Ends a Chrome that hangs, and a page that takes too much memory.

use std::sync::Weak;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::system_info::GetProcessInfoParams;
use serde::Deserialize;
use tokio::time::sleep;

use super::BrowserError;
use super::launch::Link;
use super::protocol::ROOT;

const EVERY: Duration = Duration::from_millis(500);
/// Twice this is within a command's deadline, so tasks hear that Chrome was lost, and not that their page is stuck.
const PATIENCE: Duration = Duration::from_millis(4500);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Processes {
    process_info: Vec<Process>,
}

#[derive(Deserialize)]
struct Process {
    r#type: String,
    id: i32,
}

pub async fn watch(link: Weak<Link>) {
    // One miss may be this process's own, if it was frozen meanwhile.
    let mut has_missed = false;
    while let Some(asked) = link.upgrade().map(|link| link.protocol.send(ROOT, GetProcessInfoParams {})) {
        let answer = asked.read_within::<Processes>(PATIENCE).await;
        let Some(link) = link.upgrade() else { return };
        match answer {
            Err(BrowserError::Lost) => return,
            Err(BrowserError::Unresponsive) if has_missed => {
                tracing::error!("Chrome stopped answering, so it is ended and replaced");
                return link.kill();
            }
            Err(BrowserError::Unresponsive) => {
                has_missed = true;
                continue;
            }
            Err(_) => {}
            Ok(Processes { process_info }) => {
                let pages = process_info.iter().filter(|process| process.r#type == "renderer" && process.id > 0);
                pages
                    .filter(|page| memory_mib(page.id) > Some(link.config.page_memory_mib))
                    .for_each(|page| link.end_page(page.id));
            }
        }
        has_missed = false;
        drop(link);
        sleep(EVERY).await;
    }
}

/// What a process has of its own, without the program that all share. Known on Linux only.
fn memory_mib(id: i32) -> Option<u32> {
    let status = std::fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let own =
        status.lines().filter(|line| ["RssAnon:", "RssShmem:", "VmSwap:"].iter().any(|name| line.starts_with(name)));
    let kibibytes: u64 = own.filter_map(|line| line.split_whitespace().nth(1)?.parse::<u64>().ok()).sum();
    (kibibytes >> 10).try_into().ok()
}
