//! One look at a page: what is drawn, as one tree through every frame and shadow root, over one text.

use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use url::Url;

use super::control::{Control, Field};
use super::layout::Layout;
use super::role::Role;
use crate::task::Point;

#[derive(Debug, Default)]
pub struct Snapshot {
    pub url: String,
    pub title: String,
    /// The HTTP status that the document came with, or 0.
    pub status: u16,
    pub scroll: Point,
    /// How much of the page lies below the window, in pixels.
    pub below: f64,
    /// A control is left out because it has no size until its picture arrives.
    pub icon_due: bool,
    /// The focus is in a box of the main frame whose typing no script listens for.
    pub typing_unheard: bool,
    /// What its toasts and live regions have said since the last action. They may be gone.
    pub notices: Vec<String>,
    /// Why the browser would not send a form since then, if it would not.
    pub invalidity: String,
    /// One of the step's CSS selectors, if the browser cannot read it.
    pub bad_selector: Option<String>,
    /// While a JavaScript dialog is open, it is all that there is.
    pub dialog: Option<Dialog>,
    /// The main frame first.
    pub frames: Vec<Frame>,
    /// In page order, so a node's descendants follow it.
    pub(super) elements: Vec<Element>,
    /// Lines as they are drawn.
    pub(super) text: String,
    /// Each stretch of text and the element that directly holds it, in page order.
    pub(super) runs: Vec<(usize, Range<usize>)>,
}

#[derive(Debug)]
pub struct Frame {
    pub document: DocumentId,
    /// What a secret's hosts are checked against. A blank frame has its maker's.
    pub origin: String,
    pub language: String,
    /// Counts the changes to its document.
    pub revision: u64,
    /// The element that holds it.
    pub owner: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Element {
    /// Stable within its document, from one look to the next.
    pub id: u32,
    pub tag: String,
    pub class: String,
    /// By its tag or ARIA, whether it is a control or not.
    pub role: Role,
    /// The name of a region or a picture.
    pub label: String,
    /// It makes lines of its own.
    pub block: bool,
    /// It is drawn over the page's own flow.
    pub floats: bool,
    pub struck: bool,
    /// Its own words are red or on red, and enough for a message.
    pub red: bool,
    /// The id of the element in which an empty box follows this one's last words. Empty boxes are not kept.
    pub(super) blank_in: Option<u32>,
    /// The date in its `datetime` or its tooltip.
    pub(super) stamp: Option<Box<str>>,
    /// The colour of a small box that is there to show it.
    pub(super) swatch: Option<Box<str>>,
    pub(super) markup: Option<Box<Markup>>,
    pub selected: bool,
    /// It says that it is the step which a stepper has reached.
    pub current_step: bool,
    pub scrolls: bool,
    /// A layer in front keeps a person from it.
    pub behind: bool,
    /// It is one of the layers that do that.
    pub in_front: bool,
    /// How many columns a cell takes.
    pub span: usize,
    /// How many rows it takes.
    pub(super) rows: usize,
    pub(super) carried: Vec<Carried>,
    pub layout: Layout,
    pub control: Option<Control>,
    /// Its place among the snapshot's frames.
    pub frame: usize,
    pub(super) parent: Option<usize>,
    /// The index after its last descendant.
    pub(super) end: usize,
    pub(super) range: Range<usize>,
}

/// What a target's `test_id` and `css` go by.
#[derive(Debug, Default, PartialEq)]
pub struct Markup {
    pub test_id: Option<String>,
    /// Of a control: the selector for its id, if that looks lasting.
    pub selector: Option<String>,
    /// Those of the step's selectors that it matches.
    pub matched: Vec<String>,
}

/// An element in its snapshot.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub snapshot: &'a Snapshot,
    /// Its place in page order.
    pub index: usize,
}

/// A node together with the look in which it was found.
#[derive(Clone)]
pub struct Found {
    pub snapshot: Arc<Snapshot>,
    index: usize,
}

/// Names a real DOM node across looks.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Handle(Option<DocumentId>, u32);

impl Found {
    pub fn new(snapshot: &Arc<Snapshot>, node: Node) -> Self {
        Self { snapshot: snapshot.clone(), index: node.index }
    }

    pub fn node(&self) -> Node<'_> {
        self.snapshot.node(self.index)
    }
}

impl Snapshot {
    pub fn node(&self, index: usize) -> Node<'_> {
        Node { snapshot: self, index }
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + Clone {
        (0..self.elements.len()).map(|index| self.node(index))
    }

    pub fn controls(&self) -> impl Iterator<Item = (Node<'_>, &Control)> + Clone {
        self.nodes().filter_map(Node::with_control)
    }

