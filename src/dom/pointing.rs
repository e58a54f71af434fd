//! The steps that would take what a person points at: a value, or the list around it.

use serde_json::{Map, Value};

use super::lines::lines;
use super::lists::choice::{Wanted, choose};
use super::lists::{List, fields};
use super::matching::find;
use super::snapshot::Node;
use super::sources::Request;
use super::tables::column;
use super::targets::{can_be_written, surroundings};
use super::values::{Reader, Shown};
use super::verdict::Verdict;
use crate::task::{Action, BrowserSettings, Extract, Preview, Read, Target, ValueKind};
use crate::text;
use crate::vault::Masker;

const PREVIEW_ROWS: usize = 5;
const MAX_LABEL_CHARS: usize = 60;
/// More lists than a person would count through.
const MAX_LISTS: usize = 20;

/// A target by which code alone reads this node's value, and that value.
pub fn label_for(node: Node, kind: ValueKind, browser: &BrowserSettings, masker: &Masker) -> Option<(Target, Value)> {
    let snapshot = node.snapshot;
    let all: Vec<_> = lines(snapshot).collect();
    let at = all.iter().position(|line| line.pieces().any(|(holder, _)| node.contains(holder)));
    let own = at.map(|at| &all[at]).into_iter().flat_map(|line| {
        let before =
            line.pieces().find(|(holder, _)| node.contains(*holder)).map(|(_, piece)| &line.text[..piece.start]);
        before.into_iter().chain(line.text.split_once(": ").map(|(label, _)| label))
    });
    let line = |at: Option<usize>| Some(all.get(at?)?.text);
    // A figure may have its label below it, but what is below a label is its value.
    let below = line(at.map(|at| at + 1))
        .filter(|below| node.text().contains(char::is_numeric) && !below.contains(char::is_numeric));
    let around = line(at.and_then(|at| at.checked_sub(1))).into_iter().chain(below);
    let named = node.control().filter(|control| control.field.is_some()).map(|control| control.name.as_str());
    let labels = named.into_iter().chain(column(node).map(Node::text)).chain(own).chain(around);
    let labels = labels.map(|label| label.trim_matches([' ', ':', '\t']));
    let labels: Vec<_> =
        labels.filter(|label| label.len() <= MAX_LABEL_CHARS && can_be_written(label, masker)).collect();
    let places: Vec<_> = [None].into_iter().chain(surroundings(node, masker).into_iter().map(Some)).collect();
    let worded = labels
        .iter()
        .flat_map(|label| places.iter().map(|within| Target { within: within.clone(), ..Target::named(*label) }));
    let by_id = node
        .markup
        .iter()
        .filter_map(|markup| markup.test_id.clone())
        .map(|id| Target { test_id: Some(id), ..Target::default() });
    // The value itself is no way to find it tomorrow.
    worded.filter(|what| what.within.as_deref() != Some(node.text())).chain(by_id).find_map(|what| {
        let request = Request { snapshot, what: &what, kind, reader: Reader::new(snapshot, browser) };
        let source = request.source(&|target, usage| find(snapshot, target, usage, |other| !other.behind)).sure()?;
        let is_it = source.node.contains(node) && source.text.contains(node.text()) || node.contains(source.node);
        let value = request.value(&source).ok().filter(|_| is_it)?;
        Some((what.clone(), value))
    })
}

/// `selector` serves where no label does.
pub fn read_for(node: Node, selector: &str, browser: &BrowserSettings, masker: &Masker) -> Option<Preview> {
    let shown = Shown::of(node).text;
    let is_password = node.control().is_some_and(|control| control.kind() == "password");
    let by_place = || (Target { css: Some(selector.into()), ..Target::default() }, shown.as_str().into());
    let (what, gives) = label_for(node, ValueKind::Text, browser, masker).unwrap_or_else(by_place);
    let into = record_name(what.name.as_deref(), "value");
    let step = Action::Read(Read { what, into, kind: ValueKind::Text }).into();
    (!is_password && gives != "").then_some(Preview { step, gives })
}

pub fn extract_for(node: Node, browser: &BrowserSettings, masker: &Masker) -> Option<Preview> {
    let best = |target: &Target, scope, score: &(dyn Fn(&List) -> usize + Sync)| match choose(
        node.snapshot,
        &Wanted { target, fields: &[], scope, score },
    ) {
        Verdict::Sure(list, _) => Some((list, true)),
        Verdict::Several(lists) => lists.into_iter().next().map(|list| (list, false)),
        Verdict::None => None,
    };
    // As `extract` scores them when it takes every column.
    let score = |list: &List| 1 + usize::from(list.has_header());
    let holds = |list: &List| if list.container.contains(node) { score(list) } else { 0 };
    let (list, _) = best(&Target::default(), Some(node), &holds).filter(|(list, _)| !list.rows.is_empty())?;

    let titles = list.names().into_iter().filter(|name| name.len() <= MAX_LABEL_CHARS && can_be_written(name, masker));
    let kind = Target::named(if list.has_header() { "the table" } else { "the list" });
    let counted = (1..=MAX_LISTS).map(|nth| Target { nth: Some(nth), ..kind.clone() });
    let finds_it = |what: &Target| {
        best(what, None, &score).is_some_and(|(found, is_sure)| is_sure && found.anchor() == list.anchor())
    };
    let what = titles.map(Target::named).chain([kind.clone()]).chain(counted).find(finds_it)?;

    let (today, keys) = (browser.today(), fields::keys(&list.columns));
    let columns = fields::every_column(&list, today);
    let rows = list.rows.iter().take(PREVIEW_ROWS).map(|row| {
        let cell = |(field, origin): &(fields::Field, _)| {
            let value =
                fields::value(row, &keys, origin, field, today).and_then(|shown| shown.value(field.kind, today).ok());
            (field.name.clone(), value.unwrap_or_default())
        };
        Value::from(Map::from_iter(columns.iter().map(cell)))
    });
    let into = record_name(what.name.as_deref().filter(|_| what.name != kind.name), "rows");
    Some(Preview { gives: rows.collect(), step: Action::Extract(Extract { what, into, ..Extract::default() }).into() })
}

/// Such as `order_number` for "Order number".
pub fn record_name(label: Option<&str>, otherwise: &str) -> String {
    const MAX_WORDS: usize = 4;
    let words = Vec::from_iter(text::words(label.unwrap_or_default()).into_iter().take(MAX_WORDS)).join("_");
    let name: String = words.chars().filter(|letter| letter.is_alphanumeric() || *letter == '_').take(40).collect();
    if name.starts_with(char::is_alphabetic) { name } else { otherwise.into() }
}
