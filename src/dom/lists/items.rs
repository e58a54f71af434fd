//! What the rows of a list say to a `pick`, and what opens one.

use jiff::civil::Date;

use super::fields::{self, Field, column_for};
use super::model::{List, Row};
use crate::dom::control::NameSource;
use crate::dom::verdict::Verdict;
use crate::dom::{Control, Node, Role};
use crate::task::ValueKind;
use crate::text::{self, Measure, Phrase, Unreadable};

/// A row's lines and the names of its pictures, without what is struck through.
pub fn words_of(row: &Row) -> String {
    let texts = row.parts.iter().map(|part| part.text_without(|inner| inner.struck));
    texts.chain(row.nodes().filter_map(picture_name)).collect::<Vec<_>>().join("\n")
}

fn picture_name(node: Node) -> Option<String> {
    match node.control() {
        Some(control) if node.text().is_empty() => Some(control.name.clone()),
        _ => Some(node.label.clone()).filter(|label| !label.is_empty()),
    }
}

/// Where in a list's rows a ranking or a filter finds its figures. In a table their meaning is in the header.
pub struct Figures {
    /// The columns to read and their names, likeliest first. None for a card, which is read whole.
    columns: Option<Vec<(usize, String)>>,
}

impl Figures {
    /// For `words` such as "lowest total" or "rated 4 or more", which are about these measures.
    pub fn of(list: &List, words: &str, measures: &[Measure], what: &str, today: Date) -> Result<Self, Unreadable> {
        if measures == [Measure::Figure] {
            return Self::named_by(list, words, what, today).ok_or(Unreadable::Missing);
        }
        if !list.has_header() {
            return Ok(Self { columns: None });
        }
        let (headers, keys) = (fields::headers(list, today), fields::keys(&list.columns));
        let mut columns = Vec::new();
        for measure in measures {
            let shows = |at: &usize| {
                let mut cells = list.rows.iter().take(fields::SAMPLE).filter_map(|row| fields::cell(row, *at));
                cells.any(|cell| {
                    measure.of(&format!("{}: {}", keys[*at], cell.text), cell.node.language(), today)
                        != Err(Unreadable::Missing)
                })
            };
            let own = |name: &str| {
                let kind = if *measure == Measure::Date { ValueKind::Date } else { ValueKind::Number };
                let found = match column_for(&headers, &Field { name: name.into(), kind }, what) {
                    Verdict::Sure(header, _) => vec![header],
                    Verdict::Several(headers) => headers,
                    Verdict::None => Vec::new(),
                };
                let places = found.into_iter().filter_map(|header| keys.iter().position(|key| *key == header.key));
                Some(places.filter(|at| !text::is_extra(&keys[*at])).collect::<Vec<_>>())
                    .filter(|places| !places.is_empty())
            };
            let said = text::words(words)
                .into_iter()
                .rev()
                .filter_map(|word| own(&word))
                .find(|places| places.iter().all(shows));
            let named = said.or_else(|| own(measure.name()));
            let is_named = named.is_some();
            let found = named
                .unwrap_or_else(|| (0..keys.len()).filter(|at| shows(at) && !text::is_extra(&keys[*at])).collect());
            // Of several times the first is the start, as it is in a card.
            if found.len() > 1 && (is_named || *measure != Measure::Time) {
                let names: Vec<_> = found.iter().map(|at| format!("\"{}\"", keys[*at])).collect();
                return Err(Unreadable::Ambiguous(format!(
                    "the {} could be in {}",
                    measure.name(),
                    names.join(" or ")
                )));
            }
            // A time of day is on the row's date.
            let day = headers.iter().find(|header| header.is_dates).filter(|_| *measure == Measure::Time);
            let day = day.and_then(|day| keys.iter().position(|key| *key == day.key));
            columns.extend(found.into_iter().take(1).chain(day).map(|at| (at, measure.name().to_owned())));
        }
        Ok(Self { columns: Some(columns) })
    }

    /// The column of numbers that is surely the one in such words as "most views".
    fn named_by(list: &List, words: &str, what: &str, today: Date) -> Option<Self> {
        let (headers, keys) = (fields::headers(list, today), fields::keys(&list.columns));
        let field = Field { name: text::extreme_of(words)?.1, kind: ValueKind::Number };
        let header = column_for(&headers, &field, what).sure().filter(|header| header.is_numbers())?;
        let at = keys.iter().position(|key| *key == header.key)?;
        Some(Self { columns: Some(vec![(at, Measure::Figure.name().into())]) })
    }

    pub fn text(&self, row: &Row) -> String {
        let Some(columns) = &self.columns else { return words_of(row) };
        let line = |(at, name): &(usize, String)| {
            let pictures = row.cells.get(*at)?.iter().flat_map(|cell| cell.subtree()).filter_map(picture_name);
            let shown = fields::cell(row, *at).map(|cell| cell.text).into_iter().chain(pictures);
            Some(format!("{name}: {}", shown.collect::<Vec<_>>().join("\n")))
        };
        columns.iter().filter_map(line).collect::<Vec<_>>().join("\n")
    }
}

/// What opens or chooses a row.
pub fn opener<'a>(row: &Row<'a>) -> Node<'a> {
    let first = |test: fn(&Control) -> bool| {
        row.controls().find(|(_, control)| !control.disabled && test(control)).map(|(node, _)| node)
    };
    // A click on a row that is dragged or ticked may do no more than mark it.
    let only_marks = row.controls().any(|(_, control)| control.drags || control.role == Role::Checkbox);
    let is_title =
        |node: &Node| only_marks && !node.text().is_empty() && row.text().trim_start().starts_with(node.text());
    let title = row.controls().filter(|(_, control)| control.is_link()).map(|(node, _)| node).find(is_title);
    let own = title.or(Some(row.node()).filter(|node| node.control.is_some()));
    own.or_else(|| first(|control| control.role == Role::Radio))
        .or_else(|| first(|control| Phrase::OpensItem.within(&control.name).is_some()))
        .or_else(|| first(|control| control.is_link() && control.from != NameSource::Icon && !control.name.is_empty()))
        .or_else(|| first(|control| control.field.is_none()))
        .unwrap_or(row.node())
}

/// The words of `from` that narrow the kind of row, as "car" does in "the car options", and that are not the list's own.
pub fn kind_words(list: &List, from: &str) -> Vec<String> {
    let page = text::content_words(&format!("{} {}", list.container.snapshot.title, list.names().join(" ")));
    let counted = text::words(from).iter().filter(|word| !matches!(word.as_str(), "the" | "a" | "an" | "all")).count();
    let modifiers = text::content_words(from).into_iter().take(counted.saturating_sub(1));
    modifiers.filter(|word| !page.contains(word)).collect()
}
