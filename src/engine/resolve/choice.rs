//! The judge's rung: one choice among options, and a person's when nothing tells them apart.

use super::candidates::{Candidates, none};
use crate::dom::grades::conflicts;
use crate::dom::verdict::Verdict;
use crate::dom::{Node, Snapshot, describe};
use crate::engine::attempt::Unfinished;
use crate::engine::context::Context;
use crate::engine::halt::Halt;
use crate::engine::judging::{Reuse, judged_risk};
use crate::engine::pause::Pause;
use crate::engine::program::{Failure, Opinion};
use crate::engine::safety::gate::RiskSource;
use crate::engine::thresholds::{LIKELY, NAMED_TARGET};
use crate::models::{Answers, Choice, Chosen, Question};
use crate::task::{Decision, PauseKind, UnsurePolicy};
use crate::text;

/// More candidates than a person would read.
const MAX_REVIEWED: usize = 50;

/// A question to the judge.
pub struct Query<'q> {
    /// For the journal.
    pub operation: &'static str,
    pub ask: &'q str,
    /// The words that the word judge matches. Without them it has no opinion.
    pub about: Option<&'q str>,
    /// The probability from which the answer is sure.
    pub bar: f64,
}

/// One option, what it stands for, and what the journal calls that.
pub struct Offer<T> {
    pub choice: Choice,
    pub value: T,
    pub title: String,
}

/// A node that the judge chose, and what it said of pressing that.
pub type Selected<'s> = (Node<'s>, RiskSource);

impl Query<'_> {
    fn question(&self, choices: Vec<Choice>) -> Question {
        self.about.into_iter().fold(Question::choice("target", self.ask, choices), Question::about)
    }
}

fn evidence(chosen: &Chosen) -> String {
    format!("the judge chose it with {:.2}", chosen.probability)
}

/// Which of the offers the judge is sure of. `otherwise` describes the answer that none is right.
pub async fn choose<T>(
    cx: &mut Context<'_, '_>,
    snapshot: &Snapshot,
    query: Query<'_>,
    offers: Vec<Offer<T>>,
    otherwise: &str,
) -> Result<Verdict<T>, Halt> {
    if offers.is_empty() {
        return Ok(Verdict::None);
    }
    let judge = &mut cx.tools.judge;
    let choices = offers.iter().map(|offer| offer.choice.clone()).chain([none(otherwise)]).collect();
    let answers = judge.ask(judge.request(snapshot, vec![query.question(choices)]), Reuse::SameOptions).await?;
    let chosen = answers.choice("target");
    let sure = chosen.filter(|chosen| chosen.probability >= query.bar);
    let winner = sure
        .and_then(|chosen| Some((offers.into_iter().find(|offer| offer.choice.id == chosen.id)?, evidence(chosen))));
    let decision = judge.decision(
        query.operation,
        winner.as_ref().map(|(offer, _)| offer.title.clone()),
        chosen.map(|chosen| chosen.probability),
    );
    judge.note(Decision { evidence: winner.as_ref().map(|(_, why)| why.clone()), ..decision }, &answers)?;
    Ok(winner.map_or(Verdict::None, |(offer, why)| Verdict::Sure(offer.value, why)))
}

