//! What a page's wording says about a control, a wall or a question.

use super::vocabulary::list;

/// A kind of wording, with a list of the same name in `vocabulary/`.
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
    OneTimeCode,
    /// That, or a field that is only called a code.
    CodeField,
    Verify,
    /// The whole label of a field that takes a password.
    PasswordLabel,
    CardField,
    /// A card's number or its code.
    CardSecret,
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
    NextMonth,
    PreviousMonth,
    MyLocation,
    /// A line that tells how to fill a field in, or the state of a switch.
    FieldHint,
    SearchBox,
    /// The name of the tick box that selects its row.
    SelectsRow,
    /// A suggestion that offers to take what was typed as a new value.
    Creates,
    PlaceBox,
    OpensItem,
    Total,
    /// A field or a line that says how much is being sent.
    Amount,
    Fee,
    Discount,
    /// The label of a sum that is shown but not charged, such as a balance.
    NotPaid,
    /// Says that the total is not all.
    MoreToPay,
    /// Beside an amount, says that it is charged again.
    Recurs,
    /// Says so wherever it stands.
    Renews,
    Subscribes,
    /// What follows the stroke in "$9/month".
    Period,
    PricedAt,
    PriceBound,
    /// A statement that money will be taken.
    Charge,
    /// Says that none is taken yet, or that it already was.
    NoCharge,
    AtOnce,
    StoredPayment,
    CardName,
    /// Credits, coins and the like, which are spent as money is.
    Tokens,
    MovesMoney,
    /// Says that something cannot be taken back.
    Warning,
    /// Speaks of something lost, closed or sent out. Only at a decision is that a warning.
    Loss,
    /// Says that something happens with no further step.
    Instant,
    Undoable,
    /// A booking, an order or the like.
    Agreement,
    /// Members, keys and the like.
    Lasting,
    LastStep,
    Basket,
    ActionMenu,
    /// The name of a choice that only says what to show, or what someone may do.
    Narrows,
    Loading,
    /// A line that only says that an input was taken.
    Acknowledgement,
    /// A sentence that says that something could not be done, wherever it stands.
    Refusal,
    /// The same, or any other wording of an error in a message.
    Failure,
    /// What bad news is often told with, though it names no error.
    Regret,
    /// What a row of any list may be called.
    AnyRow,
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

    pub fn is_in(self, text: &str) -> bool {
        self.within(text).is_some()
    }

    /// Whether the whole text is such a phrase.
    pub fn is(self, text: &str) -> bool {
        list(&format!("{self:?}")).whole(text).is_some()
    }
}
