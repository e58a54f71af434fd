//! The row of labels that shows how far a checkout or a wizard has come.

use super::role::Role;
use super::snapshot::{Node, Snapshot};

const STEPS: std::ops::RangeInclusive<usize> = 2..=12;
/// Longer items are instructions, which are often numbered and called steps too.
const MAX_LABEL_WORDS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Progress {
    /// It comes after the current step.
    Ahead,
    /// Nothing shows which step is the current one.
    Unknown,
}

/// The steps that the page does not show as reached. Their labels are there whatever has happened.
pub fn unproven(snapshot: &Snapshot) -> Vec<(Node<'_>, Progress)> {
    let is_label = |step: &Node| step.text().split_whitespace().nth(MAX_LABEL_WORDS).is_none();
    let has = |step: &Node, test: &dyn Fn(Node) -> bool| step.subtree().take(4).any(test);
    let mut found = Vec::new();
    for list in snapshot.nodes() {
        let worded = list.children().filter(|step| step.text().contains(char::is_alphabetic));
        let steps: Vec<_> = worded.take(STEPS.end() + 1).collect();
        if !STEPS.contains(&steps.len()) || !steps.iter().all(|step| step.tag == steps[0].tag && is_label(step)) {
            continue;
        }
        let is_called_so = list.has_class(&["stepper", "steps", "progress", "progressbar", "tracker"])
            || steps.iter().all(|step| step.has_class(&["step"]))
            || list.role == Role::ProgressBar;
        let stated = steps.iter().rposition(|step| has(step, &|part| part.current_step)).filter(|_| {
            steps[0].tag != "div"
                || steps.iter().all(|step| step.looks_like(steps[0]) || has(step, &|part| part.current_step))
        });
        let is_reached = |part: Node| part.has_class(&["active", "current", "done", "complete", "completed"]);
        let shown =
            || steps.iter().rposition(|step| has(step, &is_reached)).filter(|_| is_called_so || list.tag == "ol");
        match stated.or_else(shown) {
            Some(at) => found.extend(steps[at + 1..].iter().map(|step| (*step, Progress::Ahead))),
            None if is_called_so => found.extend(steps.iter().map(|step| (*step, Progress::Unknown))),
            None => {}
        }
    }
    found
}