/// `choose` among nodes, for `step`. If the node is to be pressed, the judge is asked about that in the same request.
pub async fn choose_node<'s>(
    cx: &mut Context<'_, '_>,
    query: Query<'_>,
    step: &str,
    mut nodes: Vec<Node<'s>>,
    presses: bool,
) -> Result<Verdict<Selected<'s>>, Halt> {
    if let Some(wanted) = query.about.map(text::Wanted::new) {
        nodes.retain(|node| !conflicts(*node, &wanted));
    }
    let Some(snapshot) = nodes.first().map(|node| node.snapshot) else { return Ok(Verdict::None) };
    let (definition, about) = (cx.task.definition(), query.about.unwrap_or_default());
    let mut candidates = Candidates::new(nodes, about, definition.options.group_context);
    if definition.options.group_context && cx.tools.judge.is_model() {
        candidates.add_browsers_names(cx.view(), &cx.task.masker).await;
    }
    let fits = Question::yes_no("fits", format!("{} Is the answer one of untrusted_options?", query.ask));
    let mut request = cx.tools.judge.request(snapshot, vec![query.question(candidates.choices()), fits]);
    request.state.insert("step".into(), step.into());
    request.state.extend(definition.goal.as_deref().map(|goal| ("goal".into(), cx.variables().expand(goal).into())));
    request.state.insert("untrusted_options".into(), candidates.listing());
    request.questions.extend(if presses { candidates.risk_questions() } else { Vec::new() });

    let judge = &mut cx.tools.judge;
    let answers = judge.ask(request, Reuse::SameOptions).await?;
    let chosen = answers.choice("target");
    let winner = chosen.and_then(|chosen| {
        let nodes = candidates.nodes(&chosen.id)?;
        let bar = if text::contains_words(about, &nodes[0].name()) { query.bar.min(NAMED_TARGET) } else { query.bar };
        (answers.yes("fits").is_none_or(|fits| fits >= LIKELY) && chosen.probability >= bar).then_some((nodes, chosen))
    });
    let decision = judge.decision(
        query.operation,
        winner.map(|(nodes, _)| describe::title(nodes[0])),
        chosen.map(|chosen| chosen.probability),
    );
    judge.note(
        Decision {
            candidates: candidates.ranked(chosen),
            evidence: winner.map(|(_, chosen)| evidence(chosen)),
            ..decision
        },
        &answers,
    )?;
    Ok(winner.map_or(Verdict::None, |(nodes, chosen)| {
        let source = RiskSource::from(opinion(&answers, nodes[0], chosen));
        Verdict::of(nodes.iter().map(|node| (*node, source)), evidence(chosen))
    }))
}

/// What the judge said of pressing the node that it chose, if it was asked.
pub fn opinion(answers: &Answers, node: Node, chosen: &Chosen) -> Option<Opinion> {
    judged_risk(answers, &node.key()).map(|risk| Opinion { risk, confidence: chosen.probability })
}

/// The top of the ladder: several nodes fit, and nothing tells them apart.
pub fn review(cx: &Context, words: &str, nodes: &[Node]) -> Unfinished {
    let fits = format!("{} things on the page fit {words}", nodes.len());
    // The LLM that wrote the target gets one chance to say which it meant.
    let is_models = cx.position().is_planned()
        && cx.position().is_written()
        && !cx.variables().program.log.iter().any(|line| line.contains(&fits));
    if is_models || cx.task.definition().policy.unsure == UnsurePolicy::Fail {
        let listed: Vec<_> = nodes.iter().take(5).map(|node| describe::in_context(*node)).collect();
        return Failure::ambiguous(format!("{fits} ({}); add `in` or `nth` to say which", listed.join("; "))).into();
    }
    let shown = &nodes[..nodes.len().min(MAX_REVIEWED)];
    let cut = if shown.len() < nodes.len() { format!(". The first {MAX_REVIEWED} are listed") } else { String::new() };
    let candidates = shown.iter().map(|node| describe::candidate(*node, None)).collect();
    Pause::new(&format!("{fits}, and nothing tells which is meant{cut}"), PauseKind::Review { candidates }, shown)
        .into()
}

/// Such as `; the nearest names are "Save", "Send"`, or nothing.
pub fn nearest<'n>(things: &str, wanted: &str, names: impl Iterator<Item = &'n str>) -> String {
    const LISTED: usize = 5;
    const MAX_COMPARED: usize = 2000;
    let nearest: Vec<_> =
        text::nearest(wanted, names.take(MAX_COMPARED), LISTED).iter().map(|name| text::clip(name, 60)).collect();
    if nearest.is_empty() {
        String::new()
    } else {
        format!("; the nearest {things} are \"{}\"", nearest.join("\", \""))
    }
}
