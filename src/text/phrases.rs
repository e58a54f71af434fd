//! What a page's wording says about a control, a wall or a question.

use super::vocabulary::list;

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
    ConsentTopic,
    Decline,
    Accept,
    Close,
    NextPage,
    LoadMore,
    NextMonth,
    PreviousMonth,
    MyLocation,
    SearchBox,
    PlaceBox,
    OpensItem,
    Total,
    Loading,
    Chosen,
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stake {
    Irreversible,
    Payment,
}

/// What pressing a control of this name risks, going by the name alone.
pub fn stake_of_control(name: &str) -> Option<Stake> {
    let name = name.replace('\n', " ");
    // "Book for £40" spends money, though "Book" does not.
    let priced = || list("pays if priced").is_in(&name) && !super::amounts(&name, "").is_empty();
    if list("pays").is_in(&name) || priced() {
        return Some(Stake::Payment);
    }
    list("is final").is_in(&name).then_some(Stake::Irreversible)
}

/// What saying yes to this question risks.
pub fn stake_of_question(text: &str) -> Option<Stake> {
    if list("asks to pay").is_in(text) {
        return Some(Stake::Payment);
    }
    let stakes = text.split(['?', '.', '!', '\n']).filter_map(stake_of_control);
    let asked = text.split_inclusive(['?', '\n']).filter(|part| part.ends_with('?'));
    let final_word =
        list("warns").is_in(text) || asked.into_iter().any(|question| list("asks finally").is_in(question));
    stakes.max().or(final_word.then_some(Stake::Irreversible))
}
