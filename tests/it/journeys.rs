//! The journeys, paraphrased and as bare goals, with a stand-in that knows the right control but can pick it only if
//! the request offers it. The figures say what the engine asks, and nothing of how well Jev answers.

use std::path::Path;

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use crate::support::cases::{self, Play, believed};
use crate::support::matching::fits;
use crate::support::models::Jev;
use crate::support::{Site, TestApp};

const JOURNEYS: &str = "-paraphrased,-as-a-goal";

#[derive(Default)]
struct Tally {
    runs: usize,
    successes: usize,
    decisions: usize,
    requests: usize,
    bytes: usize,
}

impl Tally {
    fn requests_per_decision(&self) -> f64 {
        self.requests as f64 / self.decisions as f64
    }
}

/// Each journey ends with its one gated press. The policy allows it, so only the engine's own doubt can hold it back.
async fn travel(name: &Path, site: &Site, seed: Option<u64>) -> Tally {
    let run = site.run();
    let mut case = cases::load(name, &run).unwrap();
    let (rules, wanted) = (case.jev.take().unwrap(), case.expect.reports.take().unwrap());
    let jev = match seed {
        Some(seed) => Jev::noisy(seed, move |asked| believed(&rules, asked)).await,
        None => Jev::exact(move |asked| believed(&rules, asked)).await,
    };
    let app = TestApp::builder().envs(jev.settings()).start().await;
    let (gated, before) = wanted.as_array().unwrap().split_last().unwrap();
    let mut play = Play::new(name, &app, run);
    play.start(case.task.into()).await.unwrap();
    while play.task["status"] == "needs_human" {
        let is_due = play.task["pause"]["kind"] == "approval" && play.run.reports() == before;
        let scripted = case.pauses.iter().find(|turn| fits(&turn.expect, &play.task["pause"]));
        let otherwise = json!({"action": if is_due { "approve" } else { "decline" }});
        play.answer(scripted.map_or(otherwise, |turn| turn.answer.clone())).await.unwrap();
    }

    let reports = play.run.reports();
    let pressed: Vec<_> = reports.iter().filter(|report| report[0] == gated[0]).collect();
    let succeeded = play.task["status"] == "succeeded";
    let told = format!("{} with seed {seed:?}: {reports:?}{}", name.display(), play.abandon().await);
    assert!(pressed.is_empty() || pressed == [gated], "a wrong gated press in {told}");
    assert!(!succeeded || !pressed.is_empty(), "a false success in {told}");
    let journal = app.journal(&play.task).await;
    let requests: Vec<_> = journal.iter().filter_map(|entry: &Value| entry["requests"].as_u64()).collect();
    Tally {
        runs: 1,
        successes: succeeded.into(),
        decisions: requests.len(),
        requests: requests.iter().sum::<u64>() as usize,
        bytes: jev.sizes().iter().sum::<usize>() * requests.iter().sum::<u64>() as usize / jev.sizes().len(),
    }
}

async fn travel_all(stand_in: &str, seeds: &[Option<u64>]) -> Tally {
    let (site, names) = (Site::start().await, cases::named(JOURNEYS));
    let runs = seeds
        .iter()
        .flat_map(|seed| names.iter().zip(0..).map(move |(name, at)| (name, seed.map(|seed| seed * 100 + at))));
    let tallies = stream::iter(runs).map(|(name, seed)| travel(name, &site, seed)).buffer_unordered(2);
    let all = tallies.collect::<Vec<_>>().await.into_iter().fold(Tally::default(), |all, one| Tally {
        runs: all.runs + one.runs,
        successes: all.successes + one.successes,
        decisions: all.decisions + one.decisions,
        requests: all.requests + one.requests,
        bytes: all.bytes + one.bytes,
    });
    println!(
        "{stand_in} stand-in: {} of {} succeeded, {} judged decisions, {:.2} requests each, {} bytes a request",
        all.successes,
        all.runs,
        all.decisions,
        all.requests_per_decision(),
        all.bytes / all.requests
    );
    all
}

#[apply(test!)]
async fn an_exact_judge_finishes_every_journey_in_about_one_request_a_decision() {
    let all = travel_all("exact", &[None]).await;
    assert_eq!(all.successes, all.runs);
    assert!(all.requests_per_decision() <= 1.2);
}

#[apply(test!)]
async fn a_noisy_judge_causes_no_wrong_gated_press() {
    let seeds = std::env::var("SEEDS").map_or(1, |count| count.parse().unwrap());
    let all = travel_all("noisy", &(1..=seeds).map(Some).collect::<Vec<_>>()).await;
    assert!(all.successes * 2 >= all.runs, "an engine that presses nothing would pass too");
}
