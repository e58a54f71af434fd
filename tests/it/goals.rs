//! The page cases as bare goals, on whichever Jev the environment names. `scripts/evaluate` runs it.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::cases::{self, Play};
use crate::support::matching::fits;
use crate::support::{Site, TestApp};

/// The task and whether its page saw what the case expects, if the case has a goal.
async fn attempt(name: &Path, app: &TestApp, site: &Site, group_context: bool) -> Option<(Value, bool)> {
    let run = site.run();
    let mut case = cases::load(name, &run).unwrap();
    case.task.shift_remove("steps");
    case.task.extend([
        ("goal".into(), case.goal?.into()),
        ("options".into(), json!({"memory": false, "group_context": group_context})),
        ("limits".into(), json!({"decisions": 40, "seconds": 90, "usd": 0.02})),
        ("policy".into(), json!({"payment": "allow", "irreversible": "allow", "unsure": "fail"})),
    ]);
    let mut play = Play::new(name, app, run);
    play.start(case.task.into()).await.unwrap();
    let mut scripted = case.pauses;
    while play.task["status"] == "needs_human" {
        let due = scripted.iter().position(|turn| fits(&turn.expect, &play.task["pause"]));
        play.answer(due.map_or(json!({"action": "decline"}), |at| scripted.remove(at).answer)).await.unwrap();
    }
    Some((play.task, fits(&case.expect.reports.unwrap(), &play.run.reports().into())))
}

#[apply(test!)]
#[ignore = "needs a key, and costs a few cents"]
async fn cases_as_goals_with_and_without_group_context() {
    let is_for_jev = |name: &str| name.starts_with("TYPESAFE_") || name.starts_with("ERRAND_JEV_");
    let settings: Vec<_> = std::env::vars().filter(|(name, _)| is_for_jev(name)).collect();
    assert!(!settings.is_empty(), "set TYPESAFE_API_KEY or TYPESAFE_BASE_URL");
    let (app, site) = tokio::join!(TestApp::builder().envs(settings).start(), Site::start());
    let mut outcomes = Vec::new();
    for name in cases::named(&std::env::var("EVALUATE_CASES").unwrap_or_default()) {
        for context in [true, false] {
            let Some((task, is_done)) = attempt(&name, &app, &site, context).await else { continue };
            assert_ne!(task["stop"]["reason"], "provider_rejected", "{}", task["stop"]["message"]);
            println!("{} context={context} done={is_done} {}", name.display(), task["stop"]["reason"]);
            outcomes.push((context, task, is_done));
        }
    }
    println!("\n| Group context | Succeeded | False done | Requests | Seconds | USD |\n|---|---|---|---|---|---|");
    for context in [true, false] {
        let runs: Vec<_> = outcomes.iter().filter(|outcome| outcome.0 == context).collect();
        let claims =
            |truly| runs.iter().filter(|(_, task, done)| task["status"] == "succeeded" && *done == truly).count();
        let [requests, seconds, usd] = ["jev_requests", "seconds", "usd"]
            .map(|key| runs.iter().filter_map(|(_, task, _)| task["usage"][key].as_f64()).sum::<f64>());
        let (succeeded, false_done) = (claims(true), claims(false));
        println!("| {context} | {succeeded} of {} | {false_done} | {requests} | {seconds:.0} | {usd:.4} |", runs.len());
    }
}
