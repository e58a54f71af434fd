//! The judge for when no model is set. It matches words, and is unsure rather than guess.

use async_trait::async_trait;

use super::answer::{Answers, Chosen, JudgeError};
use super::interface::Judge;
use super::question::{Choice, Kind, Question, Request};
use crate::task::Decider;
use crate::text;
use crate::vault::Masker;

/// A likeness that counts as a match, and one below which a name is nowhere near.
const MATCHES: f64 = 0.7;
const NEAR: f64 = 0.35;
/// How far the best must be ahead of the next.
const LEAD: f64 = 0.1;

pub struct WordJudge;

#[async_trait]
impl Judge for WordJudge {
    fn decider(&self) -> Decider {
        Decider::Local
    }

    async fn ask(&self, request: &Request, _: &Masker) -> Result<Answers, JudgeError> {
        Ok(request.questions.iter().fold(Answers::default(), answer))
    }
}

fn answer(answers: Answers, question: &Question) -> Answers {
    let Some(wanted) = &question.about else { return answers };
    match &question.kind {
        Kind::Choice(options) if let Some(chosen) = choose(wanted, options) => {
            answers.with_choice(&question.id, chosen)
        }
        Kind::YesNo if let Some(yes) = is_among(wanted, question) => answers.with_yes(&question.id, yes),
        Kind::Choice(_) | Kind::YesNo | Kind::Box => answers,
    }
}

fn is_among(wanted: &str, question: &Question) -> Option<f64> {
    let best = question.among.as_ref()?.iter().map(|name| text::likeness(wanted, name)).fold(0.0, f64::max);
    (!(NEAR..MATCHES).contains(&best)).then_some(if best < NEAR { 0.0 } else { best })
}

fn choose(wanted: &str, options: &[Choice]) -> Option<Chosen> {
    let clear = |score: &dyn Fn(&Choice) -> f64| {
        let chosen = Chosen::likeliest(options.iter().map(|option| (option.id.clone(), score(option))).collect())?;
        let next = chosen.ranked.get(1).map_or(0.0, |(_, likeness)| *likeness);
        (chosen.probability >= MATCHES && chosen.probability - next >= LEAD).then_some(chosen)
    };
    clear(&|option| text::likeness(wanted, &option.name)).or_else(|| clear(&|option| in_context(wanted, option)))
}

/// The likeness once the context has accounted for the wanted words that the name lacks.
fn in_context(wanted: &str, option: &Choice) -> f64 {
    let [name, context] = [&option.name, &option.context].map(|words| text::content_words(words));
    let mut rest = text::words(wanted);
    rest.retain(|word| text::content_words(word).iter().any(|stem| name.contains(stem) || !context.contains(stem)));
    text::likeness(&rest.join(" "), &option.name)
}
