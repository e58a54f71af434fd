//! Watches a task to its end, printing what it does and putting its pauses to whoever is at the terminal.

use std::time::Duration;

use anstream::eprintln;
use anyhow::Result;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::client::Client;
use super::{lines, prompt};
use crate::task::{Pause, Task};

/// How long the service may be away, as it is during a deploy, before the watch is given up.
const OUTAGE: Duration = Duration::from_secs(60);
const RECHECK: Duration = Duration::from_secs(1);

/// Who answers pauses.
#[derive(Clone, Copy)]
pub enum Answerer {
    Terminal,
    /// For the demo's own shop, when nobody is there to ask.
    AlwaysApprove,
}

/// Gives the task once it has ended, or has a pause that nobody is there to answer.
pub async fn follow(client: &Client, id: &str, answerer: Answerer) -> Result<Task> {
    let mut seq = 0;
    let mut away_since = None;
    loop {
        let seen = seq;
        let outcome = print_until_it_rests(client, id, &mut seq).await;
        away_since = away_since.filter(|_| outcome.is_err() && seq == seen);
        let task = match outcome {
            Ok(task) => task,
            Err(error) if away_since.get_or_insert_with(Instant::now).elapsed() > OUTAGE => return Err(error),
            Err(_) => {
                sleep(RECHECK).await;
                continue;
            }
        };
        match &task.pause {
            Some(pause) if !settle(client, pause, answerer).await => return Ok(task),
            None if task.stop.is_some() => return Ok(task),
            _ => {}
        }
    }
}

async fn print_until_it_rests(client: &Client, id: &str, seq: &mut u64) -> Result<Task> {
    let mut events = client.events(id, *seq).await?;
    while let Some(entry) = events.next().await {
        *seq = entry["seq"].as_u64().unwrap_or(*seq);
        if let Some(line) = lines::entry(&entry) {
            eprintln!("{line}");
        }
        if entry["kind"] == "pause" || entry["kind"] == "end" {
            let task: Task = client.get(&["tasks", id]).await?;
            // The journal is read from its start, so this pause may have been answered long ago.
            let is_open = task.pause.as_ref().is_some_and(|open| entry["pause_id"] == open.id.as_str());
            if is_open || entry["kind"] == "end" && task.stop.is_some() {
                return Ok(task);
            }
        }
    }
    sleep(RECHECK).await;
    client.get(&["tasks", id]).await
}

/// Whether the pause was answered, here or elsewhere.
async fn settle(client: &Client, pause: &Pause, answerer: Answerer) -> bool {
    lines::particulars(&pause.ask).iter().for_each(|line| eprintln!("{line}"));
    let answer_here = async {
        loop {
            let Some(answer) = answerer.answer(pause).await else { return false };
            match client.post(&["tasks", &pause.task_id, "pauses", &pause.id, "answer"], &answer).await {
                Ok(_) => return true,
                Err(error) => eprintln!("     {}", lines::plain(&format!("{error:#}"))),
            }
            sleep(RECHECK).await;
        }
    };
    let answered_elsewhere = async {
        let is_open = |task: Task| task.pause.is_some_and(|open| open.id == pause.id);
        while client.get(&["tasks", &pause.task_id]).await.map_or(true, is_open) {
            sleep(RECHECK).await;
        }
        eprintln!();
        true
    };
    tokio::select! {
        biased;
        answered = answer_here => answered,
        answered = answered_elsewhere => answered,
    }
}

impl Answerer {
    async fn answer(self, pause: &Pause) -> Option<Value> {
        match self {
            Self::Terminal => prompt::answer(pause).await,
            Self::AlwaysApprove => {
                pause.actions.iter().any(|action| action == "approve").then(|| json!({"action": "approve"}))
            }
        }
    }
}
