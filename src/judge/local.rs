//! The judge for when no model is set. It matches words, and is unsure rather than guess.

use super::answer::{Answer, Answers, Chosen};
use super::question::{Choice, Kind, Question, Request};
use crate::text;

/// A likeness that counts as a match, and one below which a name is nowhere near.
const MATCHES: f64 = 0.7;
const NEAR: f64 = 0.35;
/// How far the best must be ahead of the next.
const LEAD: f64 = 0.1;

pub(super) fn answer(request: &Request) -> Answers {
    let answered = request.questions.iter().filter_map(|question| Some((question.id.clone(), one(question)?)));
    Answers { by_id: answered.collect(), call: None }
}

fn one(question: &Question) -> Option<Answer> {
    let wanted = question.about.as_deref()?;
    match &question.kind {
        Kind::Choice(options) => choose(wanted, options).map(Answer::Choice),
        Kind::YesNo => {
            let best = question.among.as_ref()?.iter().map(|name| text::likeness(wanted, name)).fold(0.0, f64::max);
            (!(NEAR..MATCHES).contains(&best)).then_some(Answer::Yes(if best < NEAR { 0.0 } else { best }))
        }
        Kind::Box => None,
    }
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
