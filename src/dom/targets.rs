//! The shortest target, in a person's words, that finds one node alone. Each is checked by looking for it.

use std::collections::HashMap;

use super::control::Control;
use super::matching::{Use, find};
use super::scopes::{groups, is_item};
use super::snapshot::{Node, Snapshot};
use crate::task::{Target, template};
use crate::text;
use crate::vault::Masker;

/// How many of a row's texts are tried as its name, and how long one may be.
const MAX_ROW_TEXTS: usize = 4;
const MAX_WORDS_CHARS: usize = 80;
const ROW_LEVELS: usize = 8;
/// How many namesakes around a place are tried, as `nth` may count some that others hide.
const MAX_PLACES: usize = 500;

/// What a step would do with the node.
pub fn usage_of(node: Node) -> Use {
    match node.control() {
        Some(control) if control.kind() == "file" => Use::Upload,
        Some(control) if control.kind() == "select" => Use::Choose,
        Some(control) if control.field.is_some() => Use::Fill,
        Some(control) if control.is_toggle() => Use::Toggle,
        _ => Use::Press,
    }
}

/// Whether words from the page can stand in a step as they are.
pub fn can_be_written(words: &str, masker: &Masker) -> bool {
    words.contains(char::is_alphanumeric) && template::names(words).next().is_none() && masker.mask(words) == words
}

/// Words come first, then a test id, then CSS, and only then a place among its twins.
pub fn target_for(node: Node, usage: Use, masker: &Masker) -> Option<Target> {
    let found = |target: &Target| {
        find(node.snapshot, target, usage, |other| other.behind == node.behind).map(|found| found.nodes)
    };
    let is_alone = |target: &Target| found(target).is_some_and(|nodes| nodes == [node]);
    let name = Some(node.name()).filter(|name| can_be_written(name, masker));
    let role = node.control().map(|control| control.role.to_string());
    let named = Target { role: role.clone().filter(|_| name.is_none()), name: name.clone(), ..Target::default() };
    let with_role = Target { role, ..named.clone() };
    let has_words = named != Target::default();

    // "Basket (2)" is another name tomorrow.
    let lasting = name.as_deref().and_then(without_count).map(Target::named);
    let plain = lasting.into_iter().chain(name.iter().flat_map(|_| [named.clone(), with_role.clone()]));
    let placed = std::iter::once_with(|| surroundings(node, masker)).flatten().filter(|_| has_words);
    let placed = placed.map(|words| Target { within: Some(words), ..named.clone() });
    let markup = node.markup.iter().flat_map(|markup| {
        let by_id = markup.test_id.clone().filter(|id| can_be_written(id, masker));
        let by_css = markup.selector.clone().filter(|css| can_be_written(css, masker));
        [Target { test_id: by_id, ..Target::default() }, Target { css: by_css, ..Target::default() }]
    });
    let counted = [named.clone(), with_role.clone(), Target { name: None, ..with_role.clone() }];
    let counted = counted.into_iter().filter(|target| *target != Target::default()).filter_map(|target| {
        let is_twin = |other: &Node| {
            other.behind == node.behind
                && other.control.is_some() == node.control.is_some()
                && (target.role.is_none() || other.shown_role() == node.shown_role())
                && (target.name.is_none() || other.name() == node.name())
        };
        let guess = node.snapshot.nodes().take(node.index).filter(is_twin).count() + 1;
        let at = |nth| Target { nth: Some(nth), ..target.clone() };
        let earlier = |nth: &usize| found(&at(*nth)).is_some_and(|nodes| nodes[0].index < node.index);
        Some(at(guess))
            .filter(&is_alone)
            .or_else(|| Some(at(Vec::from_iter(1..=MAX_PLACES).partition_point(earlier) + 1)))
    });
    plain.chain(placed).chain(markup.filter(Target::uses_markup)).chain(counted).find(&is_alone)
}

/// The target of each control, in page order. Searching takes a pass over the page, so only `searches` controls whose
/// name is not enough get one, and those in the window first.
pub fn targets_for(snapshot: &Snapshot, masker: &Masker, searches: usize, height: f64) -> Vec<Option<Target>> {
    let mut bearers = HashMap::<String, usize>::new();
    snapshot.controls().for_each(|(_, control)| *bearers.entry(text::normalize(&control.name)).or_default() += 1);
    let is_enough = |node: Node, control: &Control| {
        let shows_it = node.text().is_empty() || node.text() == control.name;
        shows_it
            && bearers[&text::normalize(&control.name)] == 1
            && can_be_written(&control.name, masker)
            && without_count(&control.name).is_none()
    };
    let controls: Vec<_> = snapshot.controls().collect();
    let mut targets: Vec<_> = controls
        .iter()
        .map(|(node, control)| is_enough(*node, control).then(|| Target::named(&control.name)))
        .collect();
    let mut open: Vec<_> = (0..controls.len()).filter(|at| targets[*at].is_none()).collect();
    open.sort_by_key(|at| (controls[*at].0.behind, !(0.0..height).contains(&controls[*at].1.rect().y)));
    for at in open.into_iter().take(searches) {
        targets[at] = target_for(controls[at].0, usage_of(controls[at].0), masker);
    }
    targets
}

fn without_count(name: &str) -> Option<&str> {
    let (words, count) = name.strip_suffix(')')?.rsplit_once('(')?;
    count.parse::<u32>().ok().map(|_| words.trim_end()).filter(|words| !words.is_empty())
}

/// Words that may name its row, card or section, the likeliest first.
pub fn surroundings(node: Node, masker: &Masker) -> Vec<String> {
    let rows = node.ancestors().take(ROW_LEVELS).filter(|outer| is_item(*outer) && outer.text() != node.text()).take(2);
    let texts = rows.flat_map(|row| {
        let is_button =
            |part: Node| part == node || part.control().is_some_and(|control| !control.is_link() && !control.implicit);
        let mut texts: Vec<_> = row
            .runs()
            .filter(|(holder, _)| !holder.lineage().take_while(|outer| *outer != row).any(is_button))
            .collect();
        texts.truncate(MAX_ROW_TEXTS * 2);
        // A heading names its card, and a bare figure may be a row's number for today.
        texts.sort_by_key(|(holder, words)| {
            (
                holder.lineage().take(3).all(|outer| outer.role != super::Role::Heading),
                !words.contains(char::is_alphabetic),
            )
        });
        texts.into_iter().take(MAX_ROW_TEXTS).map(|(_, words)| words.trim().to_owned())
    });
    let fits = |words: &String| {
        words.chars().count() <= MAX_WORDS_CHARS && !words.ends_with('…') && can_be_written(words, masker)
    };
    texts.chain(groups(node)).filter(fits).collect()
}
