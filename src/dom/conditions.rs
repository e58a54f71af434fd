//! Whether a page meets a condition.

use std::collections::HashMap;

use super::matching::{self, Grade, Use};
use super::role::Role;
use super::snapshot::{Node, Snapshot};
use super::steppers::{self, Progress};
use crate::task::{Condition, Target};
use crate::text::{self, Difference, Named, Phrase, Stance, Wanted};

/// A page with more text than this has content of its own, whatever its heading or its status says.
const ERROR_PAGE_BYTES: usize = 3000;

/// What the judge said of each condition in words.
pub type Odds<'c> = HashMap<&'c str, f64>;

/// `None` where the page or the judge leaves it open, so that `not` cannot turn a doubt into a yes.
pub fn evaluate(condition: &Condition, snapshot: &Snapshot, odds: &Odds, bar: f64) -> Option<bool> {
    let settled_by = |parts: &[Condition], decisive: bool| {
        let verdicts: Vec<_> = parts.iter().map(|part| evaluate(part, snapshot, odds, bar)).collect();
        if verdicts.contains(&Some(decisive)) {
            Some(decisive)
        } else {
            (!verdicts.contains(&None)).then_some(!decisive)
        }
    };
    match condition {
        Condition::Text(words) => shows(snapshot, words),
        Condition::Url(part) => Some(
            snapshot.url.contains(part.as_str())
                || percent_encoding::percent_decode_str(&snapshot.url).decode_utf8_lossy().contains(part.as_str()),
        ),
        Condition::Control(target) => has_control(snapshot, target),
        Condition::Expr(_, holds) => *holds,
        Condition::Judged(words) => odds.get(words.as_str()).map(|probability| *probability >= bar),
        Condition::Not(inner) => evaluate(inner, snapshot, odds, bar).map(|holds| !holds),
        Condition::All(parts) => settled_by(parts, false),
        Condition::Any(parts) => settled_by(parts, true),
    }
}

fn shows(snapshot: &Snapshot, words: &str) -> Option<bool> {
    let wanted = Wanted::new(words);
    let language = snapshot.frames.first().map_or("", |frame| &frame.language);
    let steps = steppers::unproven(snapshot);
    let stance = text::stance_in(&wanted, &statements(snapshot, &steps), language);
    let may_be_reached = |(step, progress): &(Node, Progress)| {
        *progress == Progress::Unknown && text::stance_in(&wanted, step.text(), language).is_some()
    };
    match stance {
        Some(Stance::Stated) => Some(true),
        Some(Stance::Doubtful) => None,
        _ if steps.iter().any(may_be_reached) => None,
        Some(Stance::Denied) => Some(false),
        None => absent(snapshot),
    }
}

/// The page's text without these steps. Buttons stand apart from it, so that "No" does not negate its neighbour.
fn statements(snapshot: &Snapshot, steps: &[(Node, Progress)]) -> String {
    let is_apart = |node: &Node| {
        node.control().is_some_and(|control| match control.role {
            Role::Link => node
                .previous_sibling()
                .is_some_and(|before| before.control.is_some() && before.range.end == node.range.start),
            _ => !control.implicit && !node.text().is_empty(),
        })
    };
    let edges = snapshot.nodes().filter(is_apart).flat_map(|node| [node.range.start, node.range.end]).map(|at| at..at);
    let mut cuts: Vec<_> = edges.chain(steps.iter().map(|(step, _)| step.range.clone())).collect();
    cuts.sort_by_key(|cut| cut.start);
    let (mut kept, mut from) = (String::with_capacity(snapshot.text.len()), 0);
    for cut in cuts {
        if cut.start >= from {
            kept.push_str(&snapshot.text[from..cut.start]);
            kept.push(text::BREAK);
        }
        from = from.max(cut.end);
    }
    kept + &snapshot.text[from..]
}

fn has_control(snapshot: &Snapshot, target: &Target) -> Option<bool> {
    if let Some(matches) = matching::find(snapshot, target, Use::Press, |_| true) {
        let steps = steppers::unproven(snapshot);
        let is_label = |node: &Node| node.control.is_none() && steps.iter().any(|(step, _)| step.contains(*node));
        if matches.grade >= Grade::Text && !matches.nodes.iter().all(is_label) {
            return Some(true);
        }
    }
    // "Delete project" may or may not be the "Delete" that was meant.
    let wanted = Wanted::new(target.name.as_deref().unwrap_or_default());
    let may_be_it = |name: &str| {
        text::normalize(name).starts_with(&(text::normalize(wanted.words) + " "))
            && wanted.difference(name, Named::Action) == Difference::Unknown
    };
    let buttons = snapshot
        .controls()
        .filter(|(_, control)| control.role == Role::Button && !control.implicit && may_be_it(&control.name));
    let buttons: Vec<_> = buttons.map(|(node, _)| node).collect();
    let unnamed = Target { name: None, nth: None, ..target.clone() };
    if !buttons.is_empty()
        && target.nth.is_none()
        && matching::find(snapshot, &unnamed, Use::Press, |node| buttons.contains(&node)).is_some()
    {
        return None;
    }
    absent(snapshot)
}

/// That something is missing from an error page says nothing of the page that should have come.
fn absent(snapshot: &Snapshot) -> Option<bool> {
    (!is_error_page(snapshot)).then_some(false)
}

pub fn is_error_page(snapshot: &Snapshot) -> bool {
    let heading = || snapshot.nodes().find(|node| node.role == Role::Heading).map(Node::text);
    let title = heading().or(snapshot.text().lines().next()).unwrap_or_default();
    // A sign-in form or one with mistakes comes with 401, 403 or 422, and is a page like any other.
    snapshot.text.len() <= ERROR_PAGE_BYTES
        && (matches!(snapshot.status, 404 | 410 | 429 | 500..)
            || [title, &snapshot.title].into_iter().any(|words| Phrase::ErrorPage.within(words).is_some()))
}

pub fn in_words(condition: &Condition) -> Vec<&str> {
    match condition {
        Condition::Judged(words) => vec![words],
        Condition::Not(inner) => in_words(inner),
        Condition::All(parts) | Condition::Any(parts) => parts.iter().flat_map(in_words).collect(),
        _ => Vec::new(),
    }
}

/// Whether it is the sort of thing that a page says when it has taken something, such as "Saved".
pub fn is_acknowledgement(condition: &Condition) -> bool {
    matches!(condition, Condition::Text(words) if Phrase::Acknowledgement.is_in(words))
}

/// Whether it asks only for things to be there, which a page that is still changing can already prove.
pub fn is_positive(condition: &Condition) -> bool {
    match condition {
        Condition::Not(_) | Condition::Judged(_) => false,
        Condition::All(parts) | Condition::Any(parts) => parts.iter().all(is_positive),
        _ => true,
    }
}
