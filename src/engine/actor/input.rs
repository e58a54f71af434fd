//! What the actor is asked to do, and what came of it.

use std::sync::Arc;

use crate::dom::choices::risk_of_choosing;
use crate::dom::forms::risk_of_key;
use crate::dom::forms::sends_form;
use crate::dom::risk::risk_of_opening;
use crate::dom::{Control, Found, Node, Role, Snapshot, describe};
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::program::Failure;
use crate::engine::safety::gate::RiskSource;
use crate::page::{Gesture, Patience, ScrollTo, Spot};
use crate::task::{Changes, ControlRef, Key};

pub struct Input {
    pub gesture: Gesture,
    /// The node that gets it.
    pub on: Option<Found>,
    /// What it stands to press, which for Enter is not the node that gets it.
    pub press: Option<Press>,
    pub purpose: Purpose,
    /// Where to press, if there is no node to aim at.
    pub spot: Option<Spot>,
    /// The text, key or address as the journal shows it.
    pub detail: Option<String>,
    pub patience: Patience,
    pub is_secret: bool,
    /// Whether the task has filled in any field of the page.
    pub has_values: bool,
    /// Whether the task goes along into a window that it opens.
    pub follows_tabs: bool,
}

pub struct Press {
    pub found: Found,
    /// What a person is told that it is.
    pub control: ControlRef,
    pub source: RiskSource,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The step ends with it.
    Last,
    /// The step goes on after it.
    Middle,
    /// It sets a value. The step looks before it does so, so attempting that again is harmless.
    Value,
    /// It works a widget, such as a calendar or a pager, or only moves the pointer.
    Widget,
    /// It gets a layer out of the way.
    Clearing,
    /// It readies the page, and is neither counted nor journalled.
    Setup,
}

impl Press {
    pub fn of(found: Found, source: RiskSource) -> Self {
        Self { control: describe::reference(found.node()), found, source }
    }
}

impl Input {
    /// An input to the page as a whole, or to whatever has the focus.
    pub fn new(gesture: Gesture, purpose: Purpose) -> Self {
        let detail = if let Gesture::Key(chord, _) = &gesture { Some(chord.clone()) } else { None };
        Self {
            gesture,
            on: None,
            press: None,
            purpose,
            spot: None,
            detail,
            patience: Patience::Brief,
            is_secret: false,
            has_values: false,
            follows_tabs: true,
        }
    }

    /// An input to a node that presses nothing: typing, choosing, hovering or scrolling.
    pub fn to(found: Found, gesture: Gesture) -> Self {
        let purpose = if gesture.sets_value() { Purpose::Value } else { Purpose::Widget };
        Self { on: Some(found), ..Self::new(gesture, purpose) }
    }

    /// A click that the engine chose by its own rules.
    pub fn click(found: Found, purpose: Purpose) -> Self {
        Self::judged_click(found, RiskSource::Words, purpose)
    }

    pub fn judged_click(found: Found, source: RiskSource, purpose: Purpose) -> Self {
        Self { on: Some(found.clone()), press: Some(Press::of(found, source)), ..Self::new(Gesture::Click, purpose) }
    }

    /// Scrolls a pane to a place. That only shows what is there, so it is neither counted nor journalled.
    pub fn scroll(pane: Found, to: ScrollTo) -> Self {
        Self { purpose: Purpose::Setup, patience: Patience::Full, ..Self::to(pane, Gesture::Scroll(to)) }
    }

    /// Takes the focus from the box that has it, for the sake of this node.
    pub fn blur(found: Found) -> Self {
        Self { purpose: Purpose::Setup, ..Self::to(found, Gesture::Blur) }
    }

    pub fn escape() -> Self {
        Self::new(Gesture::Key("Escape".into(), 1), Purpose::Clearing)
    }

    pub fn shown_as(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    pub fn with_patience(self, patience: Patience) -> Self {
        Self { patience, ..self }
    }

    pub fn node(&self) -> Option<Node<'_>> {
        self.on.as_ref().map(Found::node)
    }

