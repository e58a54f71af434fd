//! The values that the task has put into the page's fields, so that none changes unseen before its form is sent.

use std::sync::Arc;

use super::program::{Failure, Typed};
use crate::dom::fields::{has_taken, value_of};
use crate::dom::matching::is_search_box;
use crate::dom::scopes::scope_of;
use crate::dom::{Control, Found, Node, Role, Snapshot, describe, find_again};
use crate::text;
use crate::vault::Masker;

#[derive(Default)]
pub struct Entered(Vec<Entry>);

struct Entry {
    /// The field as it was once it had taken the value.
    field: Found,
    refill: Option<Refill>,
}

/// How to give a field its value again.
#[derive(Clone)]
pub enum Refill {
    Text(Typed),
    Options(Vec<String>),
    Toggle,
}

/// A field that no longer holds what it was given.
pub struct Changed {
    pub field: Found,
    /// `None` if it cannot be given again, or has been once already.
    pub refill: Option<Refill>,
    pub failure: Failure,
}

impl Entry {
    /// The field as it is now, if it holds something else. Another spelling of the same value is no change.
    fn changed_in<'s>(&self, now: &'s Snapshot) -> Option<Node<'s>> {
        let then = self.field.node();
        let node = find_again(then, now).filter(|node| node.control().is_some_and(|control| !control.disabled))?;
        let (was, is) = (value_of(then)?, value_of(node)?);
        let field = node.control()?.field.as_deref().filter(|field| field.options.is_empty());
        (was != is && !field.is_some_and(|field| has_taken(&is, &was, field, node.language()))).then_some(node)
    }
}

impl Entered {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, field: Found, refill: Option<Refill>) {
        let (node, now) = (field.node(), &field.snapshot);
        self.0.retain(|entry| find_again(entry.field.node(), now).is_some_and(|other| other != node));
        // A search box is often emptied by its results. A select's box for searching is one field of a form.
        let is_alone = || scope_of(node).controls().all(|(other, control)| other == node || !control.is_text_box());
        let is_search = |control: &Control| is_search_box(control) && (control.role != Role::ComboBox || is_alone());
        if value_of(node).is_some() && !node.control().is_some_and(is_search) {
            self.0.push(Entry { field, refill });
        }
    }

    /// After a press that the task asked for: whatever that changed or took away was meant. A toggle may be meant to
    /// change others, as "All" and a radio do.
    pub fn accept_changes(&mut self, now: &Snapshot, only_toggles: bool) {
        self.0.retain(|entry| match only_toggles && !matches!(entry.refill, Some(Refill::Toggle)) {
            true => true,
            false => entry.field.snapshot.same_document(now) && entry.changed_in(now).is_none(),
        });
    }

    /// The first changed field, of those in the same form or section as `beside` if that is given.
    pub fn take_changed(&mut self, now: &Arc<Snapshot>, beside: Option<Node>, masker: &Masker) -> Option<Changed> {
        let scope = beside.and_then(|node| now.find(&node.handle())).map(scope_of);
        let is_sent = |node: &Node| {
            scope.is_none_or(|scope| {
                scope.contains(*node) || scope.controls().all(|(_, control)| control.field.is_none())
            })
        };
        self.0.iter_mut().find_map(|entry| {
            let node = entry.changed_in(now).filter(is_sent)?;
            let is_secret = [node, entry.field.node()].iter().any(|node| {
                node.control().and_then(|control| control.field.as_ref()).is_some_and(|field| field.secret)
            });
            let quote = |node: Node| text::clip(&masker.mask(&value_of(node).unwrap_or_default()), 80);
            let now_holds = if is_secret {
                String::new()
            } else {
                format!(": it holds \"{}\" in place of \"{}\"", quote(node), quote(entry.field.node()))
            };
            let failure = Failure::refused(format!("{} did not keep its value{now_holds}", describe::title(node)));
            Some(Changed { field: Found::new(now, node), refill: entry.refill.take(), failure })
        })
    }
}
