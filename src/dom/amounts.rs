//! The sums of money around a control, and what pressing it may charge.

use std::collections::BTreeSet;

use super::scopes::{is_item, is_section, scope_of};
use super::snapshot::Node;
use super::surroundings::{Surroundings, is_dialog};
use crate::task::{Amount, Approval};
use crate::text::{self, Action, Phrase};

const MAX_SHOWN: usize = 60;
/// A cell with more in it than this is neither a bare figure nor a bare currency.
const MAX_FIGURE_BYTES: usize = 16;

/// Why the most that a press may charge cannot be told.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    Unreadable,
    SeveralCurrencies,
    Recurs,
    /// The page says that more will be added.
    NotFinal,
}

/// The most that a press may charge, once.
#[derive(Debug, Clone, PartialEq)]
pub struct Price {
    pub value: f64,
    /// Its ISO code, or the sign if that has none. Empty if the page shows neither.
    pub currency: String,
}

/// The amounts in a part of the page.
#[derive(Default)]
struct Figures {
    amounts: Vec<Amount>,
    /// An amount has two readings, or a total has no figure.
    has_unreadable: bool,
}

fn is_total(label: &str) -> bool {
    [Phrase::Total, Phrase::Amount, Phrase::Charge].iter().any(|phrase| phrase.is_in(label))
}

fn is_fee(amount: &Amount) -> bool {
    Phrase::Fee.is_in(&amount.label)
}

/// A sum whose currency, if it shows one at all, is in its label.
fn bare_total(label: &str, figure: &str, language: &str) -> Option<Amount> {
    let is_called = Phrase::Total.is_in(label) || Phrase::Amount.is_in(label);
    let value = text::number(figure, language).ok().filter(|_| is_called && !figure.contains(char::is_alphabetic))?;
    let signs = text::amounts(&format!("{}1", label.trim_end_matches([' ', ':', ')'])), language);
    let currency = signs.into_iter().next_back().map(|money| money.currency).unwrap_or_default();
    Some(Amount { label: text::clip(label.trim_end_matches([' ', ':']), 80), value, currency })
}

