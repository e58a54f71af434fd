//! What an approval shows, and whether one that was given still holds.

use indexmap::IndexMap;

use super::checkpoint::Grant;
use super::run::Run;
use crate::sight::Node;
use crate::task::{Amount, Approval, Consequence, ControlRef};
use crate::text::{self, Phrase};

const MAX_SHOWN: usize = 60;

/// A control's own form, dialog or section, or failing those the page.
pub fn scope_of(node: Node) -> Node {
    let form = node.control().and_then(|control| control.form);
    let own_form = node.screen.nodes().find(|other| Some(other.id) == form && other.world() == node.world());
    let bounds = |outer: &Node| {
        outer.in_front
            || outer.is_section()
            || outer.role == "main"
            || matches!(outer.role.as_str(), "row" | "listitem")
    };
    own_form.or_else(|| node.ancestors().find(bounds)).or_else(|| node.ancestors().last()).unwrap_or(node)
}

fn is_total(amount: &Amount) -> bool {
    Phrase::Total.within(&amount.label).or(Phrase::Amount.within(&amount.label)).is_some()
}

/// A sum whose currency, if it shows one at all, is in its label.
fn bare_total(label: &str, figure: &str, language: &str) -> Option<Amount> {
    let value = text::number(figure, language).ok().filter(|_| !figure.contains(char::is_alphabetic))?;
    Some(Amount { label: text::clip(label.trim_end_matches([' ', ':']), 80), value, currency: String::new() })
        .filter(is_total)
}

fn amounts_in(scope: Node) -> Vec<Amount> {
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
fn amounts_paid_by(scope: Node) -> Vec<Amount> {
    let mut nearest = Vec::new();
    for outer in scope.lineage() {
        let amounts = amounts_in(outer);
        let is_priced_item = outer.is_item() && !outer.is_section() && amounts.iter().any(|amount| !is_aside(amount));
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

/// Whether what was approved is what is about to be pressed.
pub fn covers(Grant { approval: given, context, max_amount }: &Grant, now: &Approval, context_now: &str) -> bool {
    let Some(limit) = max_amount else { return given == now && context == context_now };
    let unpriced = |words: &str| {
        let spans = text::amounts(words, "").into_iter().rev();
        spans.fold(words.to_owned(), |mut words, money| {
            words.replace_range(money.span, "");
            words
        })
    };
    let shape = |approval: &Approval, context: &str| {
        let currencies: Vec<_> = approval.amounts.iter().map(|amount| amount.currency.clone()).collect();
        (
            approval.consequence,
            approval.control.role.clone(),
            unpriced(&approval.control.name),
            unpriced(context),
            currencies,
        )
    };
    let is_affordable = given.amounts == now.amounts || total(now).is_some_and(|amount| amount <= *limit);
    shape(given, context) == shape(now, context_now)
        && given.site == now.site
        && given.form == now.form
        && is_affordable
}

/// Whether a dialog stays within what was granted for the press that raised it.
pub fn asks_no_more(grant: &Grant, dialog: &Approval) -> bool {
    if dialog.consequence != Consequence::Payment {
        return true;
    }
    let most = total(&grant.approval).or(grant.max_amount);
    let is_dearer = total(dialog).zip(most).is_some_and(|(amount, most)| amount > most);
    grant.approval.consequence != Consequence::Irreversible && !is_dearer
}

impl Run<'_> {
    pub fn approval_for(&self, node: Node, control: ControlRef, consequence: Consequence) -> Approval {
        let scope = scope_of(node);
        let mut form = IndexMap::new();
        if let Some(dialog) = &node.screen.dialog {
            form.insert("Question".to_owned(), text::clip(&self.masker.mask(&dialog.message), 500));
        }
        for (_, control) in scope.controls() {
            let value = control
                .value()
                .filter(|value| !value.is_empty())
                .or((control.checked == Some(true)).then_some("checked"));
            if let Some(value) = value.filter(|_| form.len() < MAX_SHOWN) {
                let name = self.masker.mask(&control.name);
                let label = if form.contains_key(&name) { format!("{name} ({})", form.len() + 1) } else { name };
                form.insert(label, text::clip(&self.masker.mask(value), 200));
            }
        }
        let amounts = if consequence == Consequence::Payment { amounts_paid_by(scope) } else { amounts_in(scope) };
        Approval { consequence, control, site: node.host(), form, amounts }
    }
}
