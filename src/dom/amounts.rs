//! The sums of money around a control, and what pressing it may charge.

use super::scopes::{is_item, is_section};
use super::snapshot::Node;
use crate::task::{Amount, Approval};
use crate::text::{self, Phrase};

const MAX_SHOWN: usize = 60;

fn is_total(amount: &Amount) -> bool {
    Phrase::Total.within(&amount.label).or(Phrase::Amount.within(&amount.label)).is_some()
}

/// A sum whose currency, if it shows one at all, is in its label.
fn bare_total(label: &str, figure: &str, language: &str) -> Option<Amount> {
    let value = text::number(figure, language).ok().filter(|_| !figure.contains(char::is_alphabetic))?;
    Some(Amount { label: text::clip(label.trim_end_matches([' ', ':']), 80), value, currency: String::new() })
        .filter(is_total)
}

pub fn amounts_in(scope: Node) -> Vec<Amount> {
    let text = scope.text_without(|part| part.struck);
    let (mut amounts, mut above) = (Vec::new(), "");
    for line in text.lines() {
        let found = text::amounts(line, scope.language());
        let mut from = 0;
        for money in &found {
            let tidy =
                |words: &str| words.trim_matches(|c: char| c.is_whitespace() || ":·-–—,(".contains(c)).to_owned();
            let beside = [tidy(&line[from..money.span.start]), tidy(above), tidy(&line[money.span.end..])];
            let label = text::clip(&beside.into_iter().find(|words| !words.is_empty()).unwrap_or_default(), 80);
            amounts.extend(money.value.map(|value| Amount { label, value, currency: money.currency.clone() }));
            from = money.span.end;
        }
        if let Some(at) = line.find(|c: char| c.is_ascii_digit()).filter(|_| found.is_empty()) {
            amounts.extend(bare_total(if at == 0 { above } else { &line[..at] }, &line[at..], scope.language()));
        }
        above = if found.is_empty() { line } else { "" };
    }
    let typed =
        scope.controls().filter_map(|(_, control)| bare_total(&control.name, control.value()?, scope.language()));
    amounts.extend(typed);
    // Totals come last.
    amounts.split_off(amounts.len().saturating_sub(MAX_SHOWN))
}

/// A button often stands in a form of its own, beside the summary that it pays for. An item has its own price.
pub fn amounts_paid_by(scope: Node) -> Vec<Amount> {
    let mut nearest = Vec::new();
    for outer in scope.lineage() {
        let amounts = amounts_in(outer);
        let is_priced_item = is_item(outer) && !is_section(outer) && amounts.iter().any(|amount| !is_aside(amount));
        if amounts.iter().any(is_total) || nearest.is_empty() && is_priced_item {
            return amounts;
        }
        if nearest.is_empty() {
            nearest = amounts;
        }
    }
    nearest
}

fn is_aside(amount: &Amount) -> bool {
    Phrase::Fee.within(&amount.label).is_some()
}

/// The most that the press may charge: the highest total or amount on the control, or with neither the highest of all.
/// Fees alone say nothing of it.
pub fn total(approval: &Approval) -> Option<f64> {
    let amounts = || approval.amounts.iter();
    let on_control = text::amounts(&approval.control.name, "").into_iter().filter_map(|money| money.value);
    let stated =
        amounts().filter(|amount| is_total(amount)).map(|amount| amount.value).chain(on_control).reduce(f64::max);
    stated.or_else(|| amounts().map(|amount| amount.value).reduce(f64::max).filter(|_| !amounts().all(is_aside)))
}
