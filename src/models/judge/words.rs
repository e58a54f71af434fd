//! The judge for when no model is set. It accounts for every word, and is unsure rather than guess.

use async_trait::async_trait;

use super::answer::{Answers, Chosen, JudgeError};
use super::interface::Judge;
use super::question::{Choice, Kind, Question, Request};
use crate::task::Decider;
use crate::text::{self, Rewording, Wanted};
use crate::vault::Masker;

/// How sure it is of a name whose words are all accounted for, and of one that needed its headings or a custom.
const SURE: f64 = 0.95;
const LIKELY: f64 = 0.8;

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
    let holds = text::bears_out(wanted, question.among.as_ref()?.iter().map(String::as_str))?;
    Some(if holds { SURE } else { 0.0 })
}

fn choose(words: &str, options: &[Choice]) -> Option<Chosen> {
    let wanted = Wanted::new(words);
    let fitting: Vec<_> = options
        .iter()
        .filter_map(|option| Some((text::rewording(&wanted, &option.name, &option.context)?, option)))
        .collect();
    let (best, option) = *fitting.iter().max_by_key(|(rewording, _)| *rewording)?;
    // A custom is no reason to pass over a name that has more of the words, such as "Title of the book series".
    let shared =
        |name: &str| text::content_words(name).iter().filter(|word| text::content_words(words).contains(word)).count();
    let is_closer = |other: &Choice| shared(&other.name) > shared(&option.name);
    let is_alone = fitting.iter().filter(|(rewording, _)| *rewording == best).count() == 1
        && (best > Rewording::ByCustom || !options.iter().any(is_closer));
    let probability = if best > Rewording::ByContext { SURE } else { LIKELY };
    Chosen::likeliest(vec![(option.id.clone(), probability)]).filter(|_| is_alone)
}