    /// What the gate is to see of a choice, a key or an address that commits something without pressing a button.
    pub fn risky_gesture(&self, snapshot: &Arc<Snapshot>) -> Option<Press> {
        let press = |found, role: &str, name: &str, risk| {
            let control = ControlRef { role: role.into(), name: name.into() };
            Press { found, control, source: RiskSource::Gesture(risk) }
        };
        let or_page = |node: Option<Node>| Some(Found::new(snapshot, node.or(snapshot.nodes().next())?));
        match &self.gesture {
            Gesture::Select(labels) => {
                let list = self.on.as_ref()?;
                let risks = labels.iter().filter_map(|label| Some((risk_of_choosing(list.node(), label)?, label)));
                risks.max().map(|(risk, label)| press(list.clone(), "option", label, risk))
            }
            Gesture::Key(chord, 1..) => {
                let focused = self.node().or(snapshot.focused().map(|(node, _)| node));
                let presses_other = self.press.as_ref().is_some_and(|press| Some(press.found.node()) != focused);
                let risk = risk_of_key(&Key::parse(chord).ok()?, focused).filter(|_| !presses_other)?;
                Some(press(self.on.clone().or_else(|| or_page(focused))?, "key", chord, risk))
            }
            Gesture::Open(url) => match risk_of_opening(snapshot, url)? {
                (_, Some(link)) => Some(Press::of(Found::new(snapshot, link), RiskSource::Words)),
                (risk, None) => Some(press(or_page(None)?, "link", url.as_str(), risk)),
            },
            _ => None,
        }
    }

    /// Whether making it twice could do something twice.
    pub fn may_write(&self) -> bool {
        let only_moves_focus = |control: &Control| control.field.is_some() || control.role == Role::Tab;
        let is_harmless =
            self.gesture == Gesture::Click && self.node().and_then(Node::control).is_some_and(only_moves_focus);
        matches!(self.purpose, Purpose::Last | Purpose::Middle) && !is_harmless
    }

    /// Whether it may send a form that the task has filled in.
    pub fn sends_form(&self) -> bool {
        self.may_write() && self.press.as_ref().is_some_and(|press| sends_form(press.found.node()))
    }

    /// Whether a layer that it opens is the task's own.
    pub fn owns_layers(&self) -> bool {
        match self.purpose {
            Purpose::Last | Purpose::Middle | Purpose::Value => self.press.is_some(),
            Purpose::Setup => self.gesture == Gesture::Click,
            Purpose::Widget | Purpose::Clearing => false,
        }
    }

    /// Whether a new browser could be given it.
    pub fn can_be_replayed(&self) -> bool {
        match self.gesture {
            Gesture::Click | Gesture::DoubleClick | Gesture::SecondClick | Gesture::RightClick => self.on.is_some(),
            Gesture::Wheel(_)
            | Gesture::Blur
            | Gesture::Upload(_)
            | Gesture::DropFiles(_)
            | Gesture::Open(_)
            | Gesture::Back => false,
            Gesture::Hover
            | Gesture::Fill(_)
            | Gesture::Type(_)
            | Gesture::Insert(_)
            | Gesture::Set(_)
            | Gesture::Select(_)
            | Gesture::Key(..)
            | Gesture::Paste(_)
            | Gesture::Scroll(_)
            | Gesture::Drag(_)
            | Gesture::DragBy(_) => true,
        }
    }

    /// What it means that the page did not take it. A page that scrolls no further has had its input.
    pub fn explain_unmade(&self) -> Attempt {
        Err(match self.gesture {
            Gesture::Scroll(_) => return Ok(()),
            Gesture::Back => Failure::not_found("there is no earlier page").into(),
            Gesture::Upload(_) => Failure::refused("the input takes only one file").into(),
            Gesture::DropFiles(_) => {
                Failure::refused("it neither asks for a file nor takes one that is dropped on it").into()
            }
            _ => Unfinished::Wait(Failure::not_found("the page moved its target each time")),
        })
    }

    /// How a question about its outcome names it.
    pub fn control(&self) -> ControlRef {
        let bare = || {
            let role = if self.gesture.navigates() { "link" } else { "key" };
            ControlRef { role: role.into(), name: self.detail.clone().unwrap_or_default() }
        };
        self.press.as_ref().map_or_else(bare, |press| press.control.clone())
    }
}

pub struct Effect {
    pub before: Arc<Snapshot>,
    pub after: Arc<Snapshot>,
    pub changes: Changes,
    /// Whether it was gated, or told any site anything.
    pub sent: bool,
}

impl Effect {
    pub fn is_nothing(&self) -> bool {
        self.changes == Changes::default() && self.after.same_document(&self.before)
    }
}
