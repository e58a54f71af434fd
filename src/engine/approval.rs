//! What an approval shows, and whether one that was given still holds.

use super::checkpoint::Grant;
use crate::dom::amounts::total;
use crate::task::{Approval, Consequence};
use crate::text;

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
