//! What a page's wording says about a control, a wall or a question.

use super::vocabulary::list;
use super::{amounts, words};

/// A kind of wording, known in English, German, French, Spanish and Portuguese.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phrase {
    /// A control that agrees to something or sends it.
    Committing,
    /// A bare "Yes" or "OK", which means only what its question means.
    Affirming,
    SignIn,
    SignUp,
    /// A control that moves a form on to its next stage.
    Proceed,
    LoginWall,
    CodeWall,
    PhoneWall,
    BadCredentials,
    UserField,
    Password,
    CodeField,
    CardField,
    Challenge,
    NothingFound,
    /// The title of a page that stands in for the wanted one.
    ErrorPage,
    /// A line that repeats a search or a filter.
    QueryEcho,
    ConsentTopic,
    Decline,
    Accept,
    Close,
    /// The button by which a picker takes what was chosen in it.
    AppliesChoice,
    NextPage,
    LoadMore,
    NextMonth,
    PreviousMonth,
    MyLocation,
    /// A line that tells how to fill a field in, or the state of a switch.
    FieldHint,
    SearchBox,
    PlaceBox,
    OpensItem,
    Total,
    /// A field or a line that says how much is being sent.
    Amount,
    Fee,
    Loading,
    /// A line that only says that an input was taken.
    Acknowledgement,
    /// A sentence that says that something could not be done, wherever it stands.
    Refusal,
    /// The same, or any other wording of an error in a message.
    Failure,
    SignOut,
    Chosen,
    YearPart,
    MonthPart,
    DayPart,
}

impl Phrase {
    /// The built-in phrase that the text holds. Quoting it quotes nothing of the page's.
    pub fn within(self, text: &str) -> Option<&'static str> {
        list(&format!("{self:?}")).within(text).map(|entry| entry.shown.as_str())
    }

    /// Whether the whole text is such a phrase.
    pub fn is(self, text: &str) -> bool {
        list(&format!("{self:?}")).whole(text).is_some()
    }
}

/// What a press puts at risk.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    Irreversible,
    Payment,
}

/// A longer name is a headline or a card, where only the opening words say what a press does.
const LONGEST_LABEL: usize = 12;

/// What pressing a control of this name risks, going by the name alone.
pub fn risk_of_control(name: &str) -> Option<Risk> {
    risk(name, words(name).len() <= LONGEST_LABEL)
}

/// What saying yes to this question risks. Beside a question, "you can delete cookies later" risks nothing.
pub fn risk_of_question(text: &str) -> Option<Risk> {
    let sentences = text.split_inclusive(['?', '!', '\n']).flat_map(|part| part.split(". "));
    let risks = sentences.filter_map(|sentence| {
        let asks = sentence.ends_with('?') || list("asks").is_in(sentence);
        let is_final = list("warns").is_in(sentence) || asks && list("asks finally").is_in(sentence);
        let pays = list("asks to pay").is_in(sentence).then_some(Risk::Payment);
        pays.or_else(|| risk(sentence, asks)).or(is_final.then_some(Risk::Irreversible))
    });
    risks.max()
}

/// The risk that the text's opening words name, or any of its words if `anywhere`.
fn risk(text: &str, anywhere: bool) -> Option<Risk> {
    let words = words(text);
    let says = |name: &str| list(name).matches(&words).iter().any(|(span, _)| anywhere || span.start == 0);
    // "Book for £40" spends money, though "Book" does not.
    if says("pays") || says("pays if priced") && !amounts(text, "").is_empty() {
        return Some(Risk::Payment);
    }
    says("is final").then_some(Risk::Irreversible)
}
