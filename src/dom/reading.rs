//! Builds a `Snapshot` from what `js/look.js` read in each frame.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::Deserialize;
use serde::de::{self, MapAccess, Visitor};

use super::control::{Control, Field, NameSource};
use super::layout::{Bounds, Layout, Pane};
use super::role::Role;
use super::snapshot::{Dialog, DialogKind, DocumentId, Element, Frame, Markup, Node, Snapshot};
use super::{naming, tables};
use crate::task::Point;

#[derive(Deserialize)]
pub struct Reading {
    url: String,
    origin: String,
    title: String,
    language: String,
    scroll: Point,
    below: f64,
    #[serde(default)]
    status: u16,
    revision: u64,
    icon_due: bool,
    #[serde(default)]
    typing_unheard: bool,
    #[serde(default)]
    notices: Vec<String>,
    #[serde(default)]
    invalidity: String,
    #[serde(default)]
    bad_selector: Option<String>,
    pub overflowed: bool,
    /// The layers that can be used, if the rest cannot.
    front: Option<Vec<u32>>,
    /// Elements that may hold a frame or a closed shadow root.
    pub unexplained: Vec<u32>,
    tokens: Vec<Token>,
}

/// A frame's reading with those of the frames inside it, by the id of the element that holds each.
#[derive(Deserialize)]
pub struct FrameReading {
    pub document: DocumentId,
    pub reading: Reading,
    pub inner: HashMap<u32, FrameReading>,
}

enum Token {
    Open(Box<Opening>),
    Text(String),
    Close,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Opening {
    id: u32,
    tag: String,
    class: String,
    role: Role,
    label: String,
    r#box: Gap,
    floats: bool,
    struck: bool,
    red: bool,
    raised: bool,
    apart: bool,
    blank_in: Option<u32>,
    stamp: Option<Box<str>>,
    swatch: Option<Box<str>>,
    test_id: Option<String>,
    selector: Option<String>,
    matched: Vec<String>,
    muted: bool,
    selected: bool,
    current_step: bool,
    scrolls: bool,
    span: usize,
    rows: usize,
    bounds: Option<Bounds>,
    pane: Option<Pane>,
    position: Option<u32>,
    count: Option<u32>,
    columns: Option<u32>,
    busy: bool,
    current: bool,
    frame: Option<String>,
    /// Where that frame's window begins.
    corner: Point,
    control: Option<Control>,
}

/// What separates one text from the next: nothing, a space or a line break.
type Gap = u8;
const SPACE: Gap = 1;
const LINE: Gap = 2;

/// Written by hand because an untagged enum would buffer and retry every token.
impl<'de> Deserialize<'de> for Token {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Any;
        impl<'de> Visitor<'de> for Any {
            type Value = Token;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("an element, a text or 0")
            }

            fn visit_u64<E>(self, _: u64) -> Result<Token, E> {
                Ok(Token::Close)
            }

            fn visit_str<E>(self, text: &str) -> Result<Token, E> {
                Ok(Token::Text(text.replace('\0', "")))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Token, A::Error> {
                Deserialize::deserialize(de::value::MapAccessDeserializer::new(map)).map(Token::Open)
            }
        }
        deserializer.deserialize_any(Any)
    }
}

impl Reading {
    /// The id of each element that holds a frame, and that frame's id.
    pub fn frames(&self) -> impl Iterator<Item = (u32, &str)> {
        self.tokens.iter().filter_map(|token| match token {
            Token::Open(opening) => Some((opening.id, opening.frame.as_deref()?)),
            _ => None,
        })
    }
}

#[derive(Default)]
struct Builder {
    snapshot: Snapshot,
    open: Vec<Open>,
    gap: Gap,
    /// Nothing has been written since an element closed.
    just_closed: bool,
}

struct Open {
    index: usize,
    gap: Gap,
    /// Inside an element that is hidden from assistive technology.
    muted: bool,
    /// Drawn small beside the words before it, as cents and a footnote's mark are.
    raised: bool,
}

pub fn from_reading(main: FrameReading) -> Snapshot {
    let Reading { url, title, scroll, below, .. } = &main.reading;
    let snapshot =
        Snapshot { url: url.clone(), title: title.clone(), scroll: *scroll, below: *below, ..Snapshot::default() };
    let mut builder = Builder { snapshot, ..Builder::default() };
    builder.snapshot.status = main.reading.status;
    builder.snapshot.bad_selector = main.reading.bad_selector.clone();
    builder.frame(main, Point::default());
    let Snapshot { frames, text, .. } = &mut builder.snapshot;
    if let Some(main) = frames.first_mut().filter(|main| main.language.is_empty()) {
        main.language = crate::text::guess_language(text);
    }
    tables::carry_spans(&mut builder.snapshot);
    naming::refine(&mut builder.snapshot);
    builder.snapshot
}

