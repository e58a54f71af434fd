//! An approval that was given, and whether it still holds.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::dom::amounts::total;
use crate::task::{Approval, Consequence};
use crate::text;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Grant {
    pub approval: Approval,
    /// The section, row or dialog around the control.
    pub context: String,
    pub max_amount: Option<f64>,
}

impl Grant {
    /// Whether what was approved is what is about to be pressed.
    pub fn covers(&self, now: &Approval, context: &str) -> bool {
        let given = &self.approval;
        // An approval from before subjects were shown has none.
        if !given.subject.is_empty() && steady(&given.subject) != steady(&now.subject) {
            return false;
        }
        let Some(limit) = self.max_amount else {
            return *given == Approval { subject: given.subject.clone(), ..now.clone() } && self.context == context;
        };
        let shape = |approval: &Approval, context: &str| {
            let currencies: Vec<_> = approval.amounts.iter().map(|amount| amount.currency.clone()).collect();
            let control = (approval.control.role.clone(), unpriced(&approval.control.name));
            (approval.consequence, control, unpriced(context), currencies)
        };
        let is_affordable = given.amounts == now.amounts || total(now).is_some_and(|amount| amount <= limit);
        shape(given, &self.context) == shape(now, context)
            && given.site == now.site
            && given.form == now.form
            && is_affordable
    }

    /// Whether a dialog stays within what was granted for the press that raised it.
    pub fn covers_dialog(&self, dialog: &Approval) -> bool {
        let most = total(&self.approval).or(self.max_amount);
        let is_dearer = total(dialog).zip(most).is_some_and(|(amount, most)| amount > most);
        dialog.consequence != Consequence::Payment
            || self.approval.consequence != Consequence::Irreversible && !is_dearer
    }
}

/// A subject without what moves by itself: prices, which are compared apart, and countdowns.
fn steady(subject: &str) -> String {
    static TICKING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[0-9]+(:[0-9]{2})+|[0-9]+ ?(s|m|sec[a-z]*|min[a-z]*|hours?)(?-u:\b)")
            .expect("a built-in pattern is valid")
    });
    TICKING.replace_all(&unpriced(subject), "").into_owned()
}

fn unpriced(words: &str) -> String {
    text::amounts(words, "").into_iter().rev().fold(words.to_owned(), |mut words, money| {
        words.replace_range(money.span, "");
        words
    })
}
