//! Jev chooses an operation and its target, in one request a turn.

use serde_json::{Map, Value, json};

use super::llm::unsent;
use super::moves::{Moves, Operation, kind_in_list, unread};
use super::{table, texts};
use crate::dom::{Fingerprint, Node, Role, Snapshot, describe};
use crate::engine::attempt::Attempt;
use crate::engine::context::Context;
use crate::engine::halt::Halt;
use crate::engine::judging::Reuse;
use crate::engine::program::{Opinion, Pin, Turn};
use crate::engine::resolve::choice::{Query, choose_node, opinion};
use crate::engine::thresholds::{BLOCKED, DONE, DONE_UNSEEN, DONE_UNTOUCHED, FIELD, LIKELY, NAMED_TARGET, TARGET};
use crate::models::Answers;
use crate::task::{ANSWER, Action, Choose, Decision, Drag, Edge, Pick, Scroll, Slot, Step, Target, Upload};
use crate::text;

const HISTORY_SHOWN: usize = 12;

pub struct Move {
    /// How the history is to tell of it.
    pub turn: Turn,
    pub next: Next,
}

pub enum Next {
    Steps(Vec<Step>, Vec<Pin>),
    /// A text of the page, to be typed later.
    Note(String),
    Wait,
    Done,
    Blocked,
    Impossible,
}

/// What Jev's answers come to.
struct Chosen<'s> {
    operation: Operation,
    probability: Option<f64>,
    /// The control, and what Jev said of pressing it.
    on: Option<(Node<'s>, Option<Opinion>)>,
    /// The text to type, or the option to select.
    text: String,
}

impl Chosen<'_> {
    fn plain(operation: Operation, probability: Option<f64>) -> Self {
        Self { operation, probability, on: None, text: String::new() }
    }
}

