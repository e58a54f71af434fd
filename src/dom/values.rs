//! Turns what a page shows into a typed value, or says why it cannot be read without guessing.

use std::ops::Range;
use std::sync::OnceLock;

use jiff::civil::Date;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::{Value, json};

use super::role::Role;
use super::snapshot::{Node, Snapshot};
use crate::task::{BrowserSettings, ValueKind};
use crate::text::{self, Habits, Hints, Period, Unreadable};

/// Whole numbers up to this are exact in a float.
const LARGEST_EXACT: f64 = 9e15;
/// How many elements around or inside a value may carry its date in their markup.
const MARKUP_REACH: usize = 8;

/// Words on the page, and the node that holds them.
#[derive(Clone)]
pub struct Shown<'a> {
    pub node: Node<'a>,
    /// With its line breaks, and the tabs that keep two boxes' digits apart.
    pub text: String,
}

impl<'a> Shown<'a> {
    /// What a node says, without what is struck through. A field says its value, and a picture its name.
    pub fn of(node: Node<'a>) -> Self {
        let mut words = node.text_without(|part| part.struck);
        // Alone, a struck name is that of something closed or done. A struck price is no price.
        if words.is_empty() && text::amounts(node.text(), node.language()).is_empty() {
            words = node.text().into();
        }
        let text = match words.is_empty() {
            true => node.subtree().take(10).find_map(said_without_words).unwrap_or_default(),
            false => words,
        };
        Self { node, text }
    }

    /// As `of`, without the parts that pass the test, unless they are all of it.
    pub fn without(node: Node<'a>, test: impl Fn(Node) -> bool) -> Self {
        let is_left_out = |part: Node| part != node && test(part);
        let words = node.subtree().any(is_left_out).then(|| node.text_without(|part| part.struck || is_left_out(part)));
        words.filter(|words| !words.is_empty()).map_or_else(|| Self::of(node), |text| Self { node, text })
    }

    /// Its value with nothing else known. This tells whether it has one: `Reader` gives the value to keep.
    pub fn value(&self, kind: ValueKind, today: Date) -> Result<Value, Unreadable> {
        self.typed(kind, &Hints::of_language(self.node.language(), today, &Habits::default()))
    }

    fn typed(&self, kind: ValueKind, hints: &Hints) -> Result<Value, Unreadable> {
        match kind {
            // What was typed into a field keeps its lines.
            ValueKind::Text if self.node.control().is_some_and(|control| control.field.is_some()) => {
                Ok(self.text.trim().into())
            }
            ValueKind::Text => Ok(self.text.split_whitespace().collect::<Vec<_>>().join(" ").into()),
            ValueKind::Number => self.number(hints).map(|number| {
                if number.fract() == 0.0 && number.abs() < LARGEST_EXACT { json!(number as i64) } else { json!(number) }
            }),
            ValueKind::Date => text::read_date(&self.text, hints).map(|date| date.to_string().into()),
            ValueKind::Url => self.url().map(Value::from).ok_or(Unreadable::Missing),
        }
    }

    fn number(&self, hints: &Hints) -> Result<f64, Unreadable> {
        // A number field's value is written one way in every language.
        let is_native = self
            .node
            .subtree()
            .take(10)
            .filter_map(Node::control)
            .any(|control| matches!(control.kind(), "number" | "range"));
        let native = self.text.parse().ok().filter(|number: &f64| is_native && number.is_finite());
        native.map_or_else(|| text::read_number(&self.text, hints), Ok)
    }

    fn url(&self) -> Option<&str> {
        let links = self.node.subtree().chain(self.node.ancestors());
        let spelt =
            || self.text.split_whitespace().find(|word| word.starts_with("http") && url::Url::parse(word).is_ok());
        links
            .filter_map(|node| node.control()?.href.as_deref())
            .find(|href| !href.starts_with("javascript:"))
            .or_else(spelt)
    }
}

fn said_without_words(node: Node) -> Option<String> {
    match node.control() {
        Some(control) if control.kind() == "password" => None,
        Some(control) => control.value().map(String::from).or(control.checked.map(|checked| checked.to_string())),
        None => Some(node.label.clone()).filter(|label| !label.is_empty()),
    }
}

