//! Whether a button pays.

use super::press::Press;
use crate::dom::charges::Money;
use crate::dom::navigation::{is_plain_link, leaves};
use crate::dom::surroundings::Surroundings;
use crate::text::{self, Action, Phrase, Wording};

/// A priced control with more words than this is an offer to choose, not an order to buy.
const MAX_PRICED_WORDS: usize = 8;

pub fn pays(press: &Press) -> bool {
    if press.action == Action::Pays && !leaves(press.node) || is_priced_order(press) {
        return true;
    }
    !matches!(press.action, Action::Looks | Action::Posts) && Till::of(press).is_rung_by(press)
}

fn is_priced(label: &str) -> bool {
    !text::amounts(label, "").is_empty()
}

/// Whether it is one of a row of amounts or offers to choose from.
fn is_one_of_several(press: &Press) -> bool {
    is_priced(press.label()) && press.bar().iter().any(|other| is_priced(&other.name()))
}

/// "$4.99", "Rent for $3" or "Tip $5", but not a filter by price.
fn is_priced_order(press: &Press) -> bool {
    let label = press.label();
    let prices = text::amounts(label, press.node.language());
    let Some(price) = prices.first().filter(|_| text::words(label).len() <= MAX_PRICED_WORDS) else { return false };
    let (before, after) = (&label[..price.span.start], label[price.span.end..].trim());
    let is_bare = !before.contains(char::is_alphanumeric)
        && (!after.contains(char::is_alphanumeric) || after.starts_with('/') && Phrase::Period.is_in(after));
    let is_order = match press.action {
        Action::Pays | Action::Confirms | Action::Sends | Action::Takes => true,
        Action::Unknown if is_bare => !is_one_of_several(press) && !press.node.selected,
        _ => Phrase::PricedAt.is_in(before) && !Phrase::Basket.is_in(label),
    };
    is_order && !Phrase::PriceBound.is_in(before) && (press.action == Action::Pays || !is_plain_link(press.node))
}

/// The money around a button, less what belongs to other buttons that might pay.
struct Till<'a> {
    around: Surroundings<'a>,
    own: Money,
    all: Money,
    /// No other button says that it pays.
    is_payer: bool,
    /// No other button could close the deal.
    is_last: bool,
    /// The page says that nothing is charged yet.
    is_denied: bool,
}

impl<'a> Till<'a> {
    fn of(press: &Press<'a>) -> Self {
        let closes = |other| matches!(other, Action::Advances | Action::Takes | Action::Confirms | Action::Pays);
        let around = Surroundings::of(press.node, |other| closes(other) || other == press.action);
        let (own, all) = Money::around(press.node, &around);
        let priced = |money: Money| Money { amount: money.amount || is_priced(press.label()), ..money };
        let is_payer = !around.others().any(|other| other == Action::Pays);
        let is_last = !around.others().any(|other| closes(other) || other == Action::Sends && !press.control.submits);
        Self { own: priced(own), all: priced(all), is_payer, is_last, is_denied: all.denied && !own.charge, around }
    }

    /// Where another button says that it pays, this one does only if its own scope says so too.
    fn is_ready(&self) -> bool {
        self.own.is_ready() && !self.around.beside.contains(&Action::Pays) || self.is_payer && self.all.is_ready()
    }

    /// Further off, a price and a card may belong to two other things.
    fn is_due(&self) -> bool {
        self.is_ready() && (self.own.amount || self.all.total || self.all.at_once || self.all.card)
    }

    fn is_rung_by(&self, press: &Press) -> bool {
        let Self { own, all, is_payer, is_last, is_denied, .. } = *self;
        let (label, is_link) = (press.label(), is_plain_link(press.node));
        let moves_money = || Phrase::MovesMoney.is_in(&format!("{label}\n{}", press.titles));
        // A review of a sum with nothing left to fill in is the last screen before it is paid.
        let closes_review = || {
            is_payer
                && (all.total || all.stored && !is_link)
                && (press.decides() || press.action != Action::Takes && press.concludes())
        };
        let trades =
            || (own.typed || own.total) && (Phrase::MovesMoney.is_in(label) || Phrase::Instant.is_in(&self.around.own));
        match press.action {
            Action::Looks | Action::Posts => false,
            // A link such as "Pay your bill" leads to the page that does.
            Action::Pays => {
                let is_closing = Wording::PaysAtOnce.is_in(label) || press.has_retreat();
                all.amount && is_closing || all.is_ready() && (all.charge || all.total || all.card)
            }
            Action::Deletes | Action::Removes => {
                own.amount && own.charge && (own.at_once || Phrase::Fee.is_in(&self.around.own))
            }
            Action::Sends => {
                let words = text::words(label).len();
                let is_sum = words == 1 && (all.typed || all.total) || words == 2 && all.typed;
                (!leaves(press.node) || press.has_retreat())
                    && (self.is_due() || is_sum || all.amount && Phrase::MovesMoney.is_in(label))
            }
            Action::Confirms => {
                let is_closing = all.total && (press.affirms() || press.dialog.is_some() || !press.control.submits);
                let is_listed = own.amount && press.row().is_some() && !press.control.submits;
                let is_shown = all.charge || is_closing || is_listed || all.amount && moves_money();
                self.is_ready() && (all.stored || !is_denied) || is_payer && !is_denied && (is_shown || closes_review())
            }
            Action::Takes => {
                // A free trial with a card behind it is a promise to pay.
                let is_trial = (all.stored || all.card) && Phrase::Recurs.is_in(&self.around.all);
                let is_shown = self.is_due() && (!is_denied || is_trial)
                    || !is_denied && (own.at_once || closes_review() || trades());
                is_shown && (!is_link || all.at_once || press.has_retreat())
            }
            Action::Advances => !is_denied && (self.is_ready() || is_payer && all.at_once),
            Action::Unknown if is_one_of_several(press) => !is_link && (all.at_once || is_last && all.is_ready()),
            Action::Unknown => {
                let is_shown = self.is_due() || own.at_once || closes_review() || trades();
                !is_denied && is_shown && (press.is_main() || is_link && own.amount && all.at_once && is_last)
            }
            Action::Edits => {
                // Beside a "Save", a charge that is not made at once is only the next bill.
                let is_deed = !Wording::Saves.is_in(label) && press.is_main();
                let is_stated = all.at_once || own.charge && (press.dialog.is_some() || press.decides() || is_deed);
                let is_shown = is_stated && (own.amount || own.at_once && all.amount)
                    || own.card && (own.total || is_deed && own.amount)
                    || is_deed
                        && (own.stored && own.total && press.concludes() || all.charge && all.amount && all.stored);
                !is_link && is_last && !is_denied && is_shown
            }
        }
    }
}