    /// The controls that no layer keeps a person from.
    pub fn usable(&self) -> impl Iterator<Item = (Node<'_>, &Control)> + Clone {
        self.controls().filter(|(node, _)| !node.behind)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Each stretch of text with the node that directly holds it.
    pub fn runs(&self) -> impl Iterator<Item = (Node<'_>, &str)> {
        self.runs.iter().map(|(index, range)| (self.node(*index), &self.text[range.clone()]))
    }

    /// The text that no layer keeps a person from.
    pub fn front_text(&self) -> String {
        let layers: Vec<_> = self.front_layers().map(Node::text).collect();
        if layers.is_empty() { self.text.clone() } else { layers.join("\n") }
    }

    /// The outermost layers that keep a person from the rest of their frame.
    pub fn front_layers(&self) -> impl Iterator<Item = Node<'_>> {
        self.nodes().filter(|node| node.in_front && !node.behind && !node.ancestors().any(|outer| outer.in_front))
    }

    pub fn find(&self, handle: &Handle) -> Option<Node<'_>> {
        self.nodes().find(|node| node.id == handle.1 && node.document() == handle.0.as_ref())
    }

    pub fn focused(&self) -> Option<(Node<'_>, &Control)> {
        self.controls().filter(|(_, control)| control.focused).last()
    }

    pub fn host(&self) -> String {
        host_of(&self.url)
    }

    /// Whether both looks are of one document.
    pub fn same_document(&self, other: &Self) -> bool {
        self.frames.first().map(|frame| &frame.document) == other.frames.first().map(|frame| &frame.document)
    }

    /// Whether no element, attribute or text has changed since that look.
    pub fn is_untouched_since(&self, before: &Self) -> bool {
        let [now, then] = [self, before].map(|look| look.frames.iter().map(|frame| (&frame.document, frame.revision)));
        now.eq(then)
    }
}

pub fn host_of(url: &str) -> String {
    Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default()
}

