//! Whether a button does what cannot be undone.

use super::press::Press;
use crate::dom::matching::is_search_box;
use crate::dom::navigation::{address, is_plain_link, leaves};
use crate::dom::snapshot::Node;
use crate::text::{self, Action, Phrase, Wording};

/// A screen with this many lines above its decision is a summary of what is about to be done.
const SUMMARY_LINES: usize = 5;
/// How many lines below an offer's name its price may be.
const PRICE_LINES: usize = 3;

/// What the page shows against a button.
struct Signs {
    /// A warning in its own scope, with no graver button to be about.
    warned: bool,
    /// Or anywhere that speaks of it.
    warned_afar: bool,
    /// Its scope speaks of something lost or sent out.
    loses: bool,
    /// Its class says that it is dangerous, or its address that it deletes.
    marked: bool,
    /// The page says that it can be undone, or it only tidies a basket or a filter.
    excused: bool,
}

impl Signs {
    fn of(press: &Press) -> Self {
        let (node, around) = (press.node, press.around());
        let is_gravest = !around.beside.iter().any(|other| *other > press.action && *other >= Action::Removes);
        let warned_afar = is_gravest && Phrase::Warning.is_in(&around.all);
        let is_about = |phrase: Phrase| phrase.is_in(&press.titles) || phrase.is_in(&around.own);
        let is_light =
            Phrase::Undoable.is_in(&around.all) || is_about(Phrase::Basket) || is_about(Phrase::ConsentTopic);
        // A row's cells are data, whatever they say.
        let prose = if press.row().is_some() { &around.all } else { &around.own };
        let is_sentence = |line: &&str| press.row().is_none() || line.ends_with(['.', '。']);
        Self {
            warned: warned_afar && (Phrase::Warning.is_in(&around.own) || around.others().next().is_none()),
            warned_afar,
            loses: is_gravest && prose.lines().filter(is_sentence).any(|line| Phrase::Loss.is_in(line)),
            marked: node.has_class(&["danger", "destructive"]) || address(node).is_some() && !leaves(node),
            excused: is_light && !warned_afar,
        }
    }
}

pub fn is_final(press: &Press) -> bool {
    match press.action {
        Action::Looks => return cancels_agreement(press),
        Action::Pays => return false,
        Action::Sends if !leaves(press.node) => return true,
        _ => {}
    }
    let Signs { warned, warned_afar, loses, marked, excused } = Signs::of(press);
    let (node, is_red, in_dialog) = (press.node, press.control.red, press.dialog.is_some());
    let is_button = !is_plain_link(node) || press.has_retreat();
    let title = press.titles.lines().next().unwrap_or_default();
    let is_titled = || Action::of(title) == Action::Deletes;
    let has_message = || press.around().own_nodes().any(is_written_in);
    let is_instant = || Phrase::Instant.is_in(&press.around().own);
    let is_shown = match press.action {
        Action::Deletes => {
            return warned_afar || !Phrase::Basket.is_in(&press.titles) && !Phrase::Undoable.is_in(title);
        }
        Action::Sends => return warned || has_message() || press.has_retreat(),
        Action::Posts => return warned && is_button || has_message() || loses && press.is_main(),
        Action::Confirms => {
            let is_last = is_last_step(press) || press.affirms() && Phrase::Agreement.is_in(&press.titles);
            // A form's hints say much that sounds like a loss.
            let is_hinted =
                press.control.submits && !in_dialog && !press.around().own_nodes().any(is_letter) && press.has_fields();
            let is_told = loses && !is_hinted || is_instant() && press.concludes();
            warned_afar
                || marked
                || is_red && in_dialog
                || is_titled()
                || is_told
                || is_last && is_button
                || closes_summary(press)
        }
        Action::Removes => {
            let is_lasting = press.row().is_some() && Phrase::Lasting.is_in(&press.titles) || text::is_bin(title);
            warned_afar || marked || is_red || is_lasting || is_button && (loses || is_instant()) || press.decides()
        }
        Action::Takes => {
            is_button && (warned || loses && press.concludes() || press.decides() && closes_summary(press))
                || books_what_is_priced(press)
        }
        Action::Advances => {
            let is_told =
                loses && (in_dialog || is_titled() || press.decides()) || press.decides() && is_last_step(press);
            warned && is_button || marked || is_told || warned_afar && is_titled()
        }
        Action::Unknown => {
            let is_told =
                warned || loses || is_instant() || is_titled() || warned_afar && (is_red || press.row().is_some());
            let has_words = press.label().contains(char::is_alphabetic);
            marked
                || is_red && (in_dialog || !has_words && press.row().is_some())
                || has_words && is_told && (press.is_main() || is_red)
                || closes_summary(press)
        }
        Action::Edits => {
            let is_alone = press.around().beside.iter().all(|other| *other <= Action::Edits) && is_button;
            let is_save = Wording::Saves.is_in(press.label());
            is_alone
                && (warned && Phrase::Warning.is_in(&press.around().own)
                    || loses && (press.decides() || !is_save && press.concludes()))
        }
        Action::Looks | Action::Pays => false,
    };
    is_shown && !excused
}

