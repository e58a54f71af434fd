//! Whether an input sent the site something that a second run of the task would send again.

use crate::dom::walls::is_called;
use crate::dom::{Control, Node, Snapshot};
use crate::engine::safety::requests::Reaction;
use crate::text::Phrase;

/// Which of an input's requests count.
#[derive(Clone, Copy)]
pub enum Sending {
    /// It only signs in, or readies the page.
    Nothing,
    /// Those with a method that writes, as it follows a link or fills a field.
    Writes,
    /// Any, since some buttons do their work by GET.
    Any,
}

impl Sending {
    pub fn of(node: Option<Node>, is_press: bool, page: &Snapshot) -> Self {
        let control = node.or(page.focused().map(|(node, _)| node)).and_then(Node::control);
        let passwords = page.usable().filter(|(_, control)| control.kind() == "password").count();
        let is_sign_in = |control: &Control| {
            is_called(control, Phrase::SignIn)
                || control.kind() == "password"
                    && page.usable().any(|(_, other)| other.submits && is_called(other, Phrase::SignIn))
        };
        if passwords == 1 && control.is_some_and(is_sign_in) {
            Self::Nothing
        } else if is_press
            && !control.is_some_and(|control| {
                control.is_link()
                    && control.href.as_deref().is_some_and(|href| href.starts_with("http") && !href.ends_with('#'))
            })
        {
            Self::Any
        } else {
            Self::Writes
        }
    }

    pub fn counts(self, reaction: &Reaction) -> bool {
        match self {
            Self::Nothing => false,
            Self::Writes => reaction.has_written(),
            Self::Any => reaction.has_sent(),
        }
    }
}
