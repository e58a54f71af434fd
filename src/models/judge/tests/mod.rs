mod asking;
mod failures;
mod sizes;
mod words;

use serde_json::{Value, json};

use super::*;
use crate::models::new_judge;
use crate::stand_ins::{Jev, config};
use crate::vault::Masker;

fn judge(jev: &Jev, settings: &[(&'static str, &str)]) -> super::Jev {
    let more = settings.iter().map(|(name, value)| (*name, (*value).to_owned()));
    super::Jev::new(&config(&jev.settings().into_iter().chain(more).collect::<Vec<_>>())).unwrap()
}

/// Options `c0`, `c1` and so on. A name may be followed by ` | ` and its context.
fn options(names: impl IntoIterator<Item = impl Into<String>>) -> Vec<Choice> {
    let option = |(index, words): (usize, String)| {
        let (name, context) = words.split_once(" | ").unwrap_or((&words, ""));
        Choice { id: format!("c{index}"), description: json!(words), name: name.into(), context: context.into() }
    };
    names.into_iter().map(Into::into).enumerate().map(option).collect()
}

fn target(names: impl IntoIterator<Item = impl Into<String>>) -> Question {
    Question::choice("target", "Which control serves the step?", options(names))
}

fn request(state: Value, questions: impl IntoIterator<Item = Question>) -> Request {
    Request { state: state.as_object().unwrap().clone(), questions: questions.into_iter().collect(), image: None }
}

async fn ask(judge: &dyn Judge, questions: impl IntoIterator<Item = Question>) -> Result<Answers, JudgeError> {
    judge.ask(&request(json!({"step": "see my purchases"}), questions), &Masker::default()).await
}