pub async fn next_move(cx: &mut Context<'_, '_>, snapshot: &Snapshot, words: &str) -> Attempt<Move> {
    let has_table = |turn: &Turn| turn.operation == Operation::Calculate.id() && turn.outcome["recorded"].is_object();
    if cx.position().turns().last().is_some_and(has_table)
        && let Some((set, told)) = table::answer(cx, words, &unread(cx, words)).await?
    {
        return Ok(Move { turn: begun(ANSWER, told), next: Next::Steps(vec![set.into()], Vec::new()) });
    }
    let moves = Moves::on(cx, snapshot, words);
    let mut request = cx.tools.judge.request(snapshot, moves.questions(cx));
    request.state.extend(state(cx, words, &moves));
    let unsent = unsent(cx, snapshot);
    request.state.extend(unsent.clone().map(|what| ("untrusted_not_sent_yet".into(), what.into())));
    let answers = cx.tools.judge.ask(request, Reuse::SameState).await?;
    let mut chosen = read(cx, &moves, &answers, words, unsent.is_some());
    if let Some((field, _)) = chosen.on.filter(|_| chosen.operation == Operation::Type) {
        let text = if chosen.text.is_empty() { texts::choose_part(cx, field, words).await? } else { Some(chosen.text) };
        chosen = text.map_or(Chosen::plain(Operation::Wait, None), |text| Chosen {
            text: texts::for_field(cx, text, field),
            ..chosen
        });
    }
    let Chosen { operation, probability, on, text } = chosen;

    let known_as = on.map(|(node, _)| moves.known_as(node)).unwrap_or_default();
    let mut target = match operation {
        Operation::Type => format!("{text} into {known_as}"),
        Operation::Select => format!("{text} in {known_as}"),
        Operation::Pick => texts::ranking(words).unwrap_or_default(),
        _ => known_as,
    };
    let candidates =
        if on.is_some() && text.is_empty() { moves.controls.ranked(answers.choice("target")) } else { Vec::new() };
    let decision =
        cx.tools.judge.decision(operation.id(), Some(target.clone()).filter(|target| !target.is_empty()), probability);
    cx.task.journal.decide(Decision { candidates, call: answers.call.clone(), ..decision })?;

    let mut pins = Vec::from_iter(on.map(|(node, risk)| pin(node, risk)));
    let control = pins.first().map(|pin| pin.target.clone()).unwrap_or_default();
    let step = |action: Action, pins| Next::Steps(vec![action.into()], pins);
    let next = match operation {
        Operation::Click => step(Action::Click(control), pins),
        Operation::DoubleClick => step(Action::DoubleClick(control), pins),
        Operation::RightClick => step(Action::RightClick(control), pins),
        Operation::Note => texts::choose_note(cx, snapshot, words).await?.map_or(Next::Wait, Next::Note),
        Operation::Hover => step(Action::Hover(control), pins),
        Operation::Type => step(Action::Enter(vec![Slot { field: control, text, suggestion: true }]), pins),
        Operation::Select => step(Action::Choose(Choose { what: Some(control), options: vec![text] }), pins),
        Operation::Upload => {
            step(Action::Upload(Upload { to: control, files: vec![moves.file.clone().unwrap_or_default()] }), pins)
        }
        Operation::Drag => match drop_target(cx, snapshot, on.map(|(node, _)| node), words).await? {
            Some(onto) => {
                target += &format!(" to {}", moves.known_as(onto));
                // The place tells it from the carried node even if they read the same.
                let to = Target { nth: Some(1), ..pin(onto, None).target };
                pins.push(Pin { target: to.clone(), ..pin(onto, None) });
                step(Action::Drag(Drag { what: control, to: Some(to), by: None }), pins)
            }
            None => return Ok(Move { turn: begun(Operation::Wait.id(), String::new()), next: Next::Wait }),
        },
        Operation::Enter => step(Action::Press("Enter".into()), pins),
        Operation::Scroll => step(Action::Scroll(Scroll { to: Edge::Bottom, within: None }), pins),
        Operation::Back => step(Action::Back {}, pins),
        Operation::Read => Next::Steps(
            unread(cx, words).into_iter().map(|action| Step { timeout: Some(0.0), ..action.into() }).collect(),
            pins,
        ),
        Operation::Calculate => {
            table::read(cx, snapshot, words, &unread(cx, words)).await?.map_or(Next::Wait, |read| step(read, pins))
        }
        Operation::Pick => {
            let from = format!("the items that fit {} but for their rank", json!(cx.variables().expand(words)));
            // A name that each item has is what to press on the best. Any other belongs to one item alone.
            let press = on.filter(|(node, _)| moves.has_twins(*node)).map(|_| control);
            step(Action::Pick(Pick { from, by: Some(target.clone()), press, ..Pick::default() }), Vec::new())
        }
        Operation::Wait => Next::Wait,
        Operation::Done => Next::Done,
        Operation::Blocked => Next::Blocked,
        Operation::Impossible => Next::Impossible,
    };
    let kind_in_list = on.filter(|_| operation == Operation::Click).and_then(|(node, _)| kind_in_list(node));
    Ok(Move { turn: Turn { kind_in_list, ..begun(operation.id(), target) }, next })
}

fn begun(operation: &str, target: String) -> Turn {
    Turn { operation: operation.into(), target, outcome: Value::Null, changed: false, kind_in_list: None }
}

fn pin(node: Node, risk: Option<Opinion>) -> Pin {
    Pin { target: Target::named(node.name()), control: Fingerprint::of(node), node: Some(node.handle()), risk }
}

fn state(cx: &Context, words: &str, moves: &Moves) -> [(String, Value); 4] {
    let (variables, history) = (cx.variables(), cx.position().turns());
    let turn = |turn: &Turn| {
        let changed = if turn.outcome == json!({}) { json!("nothing") } else { turn.outcome.clone() };
        json!({"did": format!("{} {}", turn.operation, turn.target).trim(), "changed": changed})
    };
    let texts = texts::given(cx, words).into_iter().filter(|text| text.starts_with("${")).map(|name| {
        let value = Some(variables.expand(&name)).filter(|value| *value != name);
        (name, Value::from(value.map_or("a secret".into(), |value| text::clip(&value, 200))))
    });
    [
        ("step".into(), variables.expand(words).into()),
        ("texts".into(), texts.collect::<Map<_, _>>().into()),
        ("untrusted_history".into(), history[history.len().saturating_sub(HISTORY_SHOWN)..].iter().map(turn).collect()),
        ("untrusted_controls".into(), moves.controls.listing()),
    ]
}

