//! What a page must show to be the one that a task left, and what differs if it does not.
//!
//! Pages change by themselves, so only what the task may have brought about is compared.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::dom::changes::Tally;
use crate::dom::fields::value_of;
use crate::dom::lines::{Line, lines, lines_of};
use crate::dom::scopes::is_peripheral;
use crate::dom::{Control, Node, Role, Snapshot};
use crate::text::{self, Phrase};
use crate::vault::Masker;

/// Bounds a checkpoint. The latest lines are the likeliest to be the task's own doing.
const MAX_KEPT: usize = 200;
/// A longer line is prose, and not something that was entered.
const MAX_LINE_BYTES: usize = 500;
const MAX_DIFFERENCES: usize = 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Likeness {
    /// The host and the path. A redirect to a sign-in changes them.
    pub address: Option<String>,
    /// What each field and toggle showed, by name.
    pub fields: Vec<(String, String)>,
    /// The first heading, and the lines that came after the first input.
    pub lines: Vec<String>,
    /// Such lines that only acknowledge an input. They need not come back, but must not come back with other figures.
    pub notices: Vec<String>,
    /// Lines of rows that went away after the first input.
    pub removed: Vec<String>,
    /// What is known beforehand not to come back.
    pub lost: Vec<String>,
}

fn fields_of(snapshot: &Snapshot) -> Vec<(String, String)> {
    let is_editable = |control: &Control| control.field.as_ref().is_none_or(|field| !field.read_only || field.suggests);
    let editable = snapshot.controls().filter(|(_, control)| is_editable(control));
    editable.filter_map(|(node, control)| Some((control.name.clone(), value_of(node)?))).take(MAX_KEPT).collect()
}

fn address_of(snapshot: &Snapshot) -> Option<String> {
    Url::parse(&snapshot.url).ok().map(|url| format!("{}{}", url.host_str().unwrap_or_default(), url.path()))
}

fn is_in_row(line: &Line) -> bool {
    line.node().lineage().any(|outer| matches!(outer.role, Role::Row | Role::ListItem))
}

fn is_notice(line: &Line) -> bool {
    let is_toast =
        |node: Node| matches!(node.role, Role::Status | Role::Alert) && node.lineage().any(|outer| outer.floats);
    line.node().lineage().any(is_toast) || !is_in_row(line) && Phrase::Acknowledgement.within(line.text).is_some()
}

/// The lines of `one` that `other` lacks, counting repeats. A clock's are never among them.
fn only_in<'s>(one: &'s Snapshot, other: &Snapshot) -> Vec<Line<'s>> {
    let mut known = Tally::of(other.text().lines());
    let is_kept =
        |line: &Line| line.text.len() <= MAX_LINE_BYTES && !line.text.split(' ').any(|word| text::time(word).is_some());
    let mut lines: Vec<_> = lines(one).filter(|line| !known.take(line.text)).collect();
    lines.drain(..lines.len().saturating_sub(MAX_KEPT));
    lines.retain(is_kept);
    lines
}

impl Likeness {
    /// `untouched` is the same page before the task's first input to it.
    pub fn of(now: &Snapshot, untouched: Option<&Snapshot>) -> Self {
        let texts = |lines: Vec<Line>| lines.iter().map(|line| line.text.to_owned()).collect::<Vec<_>>();
        let added = untouched.map(|untouched| only_in(now, untouched)).unwrap_or_default();
        let (notices, lines): (Vec<_>, Vec<_>) = added.into_iter().partition(is_notice);
        // Several of a kind have been gathered, whatever they say.
        let is_gathered = |line: &Line| {
            notices.iter().any(|other| {
                other.node() != line.node()
                    && other.node().parent() == line.node().parent()
                    && other.node().looks_like(line.node())
                    && !line.node().lineage().any(|outer| outer.floats)
            })
        };
        let (gathered, notices): (Vec<_>, Vec<_>) = notices.iter().cloned().partition(is_gathered);
        let mut lines = [texts(lines), texts(gathered)].concat();

        let is_title = |node: &Node| {
            node.role == Role::Heading && !is_peripheral(*node) && !node.lineage().any(|outer| outer.floats)
        };
        let heading = now.nodes().find(is_title).and_then(|heading| lines_of(heading).next());
        let heading = heading.filter(|line| {
            now.text().lines().any(|whole| whole == line.text) && !lines.iter().any(|known| known == line.text)
        });
        lines.extend(heading.map(|line| line.text.to_owned()));

        let mut removed =
            untouched.filter(|_| now.dialog.is_none()).map(|untouched| only_in(untouched, now)).unwrap_or_default();
        removed.retain(|line| is_in_row(line) && !now.text().lines().any(|left| left == line.text));
        let (notices, removed) = (texts(notices), texts(removed));
        Self { address: address_of(now), fields: fields_of(now), lines, notices, removed, lost: Vec::new() }
    }

    /// Each way in which the page is not as it was, as a clause.
    pub fn differences(&self, now: &Snapshot, masker: &Masker) -> Vec<String> {
        // Half a secret is no longer recognised, so text is masked before it is cut.
        let quote = |words: &str| format!("\"{}\"", text::clip(&masker.mask(words), 80));
        let mut found = self.lost.clone();
        if let Some((was, is)) = self.address.as_ref().zip(address_of(now)).filter(|(was, is)| *was != is) {
            found.push(format!("the address is {}, and was {}", quote(&is), quote(was)));
        }

        let mut fields = fields_of(now);
        let mut is_missing = |field: &&(String, String)| {
            fields.iter().position(|other| other == *field).map(|at| fields.remove(at)).is_none()
        };
        for (name, was) in self.fields.iter().filter(&mut is_missing).collect::<Vec<_>>() {
            match fields.iter().find(|(other, _)| other == name) {
                Some((_, is)) => found.push(format!("{} holds {}, and held {}", quote(name), quote(is), quote(was))),
                // A field that has gone took nothing with it if it was empty.
                None if matches!(was.as_str(), "" | "false") => {}
                None => found.push(format!("{} is gone, and held {}", quote(name), quote(was))),
            }
        }

        let mut shown = Tally::of(now.text().lines());
        found.extend(self.lines.iter().filter(|line| !shown.take(line)).map(|line| format!("{} is gone", quote(line))));
        let wording = |line: &str| line.replace(char::is_numeric, "");
        for notice in self.notices.iter().filter(|notice| !shown.take(notice)) {
            let other = now.text().lines().find(|line| wording(line) == wording(notice));
            found.extend(other.map(|other| format!("{} now reads {}", quote(notice), quote(other))));
        }
        found
            .extend(self.removed.iter().filter(|line| shown.take(line)).map(|line| format!("{} is back", quote(line))));
        found.truncate(MAX_DIFFERENCES);
        found
    }
}
