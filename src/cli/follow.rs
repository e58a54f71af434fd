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
pub const OUTAGE: Duration = Duration::from_secs(60);
const RECHECK: Duration = Duration::from_secs(1);

/// Who answers pauses.
#[derive(Clone, Copy)]
pub enum Answerer {
    Terminal,
    /// For the demo's own shop, when nobody is there to ask.
    AlwaysApprove,
}

pub struct Watch<'a> {
    client: &'a Client,
    id: &'a str,
    /// The last entry of the journal that was printed.
    seq: u64,
}

impl<'a> Watch<'a> {
    pub fn new(client: &'a Client, id: &'a str) -> Self {
        Self { client, id, seq: 0 }
    }

    /// Gives the task once it has ended, or has a pause that nobody is there to answer.
    pub async fn follow(&mut self, answerer: Answerer) -> Result<Task> {
        loop {
            let task = self.until_it_rests().await?;
            match &task.pause {
                Some(pause) if settle(self.client, pause, answerer).await => {}
                _ => return Ok(task),
            }
        }
    }

    /// Prints what the task does until it has paused or ended.
    pub async fn until_it_rests(&mut self) -> Result<Task> {
        let mut away_since = None;
        loop {
            let seen = self.seq;
            let outcome = self.print_stream().await;
            away_since = away_since.filter(|_| outcome.is_err() && self.seq == seen);
            match outcome {
                Ok(task) if task.pause.is_some() || task.stop.is_some() => return Ok(task),
                Ok(_) => {}
                Err(error) if away_since.get_or_insert_with(Instant::now).elapsed() > OUTAGE => return Err(error),
                Err(_) => sleep(RECHECK).await,
            }
        }
    }

    async fn print_stream(&mut self) -> Result<Task> {
        let mut events = self.client.events(self.id, self.seq).await?;
        while let Some(entry) = events.next().await {
            self.seq = entry["seq"].as_u64().unwrap_or(self.seq);
            if let Some(line) = lines::entry(&entry) {
                eprintln!("{line}");
            }
            if entry["kind"] == "pause" || entry["kind"] == "end" {
                let task: Task = self.client.get(&["tasks", self.id]).await?;
                // The journal is read from its start, so this pause may have been answered long ago.
                let is_open = task.pause.as_ref().is_some_and(|open| entry["pause_id"] == open.id.as_str());
                if is_open || entry["kind"] == "end" && task.stop.is_some() {
                    return Ok(task);
                }
            }
        }
        sleep(RECHECK).await;
        self.client.get(&["tasks", self.id]).await
    }
}

/// Whether the pause was answered, here or elsewhere.
pub async fn settle(client: &Client, pause: &Pause, answerer: Answerer) -> bool {
    lines::particulars(&pause.ask).iter().for_each(|line| eprintln!("{line}"));
    let answer_here = async {
        loop {
            let Some(answer) = answerer.answer(pause).await else { return false };
            match client.post::<Task>(&["tasks", &pause.task_id, "pauses", &pause.id, "answer"], &answer).await {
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
