//! Whether a column's header is a field's own, or only a neighbour's.

use std::collections::BTreeSet;

use super::meaning::{singular, stem, unified};
use super::vocabulary::list;
use super::{Fit, fit, words};

/// How a header answers to a field, worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum HeaderFit {
    /// One says more than the other, and that may make it another thing: "Tax amount" for "amount".
    Qualified,
    /// It narrows a field that is named only by its kind: "Posting date" for "date".
    Narrower,
    /// Another word for the same: "Cost" for "price".
    Kindred,
    /// It differs by a word that says it is a code: "Invoice no." for "invoice".
    Coded,
    /// It differs by a unit, a word for the kind of value, or what the list is of: "Invoice amount" among invoices.
    Harmless,
    Same,
    /// The same, symbols and brackets included.
    Exact,
}

/// What a column is read as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Text,
    Number,
    Date,
}

/// The line of the harmless words that are for codes.
const CODES: usize = 3;

type Terms = BTreeSet<String>;

fn spaced(name: &str) -> String {
    let mut spaced = String::new();
    for mark in name.chars() {
        match mark {
            '%' => spaced.push_str(" percent "),
            '#' | '№' => spaced.push_str(" number "),
            _ if mark.is_uppercase() && spaced.ends_with(char::is_lowercase) => spaced.extend([' ', mark]),
            _ => spaced.push(mark),
        }
    }
    spaced
}

fn terms(name: &str) -> Terms {
    let mut all = unified(&words(&spaced(name)));
    if all.len() > 1 {
        list("header filler").take(&mut all);
    }
    let synonyms = list("header synonyms");
    all.iter()
        .map(|word| synonyms.whole(word).map_or_else(|| singular(word), |entry| synonyms.head(entry.line).into()))
        .collect()
}

/// How `header` answers to `field`, in a list whose rows are called by one of the `subjects`.
pub fn header_fit(field: &str, header: &str, content: Content, subjects: &[String]) -> Option<HeaderFit> {
    if field.replace('_', " ").to_lowercase() == header.to_lowercase() {
        return Some(HeaderFit::Exact);
    }
    let (wanted, shown) = (terms(field), terms(header));
    if shown.is_empty() {
        return None;
    }
    if wanted == shown || fit(&spaced(field), &spaced(header)) > Some(Fit::Part) {
        return Some(HeaderFit::Same);
    }
    let unnoted = header.split_once(['(', '[']).map(|(bare, _)| terms(bare)).filter(|bare| !bare.is_empty());
    let subjects: Terms = subjects.iter().flat_map(|subject| terms(subject)).collect();
    let line = |word: &String| list("harmless in a header").whole(word).map(|entry| entry.line);
    let by_terms = |shown: &Terms| {
        // "Due" and "Due date" share a word as it is, "Issued" and "Issue date" by its stem.
        let spare = |these: &Terms, those: &Terms| -> Vec<String> {
            let is_shared = |word: &String| those.iter().any(|other| stem(word) == stem(other));
            these.iter().filter(|word| !is_shared(word)).cloned().collect()
        };
        let (lacked, added) = (spare(&wanted, shown), spare(shown, &wanted));
        if lacked.len() == wanted.len() {
            return None;
        }
        let differing = || lacked.iter().chain(&added).filter(|word| !subjects.contains(*word));
        let is_one_sided = lacked.is_empty() || added.is_empty();
        Some(if is_one_sided && differing().all(|word| line(word) == Some(content as usize)) {
            HeaderFit::Harmless
        } else if content != Content::Date && differing().all(|word| line(word) == Some(CODES)) {
            HeaderFit::Coded
        } else if lacked.is_empty() && list("generic fields").whole(field).is_some() {
            HeaderFit::Narrower
        } else if is_one_sided {
            HeaderFit::Qualified
        } else {
            return None;
        })
    };
    let family = |name: &str| list("kindred headers").whole(name.split(['(', '[']).next()?).map(|entry| entry.line);
    let kindred = (family(field).is_some() && family(field) == family(header)).then_some(HeaderFit::Kindred);
    // "First name" is one term, and is still near "name".
    let part = (fit(field, header) == Some(Fit::Part)).then_some(HeaderFit::Qualified);
    // "Payee / Narration" holds either.
    let either = header.split('/').any(|side| terms(side) == wanted).then_some(HeaderFit::Narrower);
    [by_terms(&shown), unnoted.as_ref().and_then(by_terms), kindred, either, part].into_iter().flatten().max()
}

/// Whether a field's name says that it is a code, such as an id or a number.
pub fn names_a_code(field: &str) -> bool {
    terms(field).iter().any(|word| list("harmless in a header").whole(word).is_some_and(|entry| entry.line == CODES))
}

/// Whether a class names this field, and not a neighbour as `old-price` does.
pub fn class_names(class: &str, field: &str) -> bool {
    let (wanted, shown) = (terms(field), terms(class));
    wanted.is_subset(&shown) && shown.difference(&wanted).all(|word| list("qualifies a class").whole(word).is_none())
}

/// Whether a header names a fee, a saving or a former price, and so not what a row costs.
pub fn is_extra(header: &str) -> bool {
    let bare = header.split(['(', '[']).next().unwrap_or_default();
    list("before an aside").is_in(bare) || list("before a saving").is_in(bare)
}