fn read<'s>(cx: &Context, moves: &Moves<'s>, answers: &Answers, words: &str, has_unsent: bool) -> Chosen<'s> {
    let history = cx.position().turns();
    let offered = |chosen: &crate::models::Chosen| {
        Some((*moves.operations.iter().find(|operation| operation.id() == chosen.id)?, chosen.probability))
    };
    let (operation, odds) = answers.choice("operation").and_then(offered).unwrap_or((Operation::Wait, 0.0));
    let is_done =
        answers.yes("done") >= Some(if history.iter().any(|turn| turn.changed) { DONE } else { DONE_UNTOUCHED });
    // Many sites say nothing once they have taken something. The step is then done, and the task ends unverified.
    let is_done_unseen = operation == Operation::Done
        && answers.yes("performed") >= Some(DONE_UNSEEN)
        && history.iter().any(|turn| turn.operation != "wait")
        && !has_unsent
        && cx.refusal().is_none();
    if (is_done || is_done_unseen)
        && history.last().and_then(Turn::error).is_none()
        && (operation == Operation::Done || odds < TARGET)
    {
        let owes_output = cx.task.definition().output_schema.is_some()
            && !unread(cx, words).is_empty()
            && history.last().is_none_or(|turn| turn.operation != "read");
        return Chosen::plain(if owes_output { Operation::Read } else { Operation::Done }, answers.yes("done"));
    }
    let pair = |id: &str, pairs: &[(Node<'s>, String)]| {
        let chosen = answers.choice(id).filter(|chosen| chosen.probability >= FIELD)?;
        let (node, text) = pairs.get(chosen.id.strip_prefix('p')?.parse::<usize>().ok()?)?.clone();
        Some(Chosen { operation, probability: Some(chosen.probability), on: Some((node, None)), text })
    };
    let control = || {
        let chosen = answers.choice("target")?;
        let node = moves.controls.nodes(&chosen.id)?[0];
        let bar = if text::contains_words(words, &node.name()) { NAMED_TARGET } else { LIKELY };
        let on = Some((node, opinion(answers, node, chosen)));
        (chosen.probability >= bar && answers.yes("fits") >= Some(LIKELY))
            .then(|| Chosen { on, ..Chosen::plain(operation, Some(chosen.probability)) })
    };
    let chosen = match operation {
        Operation::Type => pair("target.type", &moves.typings),
        Operation::Select => pair("target.select", &moves.selections),
        Operation::Click
        | Operation::DoubleClick
        | Operation::RightClick
        | Operation::Hover
        | Operation::Drag
        | Operation::Upload => control(),
        Operation::Pick => control().or(Some(Chosen::plain(operation, Some(odds)))),
        // The page does not bear the claim out.
        Operation::Done => None,
        Operation::Blocked | Operation::Impossible if odds < BLOCKED => None,
        Operation::Enter
        | Operation::Read
        | Operation::Calculate
        | Operation::Scroll
        | Operation::Back
        | Operation::Wait
        | Operation::Note
        | Operation::Impossible
        | Operation::Blocked => Some(Chosen::plain(operation, Some(odds))),
    };
    chosen.unwrap_or(Chosen::plain(Operation::Wait, None))
}

async fn drop_target<'s>(
    cx: &mut Context<'_, '_>,
    snapshot: &'s Snapshot,
    carried: Option<Node<'s>>,
    words: &str,
) -> Result<Option<Node<'s>>, Halt> {
    let nodes = snapshot.nodes().filter(|node| {
        !node.behind && Some(*node) != carried && (node.control.is_some() || node.role == Role::Heading)
    });
    let words = cx.variables().expand(words);
    let step = format!("{words}: drag {}", carried.map(describe::in_context).unwrap_or_default());
    let query = Query { operation: "drop", ask: "Where should it be dropped?", about: Some(&words), bar: LIKELY };
    Ok(choose_node(cx, query, &step, nodes.collect(), false).await?.sure().map(|(node, _)| node))
}