/// Words that do no harm are few and known, and words that commit are endless. So a button that ends a summary, or
/// answers a question, is asked about unless the words are known to be harmless.
fn closes_summary(press: &Press) -> bool {
    if !press.concludes() || is_plain_link(press.node) && press.dialog.is_none() {
        return false;
    }
    let shown = press.question();
    let asks = shown.contains(['?', '？', '؟']);
    let is_explained = press.decides() && (asks || press.dialog.is_some() && shown.lines().count() > 1);
    let is_summary = shown.lines().count() >= SUMMARY_LINES && press.row().is_none();
    (is_explained && !text::is_light_question(&shown) || is_summary) && !Phrase::NoCharge.is_in(&shown)
}

/// "Final step", or "Step 3 of 3" in any language.
fn is_last_step(press: &Press) -> bool {
    let counts_out = |line: &str| {
        let words = text::words(line);
        let numbers: Vec<u8> = words.iter().filter_map(|word| word.parse().ok()).collect();
        (3..=4).contains(&words.len())
            && !words[0].starts_with(char::is_numeric)
            && matches!(numbers[..], [at, of] if at == of && of > 1)
    };
    Phrase::LastStep.is_in(&press.around().all) || press.around().all.lines().any(counts_out)
}

fn is_letter(node: Node) -> bool {
    is_written_in(node) && node.control().is_some_and(|control| matches!(control.kind(), "textarea" | "editor"))
}

fn is_written_in(node: Node) -> bool {
    node.control()
        .is_some_and(|control| control.is_text_box() && !is_search_box(control) && control.value() != Some(""))
}

/// A bare "Cancel" draws back from a form or a dialog. With neither, beside a booking, it cancels the booking.
fn cancels_agreement(press: &Press) -> bool {
    if !Wording::Dismisses.is_in(press.label()) || press.dialog.is_some() {
        return false;
    }
    let (around, in_row) = (press.around(), press.row().is_some());
    let is_other_choice = |other: &Action| !in_row || *other >= Action::Advances;
    let is_agreed = Phrase::Agreement.is_in(&format!("{}\n{}", press.titles, around.own));
    let is_sole = in_row || press.bar().is_empty() && !is_plain_link(press.node);
    is_agreed && is_sole && !press.has_fields() && !around.beside.iter().any(is_other_choice)
}

/// "Book Comfort", where the page has a price for Comfort, orders it. "Book tickets" opens a form.
fn books_what_is_priced(press: &Press) -> bool {
    let Some((_, what)) = press.label().split_once(' ').filter(|_| Wording::Books.is_in(press.label())) else {
        return false;
    };
    // The offers may be buttons themselves, so all of the page is read.
    let page = press.node.snapshot.text();
    let lines: Vec<&str> = page.lines().collect();
    let is_priced = |at: usize| lines[at..].iter().take(PRICE_LINES).any(|line| !text::amounts(line, "").is_empty());
    let is_offer = |at: usize| lines[at].contains(what) && !lines[at].contains(press.label()) && is_priced(at);
    let is_name = what.starts_with(char::is_uppercase) && !Phrase::AtOnce.is(what) && !Phrase::Agreement.is(what);
    is_name && !leaves(press.node) && (0..lines.len()).any(is_offer) && !Phrase::NoCharge.is_in(&press.around().all)
}
