//! A button in its situation.

use std::cell::OnceCell;

use crate::dom::control::Control;
use crate::dom::navigation::is_plain_link;
use crate::dom::scopes::is_item;
use crate::dom::snapshot::Node;
use crate::dom::surroundings::{Surroundings, action_of, is_dialog, titles};
use crate::text::{self, Action, Phrase, Risk, Wording};

/// A bar with more controls than this is a toolbar, not a decision.
const MAX_DECISION_CONTROLS: usize = 4;

pub struct Press<'a> {
    pub node: Node<'a>,
    pub control: &'a Control,
    pub action: Action,
    pub dialog: Option<Node<'a>>,
    /// The headings that it comes under, innermost first.
    pub titles: String,
    around: OnceCell<Surroundings<'a>>,
}

impl<'a> Press<'a> {
    pub fn new(node: Node<'a>, control: &'a Control, action: Action) -> Self {
        let dialog = node.ancestors().find(|outer| is_dialog(*outer));
        Self { node, control, action, dialog, titles: titles(node), around: OnceCell::new() }
    }

    pub fn label(&self) -> &'a str {
        &self.control.name
    }

    /// What the page says of this button and of no other.
    pub fn around(&self) -> &Surroundings<'a> {
        self.around.get_or_init(|| Surroundings::of(self.node, |_| true))
    }

    /// A bare "Yes" or "Confirm".
    pub fn affirms(&self) -> bool {
        Phrase::Affirming.is(self.label())
    }

    /// The lone "OK" of a notice has no choice to make.
    pub fn only_acknowledges(&self) -> bool {
        let is_ok = ["ok", "okay", "done"].contains(&text::normalize(self.label()).as_str());
        is_ok && self.dialog.is_some_and(|dialog| dialog.controls().nth(1).is_none())
    }

    /// The controls that stand right beside it, on either side, with no words between.
    pub fn bar(&self) -> Vec<Node<'a>> {
        let wraps = |outer: &Node| outer.text() == self.node.text() && outer.controls().nth(1).is_none();
        let outer = self.node.lineage().take_while(wraps).last().unwrap_or(self.node);
        let button = |part: Node<'a>| {
            let (node, control) = part.controls().next()?;
            (node.text() == part.text() && !control.only_sets_value()).then_some(node)
        };
        let side = |step: fn(Node<'a>) -> Option<Node<'a>>| {
            std::iter::successors(step(outer), move |part| step(*part)).map_while(button).take(MAX_DECISION_CONTROLS)
        };
        side(Node::previous_sibling).chain(side(Node::next_sibling)).collect()
    }

    /// Whether the only choice beside it is to draw back.
    pub fn has_retreat(&self) -> bool {
        let (bar, is_alone) = (self.bar(), self.around().beside.iter().all(|other| *other == Action::Edits));
        let retreats = |other: &Node| Wording::Retreats.is_in(&other.name());
        is_alone
            && bar.len() < MAX_DECISION_CONTROLS
            && bar.iter().any(retreats)
            && !Wording::Retreats.is_in(self.label())
    }

    /// Whether it closes a screen that asks for nothing but a decision: go on, or draw back.
    pub fn decides(&self) -> bool {
        self.has_retreat() && !self.has_fields()
    }

    /// That, or it ends such a screen as the last or the chief of a few buttons, whose others only look or save.
    pub fn concludes(&self) -> bool {
        let bar = self.bar();
        let is_chief = self.is_primary() || bar.iter().all(|other| other.index < self.node.index);
        let is_aside = |other: &Node| action_of(*other) <= Action::Edits && !other.selected;
        let leads = (1..MAX_DECISION_CONTROLS - 1).contains(&bar.len()) && is_chief && bar.iter().all(is_aside);
        let is_known = bar.iter().any(|other| action_of(*other) != Action::Unknown) || self.is_primary();
        self.decides() || leads && is_known && !is_plain_link(self.node) && !self.has_fields()
    }

    pub fn has_fields(&self) -> bool {
        self.around().own_nodes().any(|node| node.control().is_some_and(|control| control.field.is_some()))
    }

    fn is_primary(&self) -> bool {
        self.node.has_class(&["primary", "cta", "main"])
    }

    /// The row or card that it acts on.
    pub fn row(&self) -> Option<Node<'a>> {
        let mut outer = self.node.ancestors().take_while(|outer| !is_dialog(*outer));
        outer.find(|outer| is_item(*outer) && !outer.text_without(|part| part.control.is_some()).is_empty())
    }

    /// Whether it is what its scope leads up to, and not one tool among many.
    pub fn is_main(&self) -> bool {
        let beside = &self.around().beside;
        let has_words = self.node.text().contains(char::is_alphabetic);
        let is_first = (beside.len() <= 1 || self.is_primary()) && beside.iter().all(|other| *other <= Action::Edits);
        let stands_out = !is_plain_link(self.node) && (self.control.submits || has_words && is_first);
        !self.node.selected && (stands_out || self.has_retreat())
    }

    /// Its dialog's words, or those of its own scope.
    pub fn question(&self) -> String {
        match self.dialog {
            Some(dialog) => dialog.text_without(|part| part.control.is_some()),
            None => self.around().own.clone(),
        }
    }

    /// The risk of the question that it says yes to.
    pub fn answer(&self) -> Option<Risk> {
        let agrees = match self.action {
            Action::Confirms => true,
            Action::Advances | Action::Removes | Action::Takes => self.dialog.is_some(),
            Action::Unknown => self.dialog.is_some() && self.is_main(),
            _ => false,
        };
        let question = agrees.then(|| self.question())?;
        let asks = question.contains(['?', '？', '؟']) && (self.dialog.is_some() || self.affirms());
        match (asks || self.affirms()).then(|| text::risk_of_question(&question))?? {
            // "Buy tickets" over a "Continue" is the name of a form.
            Risk::Payment if !asks && self.action == Action::Advances => None,
            Risk::Irreversible if Phrase::Basket.is_in(&question) && !Phrase::Warning.is_in(&question) => None,
            risk => Some(risk),
        }
    }
}
