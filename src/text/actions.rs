//! What a control's words say that it does, and what a question asks leave to do.

use std::ops::Range;

use super::vocabulary::list;
use super::{Phrase, amounts, words};

/// What a press puts at risk.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    Irreversible,
    Payment,
}

/// A kind of label. The later it stands, the less the page need show for a press on it to be gated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    /// "View", "Back", "Add to basket": it commits nothing, whatever is around it.
    Looks,
    Unknown,
    /// "Save", "Apply".
    Edits,
    /// "Continue".
    Advances,
    /// "Book", "Subscribe": it may start something or close the deal.
    Takes,
    /// "Reply": it sends what has been written, or opens a box to write in.
    Posts,
    /// "Remove", "Reset": it may or may not destroy something.
    Removes,
    /// "Yes", "Submit": it means what its surroundings mean.
    Confirms,
    Sends,
    Deletes,
    Pays,
}

const LISTS: [(&str, Action); 10] = [
    ("looks", Action::Looks),
    ("edits", Action::Edits),
    ("advances", Action::Advances),
    ("takes", Action::Takes),
    ("posts", Action::Posts),
    ("removes", Action::Removes),
    ("confirms", Action::Confirms),
    ("sends", Action::Sends),
    ("deletes", Action::Deletes),
    ("pays", Action::Pays),
];

/// A longer name is a headline or a card, where only the opening words say what a press does.
const LONGEST_LABEL: usize = 12;

impl Action {
    pub fn of(label: &str) -> Self {
        let words = words(&label.replace(" & ", " and "));
        let is_short = words.len() <= LONGEST_LABEL;
        let joins = list("and then").matches(&words).into_iter().filter(|(and, _)| is_short && and.start > 0);
        let second = joins.map(|(and, _)| Self::of_words(&words[and.end..], true)).filter(|deed| *deed >= Self::Sends);
        match second.fold(Self::of_words(&words, is_short), Self::max) {
            Self::Deletes | Self::Removes if Phrase::Basket.is_in(label) && !Phrase::Warning.is_in(label) => {
                Self::Looks
            }
            action => action,
        }
    }

    /// What the label's first words say, as in an option or beside a tick box, where a sentence may follow.
    pub fn leading(label: &str) -> Self {
        let words = words(label);
        // Many languages put the verb last.
        Self::of_words(&words, !label.is_ascii() || words.len() <= 3)
    }

    fn of_words(words: &[String], anywhere: bool) -> Self {
        let spans = |(name, action)| list(name).spans(words).into_iter().map(move |span| (span, action));
        let found: Vec<(Range<usize>, Self)> =
            LISTS.into_iter().flat_map(spans).filter(|(span, _)| anywhere || span.start == 0).collect();
        let is_inside = |inner: &Range<usize>, outer: &Range<usize>| {
            inner != outer && outer.start <= inner.start && inner.end <= outer.end
        };
        let longest = found.iter().filter(|(span, _)| !found.iter().any(|(other, _)| is_inside(span, other)));
        let Some((span, gravest)) = longest.clone().max_by_key(|(_, action)| *action) else { return Self::Unknown };
        // "How to pay" only looks, but "Review and pay" does both.
        let is_joined =
            list("and then").spans(words).iter().any(|and| and.end == span.start || and.start == span.start);
        if !is_joined && longest.clone().any(|(_, action)| *action == Self::Looks) { Self::Looks } else { *gravest }
    }

    /// The risk that the words carry with no other evidence.
    pub fn risk(self) -> Option<Risk> {
        match self {
            Self::Pays => Some(Risk::Payment),
            Self::Sends | Self::Deletes => Some(Risk::Irreversible),
            _ => None,
        }
    }
}

/// Narrower kinds of label, within an `Action`.
#[derive(Debug, Clone, Copy)]
pub enum Wording {
    /// "Pay now", unlike "Pay your bill", which may only lead there.
    PaysAtOnce,
    Books,
    /// "Save" and the like, which any form has.
    Saves,
    /// A bare "Cancel".
    Dismisses,
    /// The other choice on a screen that asks for a decision: "Back", "Keep my plan", "Edit".
    Retreats,
}

impl Wording {
    pub fn is_in(self, label: &str) -> bool {
        let name = match self {
            Self::PaysAtOnce => "pays at once",
            Self::Books => "books",
            Self::Saves => "saves",
            Self::Dismisses => "dismisses",
            Self::Retreats => "retreats",
        };
        list(name).is_in(label)
    }
}

/// Whether an icon of this name is a waste bin.
pub fn is_bin(icon: &str) -> bool {
    list("bin").is_in(icon) && Action::of(icon) != Action::Looks && !icon.contains("restore")
}

/// What pressing a control of this name risks, going by the name alone.
pub fn risk_of_control(name: &str) -> Option<Risk> {
    match Action::of(name) {
        // "Book for £40" spends money, though "Book" does not.
        Action::Takes | Action::Confirms | Action::Sends if !amounts(name, "").is_empty() => Some(Risk::Payment),
        action => action.risk(),
    }
}

/// What each sentence proposes to do, and whether it asks.
fn proposals(text: &str) -> impl Iterator<Item = (&str, Action, bool)> {
    let sentences = text.split_inclusive(['?', '？', '؟', '!', '。', '\n']).flat_map(|part| part.split(". "));
    sentences.map(str::trim).filter(|sentence| !sentence.is_empty()).enumerate().map(|(place, sentence)| {
        let mut deed = words(sentence);
        let has_lead = !list("question leads").take(&mut deed).is_empty();
        let asks = has_lead || sentence.ends_with(['?', '？', '؟']);
        // The first line of a dialog is its title.
        (sentence, if asks || place == 0 { Action::of_words(&deed, asks) } else { Action::Unknown }, asks)
    })
}

/// Whether a text asks about a fact, or proposes something that is known to do no harm.
pub fn is_light_question(text: &str) -> bool {
    let is_light = |(sentence, action, asks): (&str, Action, bool)| match action {
        Action::Looks | Action::Edits => true,
        Action::Advances => sentence == text.trim(),
        _ => asks && list("asks for a fact").is_in(sentence) && !list("asks if sure").is_in(sentence),
    };
    [Phrase::Undoable, Phrase::Basket, Phrase::ConsentTopic].iter().any(|phrase| phrase.is_in(text))
        || proposals(text).any(is_light)
}

/// What saying yes to this text risks. Beside a question, "you can delete cookies later" risks nothing.
pub fn risk_of_question(text: &str) -> Option<Risk> {
    let is_undoable = Phrase::Undoable.is_in(text);
    let risks = proposals(text).map(|(sentence, action, _)| {
        let removes = action == Action::Removes && !is_undoable && !Phrase::Basket.is_in(sentence);
        let pays = Phrase::Charge.is_in(sentence).then_some(Risk::Payment);
        action.risk().max(pays).max((removes || Phrase::Warning.is_in(sentence)).then_some(Risk::Irreversible))
    });
    // A site asks whether one is sure when it matters, whatever it calls the deed.
    let asks_if_sure = || list("asks if sure").is_in(text) && !is_light_question(text);
    risks.max().flatten().or_else(|| asks_if_sure().then_some(Risk::Irreversible))
}
