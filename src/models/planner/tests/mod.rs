mod locating;
mod planning;
mod rescuing;
mod shaping;

use serde_json::{Value, json};

use super::*;
use crate::stand_ins::{Canned, Llm, config};
use crate::task::TaskSpec;
use crate::vault::Masker;

fn planner(llm: &Llm, settings: &[(&'static str, &str)]) -> Planner {
    let more = settings.iter().map(|(name, value)| (*name, (*value).to_owned()));
    Planner::new(&config(&llm.settings().into_iter().chain(more).collect::<Vec<_>>())).unwrap().unwrap()
}

fn spec() -> TaskSpec {
    let (inputs, secrets) = (json!({"item": "oat milk", "last": "Place order"}), json!({"password": "violet-canary"}));
    let spec = json!({"url": "https://shop.example", "goal": "Order ${item}", "inputs": inputs, "secrets": secrets});
    serde_json::from_value(spec).unwrap()
}

fn masker() -> Masker {
    let masker = Masker::default();
    masker.add("violet-canary");
    masker
}

fn brief<'a>(spec: &'a TaskSpec, masker: &'a Masker) -> Brief<'a> {
    Brief {
        spec,
        page: json!({"title": "Corner shop", "text": "Hello violet-canary"}),
        records: Default::default(),
        masker,
    }
}

/// The message of a reply that was refused as invalid.
fn invalid<T: std::fmt::Debug>(reply: Reply<T>) -> String {
    match reply.result {
        Err(PlannerError::Invalid(message)) => message,
        other => panic!("{other:?}"),
    }
}

async fn always(reply: Value) -> Llm {
    Llm::answering(move |_| reply.clone()).await
}