impl std::ops::Deref for Node<'_> {
    type Target = Element;

    fn deref(&self) -> &Element {
        self.element()
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    pub fn element(self) -> &'a Element {
        &self.snapshot.elements[self.index]
    }

    pub fn control(self) -> Option<&'a Control> {
        self.element().control.as_ref()
    }

    pub fn with_control(self) -> Option<(Self, &'a Control)> {
        Some((self, self.control()?))
    }

    /// A JavaScript dialog's nodes are in no frame.
    pub fn frame(self) -> Option<&'a Frame> {
        self.snapshot.frames.get(self.frame)
    }

    pub fn document(self) -> Option<&'a DocumentId> {
        self.frame().map(|frame| &frame.document)
    }

    pub fn handle(self) -> Handle {
        Handle(self.document().cloned(), self.id)
    }

    /// The host of the frame that it is in.
    pub fn host(self) -> String {
        let raised_by = self.snapshot.dialog.as_ref().map_or("", |dialog| &dialog.url);
        host_of(self.frame().map_or(raised_by, |frame| &frame.origin))
    }

    pub fn language(self) -> &'a str {
        let mut frames = self.frame().into_iter().chain(self.snapshot.frames.first());
        frames.find(|frame| !frame.language.is_empty()).map_or("", |frame| &frame.language)
    }

    pub fn parent(self) -> Option<Self> {
        self.parent.map(|index| self.snapshot.node(index))
    }

    /// Innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// Itself, then its ancestors.
    pub fn lineage(self) -> impl Iterator<Item = Self> + Clone {
        std::iter::once(self).chain(self.ancestors())
    }

    /// Itself, then its descendants.
    pub fn subtree(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (self.index..self.end).map(move |index| self.snapshot.node(index))
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let within = move |index: usize| (index < self.end).then(|| self.snapshot.node(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.end))
    }

    pub fn next_sibling(self) -> Option<Self> {
        (self.end < self.parent()?.end).then(|| self.snapshot.node(self.end))
    }

    pub fn previous_sibling(self) -> Option<Self> {
        self.snapshot
            .node(self.index.checked_sub(1)?)
            .lineage()
            .take_while(|node| Some(node.index) != self.parent)
            .last()
    }

    /// Its own control and those inside it.
    pub fn controls(self) -> impl Iterator<Item = (Self, &'a Control)> + Clone {
        self.subtree().filter_map(Node::with_control)
    }

    pub fn contains(self, other: Self) -> bool {
        (self.index..self.end).contains(&other.index)
    }

    pub fn text(self) -> &'a str {
        self.snapshot.text[self.range.clone()].trim()
    }

    /// Its text on one line.
    pub fn line(self) -> String {
        self.text().replace(['\n', '\t'], " ")
    }

    /// The stretches of text inside it, each with the node that directly holds it.
    pub fn runs(self) -> impl DoubleEndedIterator<Item = (Self, &'a str)> + Clone {
        self.runs_in(self.range.clone())
    }

    pub(super) fn runs_in(self, range: Range<usize>) -> impl DoubleEndedIterator<Item = (Self, &'a str)> + Clone {
        let Snapshot { runs, text, .. } = self.snapshot;
        let [first, last] = [range.start, range.end].map(|at| runs.partition_point(|(_, run)| run.start < at));
        runs[first..last.max(first)].iter().map(move |(index, run)| (self.snapshot.node(*index), &text[run.clone()]))
    }

    /// Its text without the parts that lie in a descendant for which `omit` holds.
    pub fn text_without(self, omit: impl Fn(Self) -> bool) -> String {
        let (mut kept, mut from) = (String::new(), self.range.start);
        for node in self.subtree().skip(1) {
            if node.range.start >= from && omit(node) {
                kept.extend([&self.snapshot.text[from..node.range.start], " "]);
                from = node.range.end;
            }
        }
        kept.push_str(&self.snapshot.text[from..self.range.end]);
        kept.trim().to_owned()
    }

    /// What a person would call it.
    pub fn name(self) -> String {
        match self.control() {
            Some(control) => control.name.clone(),
            None if self.text().is_empty() => self.label.clone(),
            None => crate::text::clip(self.text(), 120).replace('\n', " "),
        }
    }

    pub fn shown_role(self) -> Role {
        self.control().map_or(self.role, |control| control.role)
    }

    /// A short id that stays the same from one look to the next.
    pub fn key(self) -> String {
        match self.frame {
            0 => format!("c{}", self.id),
            frame => format!("f{frame}c{}", self.id),
        }
    }

    /// The words for a control's state.
    pub fn flags(self) -> Vec<&'static str> {
        let Some(control) = self.control() else { return Vec::new() };
        let field = |flag: fn(&Field) -> bool| control.field.as_deref().is_some_and(flag);
        let flags = [
            ("disabled", control.disabled),
            ("read-only", field(|field| field.read_only)),
            ("required", field(|field| field.required)),
            ("invalid", field(|field| field.invalid)),
            ("truncated", field(|field| field.truncated)),
            ("checked", control.checked == Some(true)),
            ("selected", self.selected),
            ("expanded", control.expanded == Some(true)),
            ("focused", control.focused),
            ("covered", self.behind),
        ];
        flags.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)).collect()
    }

    /// Whether it shows as checked or chosen.
    pub fn is_chosen(self) -> bool {
        self.control().and_then(|control| control.checked).unwrap_or(self.selected)
    }

    /// Whether it is chosen, or is the face of something that is: a row's link, a label's box.
    pub fn shows_chosen(self) -> bool {
        let wraps = |outer: &Self| outer.controls().nth(1).is_none() && outer.text() == self.text();
        let states = self.control().is_some_and(|control| control.checked.is_some());
        self.is_chosen()
            || !states
                && (self.ancestors().take(2).take_while(wraps).any(Self::is_chosen)
                    || self
                        .subtree()
                        .take(12)
                        .any(|part| part.control().is_some_and(|control| control.checked == Some(true))))
    }

    /// Whether one of these is a word of its classes, as "danger" is of "btn-danger".
    pub fn has_class(self, words: &[&str]) -> bool {
        let mut parts = self.class.split(|mark: char| !mark.is_alphabetic());
        parts.any(|part| words.iter().any(|word| part.eq_ignore_ascii_case(word)))
    }

    /// Whether two elements are of one make. A later class is usually a state.
    pub fn looks_like(self, other: Self) -> bool {
        self.make() == other.make()
    }

    pub(super) fn make(self) -> (&'a str, &'a str) {
        let Element { tag, class, role, .. } = self.element();
        let is_row =
            matches!(tag.as_str(), "tr" | "li" | "article") || matches!(role, Role::Row | Role::Option | Role::Radio);
        (tag, if is_row { "" } else { class.split_whitespace().next().unwrap_or_default() })
    }
}

/// A cell of an earlier row.
#[derive(Debug)]
pub struct Carried {
    pub(super) column: usize,
    pub(super) cell: usize,
    /// How many rows it still takes, this one included.
    pub(super) rows: usize,
}

/// Names one document of one frame. No other, in any browser, has the same.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct DocumentId(pub Arc<str>);

/// An open `alert()`, `confirm()` or `prompt()`.
#[derive(Debug, Clone, PartialEq)]
pub struct Dialog {
    pub kind: DialogKind,
    pub message: String,
    /// What a prompt's box holds.
    pub text: String,
    /// The address of the frame that raised it.
    pub url: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    BeforeUnload,
}
