//! Whether the site refused an action, going by its requests, its form and what is new on the page.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::requests::Reaction;
use crate::dom::complaints::{invalid_fields, new_complaints};
use crate::dom::forms::sends_form;
use crate::dom::reply::Reply;
use crate::dom::scopes::scope_of;
use crate::dom::walls::{has_challenge, is_called, login_wall};
use crate::dom::{Found, Node, Snapshot, find_again};
use crate::engine::program::Failure;
use crate::task::StepRef;
use crate::text::{self, Phrase};
use crate::vault::Masker;

/// So many of the site's lines are quoted.
const MAX_QUOTED: usize = 3;

/// It stands until the task handles it, and otherwise fails the task.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Refusal {
    pub why: String,
    /// The step whose action it was.
    pub step: StepRef,
    pub kind: RefusalKind,
    /// The site's own words.
    pub lines: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RefusalKind {
    /// No further action is taken.
    Firm,
    /// It led to a wall or an error page. A step that finds its target there was expecting that.
    Detour,
    /// The same, in answer to a form, whose values a sign-in would not bring back.
    LostForm,
}

/// An action whose outcome may yet show.
pub struct Watched {
    pub before: Arc<Snapshot>,
    pub kind: ActionKind,
    /// What it pressed.
    pub control: Option<Found>,
    /// Whether the task had filled in any field of the page.
    pub has_values: bool,
    pub step: StepRef,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ActionKind {
    /// A press, a key or an address.
    Press,
    /// An option or a toggle, which some pages save at once.
    Choice,
    /// Half-typed text is often complained of, and its suggestions may fail to load.
    Typing,
}

impl Refusal {
    /// `path` is that of the step which fails for it.
    pub fn failure(&self, path: &str) -> Failure {
        let StepRef { path: own, text } = &self.step;
        let what = if own == path { "it".into() } else { format!("step {own} ({text})") };
        Failure::rejected(format!("the site refused {what}: {}", self.why))
    }
}

impl Watched {
    pub fn refusal(&self, reaction: &Reaction, now: &Snapshot, masker: &Masker) -> Option<Refusal> {
        let fault = reaction.fault();
        let pressed = self.control.as_ref().map(Found::node);
        // A page that was merely gone to may speak of errors, as a log or a help page does.
        let is_sending = self.kind == ActionKind::Press
            && (reaction.has_written() || now.same_document(&self.before) && pressed.is_some_and(sends_form))
            && !self.has_signed_in(now);
        let is_saving = self.kind == ActionKind::Choice && reaction.has_written();
        let mut lines =
            if is_sending || is_saving || fault.is_some() { new_complaints(now, &self.before) } else { Vec::new() };
        let sender = self.sender(reaction).filter(|_| is_sending && lines.is_empty());
        let objection = sender.and_then(|sender| Reply::to(sender, now).objection());
        let quote = |line: &String| text::clip(&masker.mask(line), 200);
        let returned = objection.as_ref().map(|_| {
            let remark = self.doubt(reaction, now).map(|words| format!(", and says \"{}\"", quote(&words)));
            format!("the page asks for the sign-in again{}", remark.unwrap_or_default())
        });
        lines.extend(objection.into_iter().flatten());
        lines.truncate(MAX_QUOTED);
        let quoted: Vec<_> = lines.iter().map(quote).collect();
        let said = (!lines.is_empty()).then(|| format!("the page says \"{}\"", quoted.join(" ")));
        let invalid = || self.invalidity(reaction, now).filter(|_| is_sending);
        let why = match (self.kind, said, &fault) {
            (_, Some(said), Some(fault)) => Some(format!("{said}, and {}", fault.why)),
            (ActionKind::Typing, ..) => None,
            (_, said, fault) => {
                said.or_else(invalid).or_else(|| fault.as_ref().map(|fault| fault.why.clone())).or(returned)
            }
        };

        let has_moved = !now.same_document(&self.before) || now.url != self.before.url;
        let is_walled =
            (why.is_some() || has_moved || reaction.has_written()) && (login_wall(now).is_some() || has_challenge(now));
        let (why, kind) = match why {
            Some(why) if is_walled || fault.is_some_and(|fault| fault.is_of_address) => (why, RefusalKind::Detour),
            Some(why) => (why, RefusalKind::Firm),
            None if is_walled && !self.expects_wall() => {
                let kind =
                    if self.has_values && reaction.has_written() { RefusalKind::LostForm } else { RefusalKind::Detour };
                ("it led to a page that asks for a sign-in or a challenge".into(), kind)
            }
            None => return None,
        };
        Some(Refusal { why, step: self.step.clone(), kind, lines })
    }

    /// What it pressed, if that sent values which the task had filled in.
    pub fn sender(&self, reaction: &Reaction) -> Option<Node<'_>> {
        let has_sent_values = self.kind == ActionKind::Press && self.has_values && reaction.has_written();
        self.control.as_ref().filter(|_| has_sent_values).map(Found::node)
    }

    /// The site's reply to its form, if that may be a refusal.
    pub fn doubt(&self, reaction: &Reaction, now: &Snapshot) -> Option<String> {
        let sender = self.sender(reaction).filter(|sender| sends_form(*sender) && !self.has_signed_in(now))?;
        Reply::to(sender, now).doubt().map(String::from)
    }

    /// The browser's own objection to the form, or a field that the page has marked.
    fn invalidity(&self, reaction: &Reaction, now: &Snapshot) -> Option<String> {
        let (pressed, has_sent) =
            (self.control.as_ref()?.node(), reaction.has_written() || !now.same_document(&self.before));
        let submits = pressed.control().is_some_and(|control| control.submits || control.field.is_some());
        if !now.invalidity.is_empty() && !has_sent && (submits || now.text() == self.before.text()) {
            return Some(format!("the form is not valid ({})", now.invalidity.trim_end_matches('.')));
        }
        // One that was marked before counts only if the press then came to nothing.
        let known: Vec<_> = invalid_fields(scope_of(pressed)).map(Node::name).collect();
        let is_stuck = submits && !has_sent && now.text() == self.before.text();
        let is_known_field = |field: &Node| {
            self.before.controls().any(|(_, control)| control.field.is_some() && control.name == field.name())
        };
        let field = invalid_fields(scope_of(find_again(pressed, now)?))
            .filter(is_known_field)
            .find(|field| is_stuck || !known.contains(&field.name()))?;
        Some(format!("the page marks \"{}\" as not valid", field.name()))
    }

    /// The warnings on a first page behind a sign-in are not about the sign-in.
    fn has_signed_in(&self, now: &Snapshot) -> bool {
        let signs_out = |page: &Snapshot| page.controls().any(|(_, control)| is_called(control, Phrase::SignOut));
        signs_out(now) && !signs_out(&self.before) && login_wall(&self.before).is_some() && login_wall(now).is_none()
    }

    /// Signing in, up or out, or a new password, leads to a sign-in page by design. So may an address.
    fn expects_wall(&self) -> bool {
        let is_about_account = |name: String| {
            [Phrase::SignIn, Phrase::SignUp, Phrase::SignOut].iter().any(|phrase| phrase.within(&name).is_some())
        };
        self.control.as_ref().is_none_or(|pressed| is_about_account(pressed.node().name()))
            || self.before.controls().any(|(_, control)| control.kind() == "password")
            || login_wall(&self.before).is_some()
    }
}
