//! The signs that accountants put around a number: brackets, a minus apart or behind, CR and DR.

use super::hints::Hints;
use super::locale;
use super::parts::{Kind, Part, may_be_currency};
use super::vocabulary::list;

const MINUSES: [char; 3] = ['-', '−', '–'];
const CRORE: f64 = 1e7;
const KEPT: &[f64] = &[1.0];
const NEGATED: &[f64] = &[-1.0];
const EITHER: &[f64] = &[1.0, -1.0];

/// What a number that shows no plain minus is multiplied by. There are two factors if the page does not say which.
pub(super) fn factors(part: &Part, hints: &Hints) -> &'static [f64] {
    if let Some(factors) = by_ledger_mark(part, hints) {
        return factors;
    }
    // "(3)" may be a count and "- 3 apples" an item of a list, but no sum is written so.
    let is_sum = part.kind != Kind::Plain || part.shown().contains(['.', ',', ' ']);
    if part.is_in_accounting_brackets() {
        let asked = Kind::asked_by(hints.label);
        let is_loss = is_sum || asked.map_or(hints.column.leaves_unmarked, |kind| kind != Kind::Plain);
        return if is_loss { NEGATED } else { EITHER };
    }
    let lead = part.text[..part.span.start].trim();
    let leads_minus = lead.strip_prefix(MINUSES).is_some_and(may_be_currency) && (is_sum || !part.after.contains(char::is_alphabetic) || lead.starts_with('−'))
        // After a script with no case, such as an Arabic currency, a hyphen joins no code.
        || part.before.strip_suffix(MINUSES).is_some_and(|before| part.is_first_in_line() && !before.is_ascii() && !before.contains(|mark: char| mark.is_lowercase() || mark.is_uppercase()));
    // "1,200.00-" and "1.200,00- €", but not "10-20" or "£5 - TBC".
    let trail = part.after.trim().strip_prefix(MINUSES).filter(|_| part.is_last_in_line());
    let trails_minus = trail.is_some_and(|rest| {
        rest.is_empty()
            || may_be_currency(rest) && part.after.starts_with(MINUSES) && rest.starts_with(char::is_whitespace)
    });
    match lead {
        _ if leads_minus || trails_minus => NEGATED,
        "▲" | "△" if locale::parts(hints.language).0 == "ja" => NEGATED,
        "▼" | "↓" => EITHER,
        _ => KEPT,
    }
}

/// Money is counted as its holder sees it, so a debit is negative, unless the label counts what is owed.
fn by_ledger_mark(part: &Part, hints: &Hints) -> Option<&'static [f64]> {
    let mark = list("ledger marks").within(part.after).or(list("ledger marks").whole(part.before))?;
    let (is_credit, is_spelt_out) = (mark.line % 2 == 0, mark.line >= 2);
    let has_debits = hints.column.marks_debits || hints.page.marks_debits;
    let is_rupees = ["₹", "Rs", "INR"].iter().any(|sign| part.shown().contains(sign));
    Some(match (is_credit, list("labels a debt").is_in(hints.label)) {
        (true, _) if is_rupees && !is_spelt_out && !has_debits => &[1.0, CRORE],
        (true, true) | (false, false) => NEGATED,
        (false, true) => KEPT,
        (true, false) if is_spelt_out => KEPT,
        // Where only credits are marked, they go against the rest.
        (true, false) if hints.column.leaves_unmarked && !hints.column.marks_debits => NEGATED,
        (true, false) if has_debits => KEPT,
        // A bank account's credit adds to its balance, and a card's takes from it.
        (true, false) => EITHER,
    })
}