/// Reads the values of one page, with all that the page and the caller say of how they are written.
pub struct Reader<'a> {
    snapshot: &'a Snapshot,
    now: ZonedDateTime,
    locale: String,
    habits: OnceLock<Habits>,
    /// The times that headings name, each with the nodes that it holds for, in page order.
    periods: OnceLock<Vec<(Range<usize>, Period)>>,
}

impl<'a> Reader<'a> {
    pub fn new(snapshot: &'a Snapshot, browser: &BrowserSettings) -> Self {
        Self::at(snapshot, browser.now(), browser.locale.as_deref())
    }

    pub(super) fn at(snapshot: &'a Snapshot, now: ZonedDateTime, locale: Option<&str>) -> Self {
        Self {
            snapshot,
            now,
            locale: locale.unwrap_or_default().into(),
            habits: OnceLock::new(),
            periods: OnceLock::new(),
        }
    }

    /// A value that stands alone under this label.
    pub fn value(&self, shown: &Shown, kind: ValueKind, label: &str) -> Result<Value, Unreadable> {
        self.cell(shown, kind, label, &Habits::default())
    }

    /// A value of a column, whose cells are written as `column` says.
    pub fn cell(&self, shown: &Shown, kind: ValueKind, label: &str, column: &Habits) -> Result<Value, Unreadable> {
        if matches!(kind, ValueKind::Text | ValueKind::Url) {
            return shown.value(kind, self.now.date());
        }
        let page = self.habits.get_or_init(|| Habits::of([self.snapshot.text()], self.language()));
        let (language, now) = (shown.node.language(), self.now.datetime());
        let mut hints = Hints { label, language, locale: &self.locale, now, column, page, period: None, marked: None };
        if kind == ValueKind::Date {
            let periods = self.periods.get_or_init(|| self.find_periods());
            hints.period =
                periods.iter().rfind(|(nodes, _)| nodes.contains(&shown.node.index)).map(|(_, period)| *period);
            hints.marked = self.marked(shown, &hints);
        }
        shown.typed(kind, &hints)
    }

    fn language(&self) -> &'a str {
        self.snapshot.frames.first().map_or("", |frame| &frame.language)
    }

    /// The day in the `datetime` or the tooltip of the one element that shows the value.
    fn marked(&self, shown: &Shown, hints: &Hints) -> Option<Date> {
        let around = shown.node.ancestors().take_while(|outer| outer.text() == shown.node.text()).take(MARKUP_REACH);
        let near = shown.node.subtree().take(MARKUP_REACH).chain(around);
        let mut stamps =
            near.filter(|node| shown.text.contains(node.text())).filter_map(|node| node.element().stamp.as_deref());
        let stamp = stamps.next().filter(|first| stamps.all(|other| other == *first))?;
        match stamp.parse::<Timestamp>() {
            Ok(moment) => Some(moment.to_zoned_datetime(self.now.time_zone().clone()).date()),
            Err(_) => text::read_date(stamp, hints).ok(),
        }
    }

    fn find_periods(&self) -> Vec<(Range<usize>, Period)> {
        let named = |words: &str| Period::named_by(words, self.language());
        let lines: Vec<_> = self.snapshot.text().lines().collect();
        let stated = (0..lines.len())
            .filter(|at| Period::is_introduced_by(lines[*at]))
            .find_map(|at| named(lines[at]).or_else(|| named(lines.get(at + 1)?)));
        let of_page = stated.or_else(|| named(&self.snapshot.title)).map(|period| (0..usize::MAX, period));
        let headings = self.snapshot.nodes().filter(|node| node.role == Role::Heading || node.tag == "caption");
        let of_sections = headings.filter_map(|heading| {
            let period = named(heading.text())?;
            // A heading speaks for the box that it opens, and the main one for the page.
            let section =
                heading.ancestors().find(|outer| outer.tag != "header" && outer.text().lines().nth(2).is_some());
            let end = section.filter(|_| heading.tag != "h1").map_or(usize::MAX, |section| section.end);
            Some((heading.index..end, period))
        });
        of_page.into_iter().chain(of_sections).collect()
    }
}