/// The scope's lines, with a currency that stands alone in its cell joined to its figure.
fn priced_lines(scope: Node) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for line in scope.text_without(|part| part.struck).lines() {
        let is_whole =
            |joined: &str| text::amounts(joined, "").first().is_some_and(|money| money.span.len() == joined.len());
        let is_half = |half: &str| half.len() <= MAX_FIGURE_BYTES && text::amounts(half, "").is_empty();
        match lines.last_mut() {
            Some(last) if is_half(last) && is_half(line) && is_whole(&format!("{last} {line}")) => {
                last.extend([" ", line])
            }
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}

fn figures_in(scope: Node) -> Figures {
    let (lines, language) = (priced_lines(scope), scope.language());
    let (mut figures, mut above) = (Figures::default(), "");
    for (at, line) in lines.iter().enumerate() {
        let found = text::amounts(line, language);
        let mut from = 0;
        for money in &found {
            let tidy =
                |words: &str| words.trim_matches(|c: char| c.is_whitespace() || ":·-–—,(".contains(c)).to_owned();
            let beside = [tidy(&line[from..money.span.start]), tidy(above), tidy(&line[money.span.end..])];
            let label = text::clip(&beside.into_iter().find(|words| !words.is_empty()).unwrap_or_default(), 80);
            let value = money.value.or_else(|| text::grouped_amount(&line[money.span.clone()], &money.currency));
            figures.has_unreadable |= value.is_none();
            figures.amounts.extend(value.map(|value| Amount { label, value, currency: money.currency.clone() }));
            from = money.span.end;
        }
        if found.is_empty() {
            let digit = line.find(|c: char| c.is_ascii_digit());
            let bare =
                digit.and_then(|at| bare_total(if at == 0 { above } else { &line[..at] }, &line[at..], language));
            // The line below a bare "Total" is its figure, unless the two head a table's columns.
            let label = line.split(':').next().unwrap_or_default();
            let has_figure_below = lines.get(at + 1).is_some_and(|below| below.contains(char::is_numeric));
            let is_figure = digit == Some(0) && Phrase::Total.is(above) || digit.is_some() && Phrase::Total.is(label);
            let lacks_figure = Phrase::Total.is(label) && !has_figure_below && !is_column(scope, line);
            figures.has_unreadable |= bare.is_none() && (is_figure || lacks_figure);
            figures.amounts.extend(bare);
        }
        above = if found.is_empty() { line } else { "" };
    }
    for (_, control) in scope.controls() {
        let Some(value) = control.value().filter(|value| !value.is_empty()) else { continue };
        let shown = text::amounts(value, language).into_iter().filter_map(|money| {
            Some(Amount { label: control.name.clone(), value: money.value?, currency: money.currency })
        });
        let typed: Vec<_> = shown.chain(bare_total(&control.name, value, language)).take(1).collect();
        figures.has_unreadable |= typed.is_empty() && Phrase::Amount.is_in(&control.name);
        figures.amounts.extend(typed);
    }
    // Totals come last.
    figures.amounts.drain(..figures.amounts.len().saturating_sub(MAX_SHOWN));
    figures
}

fn is_column(scope: Node, line: &str) -> bool {
    let heads = |cell: Node| cell.parent().is_some_and(|row| row.children().all(|cell| cell.tag == "th"));
    scope.subtree().any(|cell| cell.tag == "th" && cell.text() == line && heads(cell))
}

pub fn amounts_in(scope: Node) -> Vec<Amount> {
    figures_in(scope).amounts
}

/// A button often stands in a form of its own, beside the summary that it pays for. An item has its own price, and
/// so has a dialog.
fn paid_scope(node: Node) -> (Node, Figures) {
    let mut nearest = None;
    for outer in scope_of(node).lineage() {
        let figures = figures_in(outer);
        let has_price = figures.amounts.iter().any(|amount| !is_fee(amount));
        let is_own_price = has_price && (is_dialog(outer) || nearest.is_none() && is_item(outer) && !is_section(outer));
        if is_own_price || figures.has_unreadable || figures.amounts.iter().any(|amount| is_total(&amount.label)) {
            return (outer, figures);
        }
        // With no total anywhere, every price on the page may be part of it.
        if !figures.amounts.is_empty() {
            nearest = Some((outer, figures));
        }
    }
    nearest.unwrap_or((node, Figures::default()))
}

/// For a dialog, its own amounts come after the totals of the page that it is about.
pub fn amounts_paid_by(node: Node) -> Vec<Amount> {
    let (scope, Figures { amounts, .. }) = paid_scope(node);
    let page = scope.ancestors().last().filter(|_| is_dialog(scope)).map(amounts_in).unwrap_or_default();
    let mut totals: Vec<_> = page.into_iter().filter(|amount| Phrase::Total.is_in(&amount.label)).collect();
    totals.retain(|total| amounts.iter().all(|own| own.value != total.value));
    [totals, amounts].concat()
}

/// The most that the press may charge, going by what its approval shows.
pub fn total(approval: &Approval) -> Option<f64> {
    most(&approval.amounts, &approval.control.name)
}

/// The highest amount that is paid, or with no total their sum. Fees alone say nothing of it.
fn most(amounts: &[Amount], label: &str) -> Option<f64> {
    let on_control = text::amounts(label, "").into_iter().filter_map(|money| money.value).reduce(f64::max);
    let is_paid = |amount: &&Amount| is_total(&amount.label) || !Phrase::NotPaid.is_in(&amount.label);
    let totals = || amounts.iter().filter(|amount| is_total(&amount.label)).map(|amount| amount.value);
    let Some(last) = amounts.iter().rposition(|amount| is_total(&amount.label)) else {
        let sum = amounts.iter().filter(is_paid).map(|amount| amount.value.abs()).sum();
        return on_control.or(Some(sum).filter(|_| !amounts.iter().filter(is_paid).all(is_fee)));
    };
    // Only a discount explains a line that is higher than the total below it.
    let is_reduced = amounts[..last].iter().any(|amount| amount.value < 0.0 || Phrase::Discount.is_in(&amount.label));
    let counted = amounts[if is_reduced { last } else { 0 }..].iter().filter(is_paid).map(|amount| amount.value.abs());
    counted.chain(totals()).chain(on_control).reduce(f64::max)
}

/// What a press on a control of this label will charge, if that is sure.
pub fn price_of(node: Node, label: &str) -> Result<Price, Doubt> {
    let (scope, figures) = paid_scope(node);
    let around = Surroundings::of(node, |action| action >= Action::Advances && action != Action::Removes);
    let said = format!("{label}\n{}\n{}", around.all, if scope.parent().is_some() { scope.text() } else { "" });
    let language = node.language();

    let on_control = text::amounts(label, language);
    let signs =
        figures.amounts.iter().map(|amount| &amount.currency).chain(on_control.iter().map(|money| &money.currency));
    let stated = text::currency_codes_in(&said);
    // "Prices are in CAD" says which dollars.
    let is_explained = |sign: &str| sign.is_empty() || stated.iter().any(|code| text::is_sign_of(sign, code));
    let signs = signs.filter(|sign| !is_explained(sign)).map(|sign| text::currency_code(sign, language));
    let currencies: BTreeSet<&str> = signs.chain(stated.iter().copied()).collect();
    if currencies.len() > 1 {
        return Err(Doubt::SeveralCurrencies);
    }
    if recurs(&said, label, language) {
        return Err(Doubt::Recurs);
    }
    if Phrase::MoreToPay.is_in(&said) {
        return Err(Doubt::NotFinal);
    }
    let has_total = !on_control.is_empty() || figures.amounts.iter().any(|amount| is_total(&amount.label));
    let is_several = |(_, control): (Node, &super::Control)| {
        control.value().and_then(|value| value.parse::<u8>().ok()).is_some_and(|count| count > 1)
    };
    let is_unread = figures.has_unreadable
        || on_control.iter().any(|money| money.value.is_none())
        || !has_total && scope.controls().any(is_several);
    let value = most(&figures.amounts, label).filter(|_| !is_unread).ok_or(Doubt::Unreadable)?;
    Ok(Price { value, currency: currencies.first().copied().unwrap_or_default().to_owned() })
}

/// Whether an amount comes with a period, or the page says that the charge is made again.
fn recurs(said: &str, label: &str, language: &str) -> bool {
    let lines: Vec<&str> = said.lines().collect();
    let has_period = |at: usize| {
        let prices = text::amounts(lines[at], language);
        let after = |end: usize| format!("{} {}", &lines[at][end..], lines.get(at + 1).unwrap_or(&""));
        let is_per =
            |after: String| after.trim_start().strip_prefix(['/', '／']).is_some_and(|unit| Phrase::Period.is_in(unit));
        let near = &lines[at.saturating_sub(1)..lines.len().min(at + 2)];
        prices.iter().any(|money| is_per(after(money.span.end)))
            || !prices.is_empty() && near.iter().any(|line| Phrase::Recurs.is_in(line))
    };
    Phrase::Renews.is_in(said) || Phrase::Subscribes.is_in(label) || (0..lines.len()).any(has_period)
}