/// A JavaScript dialog as a page: its words, its box if it has one, and its buttons.
pub fn from_dialog(url: String, dialog: Dialog) -> Snapshot {
    let mut builder = Builder::default();
    let control = |id, role, name: &str, field| {
        let control = Control { role, name: name.into(), from: NameSource::Text, field, ..Control::default() };
        Opening { id, r#box: LINE, control: Some(control), ..Opening::default() }
    };
    let text_box = Field { kind: "text".into(), value: dialog.text.clone(), ..Field::default() };
    let parts = [
        (dialog.kind == DialogKind::Prompt).then(|| control(2, Role::TextBox, &dialog.message, Some(text_box.into()))),
        Some(control(3, Role::Button, "OK", None)),
        (dialog.kind != DialogKind::Alert).then(|| control(4, Role::Button, "Cancel", None)),
    ];
    builder.open(Opening { id: 1, role: Role::AlertDialog, floats: true, ..Opening::default() }, 0, Some(&[1]));
    builder.write(&dialog.message);
    for part in parts.into_iter().flatten() {
        builder.open(part, 0, None);
        builder.close();
    }
    builder.close();
    Snapshot { url, dialog: Some(dialog), ..builder.snapshot }
}

/// A tab that shows nothing, as its page did not load.
pub fn blank(url: String) -> Snapshot {
    let mut builder = Builder::default();
    builder.open(Opening { id: 1, ..Opening::default() }, 0, None);
    builder.close();
    Snapshot { url, ..builder.snapshot }
}

/// What the page has said since the last action, as a page of its own.
pub fn from_notices(snapshot: &Snapshot) -> Snapshot {
    let mut builder = Builder::default();
    builder.open(Opening { id: 1, role: Role::Status, ..Opening::default() }, 0, None);
    snapshot.notices.iter().for_each(|notice| builder.write(&format!("{notice}\n")));
    builder.close();
    Snapshot { url: snapshot.url.clone(), ..builder.snapshot }
}

impl Builder {
    fn frame(&mut self, FrameReading { document, reading, mut inner }: FrameReading, offset: Point) {
        self.snapshot.typing_unheard |= reading.typing_unheard && self.snapshot.frames.is_empty();
        let Reading { origin, language, revision, icon_due, notices, invalidity, front, tokens, .. } = reading;
        self.snapshot.icon_due |= icon_due;
        self.snapshot.notices.extend(notices);
        self.snapshot.invalidity.push_str(&invalidity);
        let (frame, owner) = (self.snapshot.frames.len(), self.open.last().map(|open| open.index));
        self.snapshot.frames.push(Frame { document, origin, language, revision, owner });
        for token in tokens {
            match token {
                Token::Open(mut opening) => {
                    if let Some(control) = &mut opening.control {
                        control.rect[0] += offset.x;
                        control.rect[1] += offset.y;
                    }
                    let (held, corner) = (inner.remove(&opening.id), opening.corner);
                    self.open(*opening, frame, front.as_deref());
                    if let Some(held) = held {
                        self.frame(held, Point { x: offset.x + corner.x, y: offset.y + corner.y });
                    }
                }
                Token::Text(text) => self.write(&text),
                Token::Close => self.close(),
            }
        }
    }

    fn open(&mut self, opening: Opening, frame: usize, front: Option<&[u32]>) {
        let Opening {
            id, tag, class, role, label, r#box: gap, floats, struck, selected, scrolls, span, control, ..
        } = opening;
        let (index, outer) = (self.snapshot.elements.len(), self.open.last());
        let parent = outer.map(|open| &self.snapshot.elements[open.index]);
        let in_front = front.is_some_and(|front| front.contains(&id));
        let starts_frame = parent.is_none_or(|parent| parent.frame != frame);
        let behind_owner = self
            .snapshot
            .frames
            .get(frame)
            .and_then(|frame| frame.owner)
            .is_some_and(|owner| self.snapshot.elements[owner].behind);
        let behind = behind_owner
            || !in_front && if starts_frame { front.is_some() } else { parent.is_some_and(|parent| parent.behind) };
        // An input button's caption is drawn, though it is no text of the document.
        let caption = control
            .as_ref()
            .filter(|control| tag == "input" && control.from == NameSource::Text)
            .map(|control| control.name.clone());
        let start = self.snapshot.text.len();
        let markup = Markup { test_id: opening.test_id, selector: opening.selector, matched: opening.matched };
        let element = Element {
            markup: (markup != Markup::default()).then(|| Box::new(markup)),
            struck: struck || parent.is_some_and(|parent| parent.struck),
            parent: outer.map(|open| open.index),
            control: control.map(|control| Control { given_name: control.name.clone(), ..control }),
            block: gap == LINE,
            span: span.max(1),
            rows: opening.rows,
            red: opening.red,
            blank_in: opening.blank_in,
            stamp: opening.stamp,
            swatch: opening.swatch,
            layout: Layout {
                bounds: opening.bounds,
                pane: opening.pane,
                position: opening.position,
                count: opening.count,
                columns: opening.columns,
                busy: opening.busy,
                current: opening.current,
            },
            carried: Vec::new(),
            end: index + 1,
            range: start..start,
            id,
            tag,
            class,
            role,
            label,
            floats,
            selected,
            current_step: opening.current_step,
            scrolls,
            behind,
            in_front,
            frame,
        };
        let muted = opening.muted || !in_front && outer.is_some_and(|open| open.muted);
        let raised = opening.raised || element.tag == "sup" || outer.is_some_and(|open| open.raised);
        self.snapshot.elements.push(element);
        self.open.push(Open { index, gap, muted, raised });
        self.gap = self.gap.max(gap).max(opening.apart.into());
        if let Some(caption) = caption {
            self.write(&caption);
        }
    }

    fn close(&mut self) {
        let Some(Open { index, gap, .. }) = self.open.pop() else { return };
        let (end, length) = (self.snapshot.elements.len(), self.snapshot.text.len());
        let element = &mut self.snapshot.elements[index];
        (element.end, element.range.end) = (end, length);
        self.gap = self.gap.max(gap);
        self.just_closed = true;
    }

    fn write(&mut self, raw: &str) {
        let Some(&Open { index, muted, raised, .. }) = self.open.last() else { return };
        // A page that hides text from readers and then covers it has taken it away.
        if muted && self.snapshot.elements[index].behind {
            return;
        }
        let gap_of = |edge: &str| if edge.contains('\n') { LINE } else { Gap::from(!edge.is_empty()) };
        let words = raw.trim();
        self.gap = self.gap.max(gap_of(&raw[..raw.len() - raw.trim_start().len()]));
        if words.is_empty() {
            return;
        }
        let (holder, text) = (self.snapshot.node(index), &self.snapshot.text);
        let is_mark = raised && self.gap < LINE && words.len() <= 2 && words.bytes().all(|byte| byte.is_ascii_digit());
        // Neighbouring elements are often kept apart by a margin alone.
        let is_new_word = self.just_closed
            && text.ends_with(|c: char| c.is_lowercase() || c.is_numeric())
            && words.starts_with(char::is_uppercase);
        // A space between the digits of two elements would group them as one number.
        let parts_digits = text.ends_with(char::is_numeric)
            && words.starts_with(char::is_numeric)
            && self.snapshot.runs.last().is_some_and(|(last, _)| *last != index);
        let (joint, words) =
            match (mark_before_cents(text, words, holder, raised, self.gap), self.gap.max(is_new_word.into())) {
                _ if text.is_empty() => ("", words.into()),
                (Some(mark), _) => (mark, words.into()),
                (_, LINE) => ("\n", words.into()),
                _ if is_mark => ("", crate::text::raised(words).into()),
                (_, SPACE) => (if parts_digits { "\t" } else { " " }, words.into()),
                _ => ("", Cow::from(words)),
            };
        let text = &mut self.snapshot.text;
        text.push_str(joint);
        self.snapshot.runs.push((index, text.len()..text.len() + words.len()));
        text.push_str(&words);
        (self.gap, self.just_closed) = (gap_of(&raw[raw.trim_end().len()..]), false);
    }
}

/// What to write before two digits that are cents, which are often set off by their size alone.
fn mark_before_cents(before: &str, words: &str, holder: Node, raised: bool, gap: Gap) -> Option<&'static str> {
    if words.len() != 2 || !words.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let has_class = |words: &[&str]| {
        holder.class.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word.to_lowercase().as_str()))
    };
    let is_footnote = holder.lineage().take(2).any(|outer| outer.tag == "a" && outer.range.start >= before.len());
    let is_set_off = raised && (gap < LINE || holder.block)
        || gap == 0 && has_class(&["cent", "cents", "fraction", "decimal", "decimals"]);
    let whole = before.trim_end_matches(['.', ',']);
    let last_group = whole.len() - whole.trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let mark = whole[..whole.len() - last_group].chars().next_back().filter(|mark| ".,".contains(*mark));
    match (last_group, mark) {
        _ if !is_set_off || is_footnote || has_class(&["footnote", "note", "ref", "reference", "fn"]) => None,
        // There is no number, or it has its cents.
        (0, _) | (1 | 2, Some(_)) => None,
        _ if whole.len() < before.len() => Some(""),
        (_, Some('.')) => Some(","),
        _ => Some("."),
    }
}
