//! Where each field of a step is in a list: under a header of its own, or somewhere in a card.

use std::collections::HashSet;

use jiff::civil::Date;

use super::cards::{self, Part};
use super::model::{Column, List, Row, is_blank};
use crate::dom::values::Shown;
use crate::dom::verdict::Verdict;
use crate::dom::{Node, Role};
use crate::task::ValueKind;
use crate::text::{self, Content, HeaderFit};

/// How many rows are looked at to learn what a list holds.
pub const SAMPLE: usize = 30;

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub kind: ValueKind,
}

/// Where a field's value is taken from.
#[derive(Clone, PartialEq)]
pub enum Origin {
    /// The column with this key.
    Column(String),
    /// Wherever the row shows it: beside its label, by its class, or by what it is.
    Card,
    /// The part of the row that the judge pointed at.
    Part(Part),
    /// The heading that the row comes under.
    Heading,
    /// All that the row says.
    Whole,
}

/// A column, by a name that no other of its list has.
#[derive(Debug, Clone, PartialEq)]
pub struct Header {
    pub key: String,
    path: Vec<String>,
    /// Whether its cells hold digits. None if they are all blank.
    has_digits: Option<bool>,
    pub is_dates: bool,
}

impl Header {
    pub fn is_numbers(&self) -> bool {
        self.has_digits == Some(true) && !self.is_dates
    }
}

/// One for each of the list's columns.
pub fn keys(columns: &[Column]) -> Vec<String> {
    let key =
        |(at, column): (usize, &Column)| match columns[..at].iter().filter(|other| other.path == column.path).count() {
            _ if column.path.is_empty() => format!("column {}", column.place.order.start + 1),
            0 => column.name(),
            twins => format!("{} {}", column.name(), twins + 1),
        };
    columns.iter().enumerate().map(key).collect()
}

/// The list's columns, without the nameless ones that show nothing and a frozen column's copy.
pub fn headers(list: &List, today: Date) -> Vec<Header> {
    let texts = |at: usize| -> Vec<_> { list.rows.iter().take(SAMPLE).filter_map(|row| cell(row, at)).collect() };
    let header = |(at, key): (usize, String)| {
        let (path, cells) = (list.columns[at].path.clone(), texts(at));
        let is_same = |other: usize| texts(other).iter().map(|cell| &cell.text).eq(cells.iter().map(|cell| &cell.text));
        let is_copy = (0..at).any(|other| list.columns[other].path == path && is_same(other));
        let is_worded = list.rows.iter().take(SAMPLE).flat_map(|row| &row.cells[at]).any(|node| {
            !text::is_blank(&node.text_without(|part| part.control().is_some_and(|control| !control.is_link())))
        });
        let has_digits = (!cells.is_empty()).then(|| cells.iter().any(|cell| cell.text.contains(char::is_numeric)));
        let is_date = |cell: &Shown| cell.value(ValueKind::Date, today) != Err(text::Unreadable::Missing);
        let is_dates = has_digits == Some(true) && cells.iter().take(3).all(is_date);
        (!is_copy && (is_worded || !path.is_empty())).then_some(Header { key, path, has_digits, is_dates })
    };
    keys(&list.columns).into_iter().enumerate().filter_map(header).collect()
}

/// What a row shows in a column. None if that is blank.
pub fn cell<'a>(row: &Row<'a>, column: usize) -> Option<Shown<'a>> {
    let nodes = row.cells.get(column)?;
    let is_worded = nodes.iter().any(|node| !is_blank(*node));
    let shown = nodes.iter().filter(|node| !is_worded || !is_blank(**node)).map(|node| without_actions(*node));
    shown.filter(|shown| !text::is_blank(&shown.text)).reduce(|mut all, next| {
        all.text = format!("{} {}", all.text, next.text);
        all
    })
}

/// A cell's words without the bar of links that acts on its row.
fn without_actions(cell: Node) -> Shown {
    Shown::without(cell, |part| part.has_class(&["actions", "toolbar"]) && part.controls().next().is_some())
}

/// The column that is a field's own. Several means that none surely is, and these may be.
pub fn column_for<'h>(headers: &'h [Header], field: &Field, what: &str) -> Verdict<&'h Header> {
    let content = match field.kind {
        ValueKind::Number => Content::Number,
        ValueKind::Date => Content::Date,
        ValueKind::Text | ValueKind::Url => Content::Text,
    };
    // The rows are called what the step calls them, or what their first column does.
    let first = headers.iter().find(|header| !header.path.is_empty()).filter(|header| !header.key.contains(' '));
    let subjects: Vec<_> = text::words(what).pop().into_iter().chain(first.map(|header| header.key.clone())).collect();
    let fit = |header: &Header| {
        let fit = |name: &str| text::header_fit(&field.name, name, content, &subjects);
        let own = header.path.last().and_then(|name| fit(name)).map(|fit| fit.min(HeaderFit::Same));
        let whole = fit(&header.key).max(fit(&header.path.join(" ")).map(|fit| fit.min(HeaderFit::Same)));
        // A number is not in a column of names, and nor is an id.
        let needs_digits = content != Content::Text || text::names_a_code(&field.name);
        match own.max(whole).filter(|_| !header.path.is_empty())? {
            fit if fit < HeaderFit::Same && needs_digits && header.has_digits == Some(false) => None,
            fit => Some(fit),
        }
    };
    let fits: Vec<_> = headers.iter().filter_map(|header| Some((fit(header)?, header))).collect();
    let best = fits.iter().map(|(fit, _)| *fit).max();
    // Two columns of one name have keys that differ, and the bare name is no more the first's than the second's.
    let is_best = |(fit, header): &&(HeaderFit, &Header)| {
        Some(*fit) == best
            || fits
                .iter()
                .any(|(fit, twin)| Some(*fit) == best && twin.path == header.path && twin.key == twin.path.join(" "))
    };
    let candidates = fits.iter().filter(is_best).map(|(_, header)| *header);
    match best {
        Some(HeaderFit::Qualified) => Verdict::Several(candidates.collect()),
        Some(_) => Verdict::of(candidates, "its header"),
        None if content == Content::Date && field.name.eq_ignore_ascii_case("date") => {
            Verdict::of(headers.iter().filter(|header| header.is_dates), "the only column of dates")
        }
        None => Verdict::None,
    }
}

/// Where each field is. `headers` are all the list's columns, drawn now or not.
pub fn locate(list: &List, headers: &[Header], fields: &[Field], what: &str, today: Date) -> Vec<Verdict<Origin>> {
    let own: Vec<_> = fields.iter().map(|field| column_for(headers, field, what)).collect();
    let taken: Vec<_> = own.iter().filter_map(|verdict| verdict.clone().sure()).collect();
    // A line of words above some cards that names none of the fields was no header.
    let is_table = list.has_header() && (!taken.is_empty() || list.anchor().role == Role::Row);
    let locate = |(field, own): (&Field, Verdict<&Header>)| match own {
        Verdict::Sure(header, why) => Verdict::Sure(Origin::Column(header.key.clone()), why),
        Verdict::Several(near) if near.iter().any(|header| !taken.contains(header)) => {
            Verdict::Several(near.iter().map(|header| Origin::Column(header.key.clone())).collect())
        }
        _ => {
            let is_shown = |origin: &Origin| {
                list.rows.iter().take(SAMPLE).any(|row| value(row, &[], origin, field, today).is_some())
            };
            let in_row = match is_table {
                true => in_table(list, headers, &taken, field, what),
                false => Some(Origin::Card).filter(is_shown),
            };
            let is_of_group = field.kind == ValueKind::Date
                && text::fit("date", &field.name.replace('_', " ")).is_some()
                || ["group", "section", "heading", "category", "day", "month"]
                    .contains(&field.name.to_lowercase().as_str());
            Verdict::of(
                in_row.or(Some(Origin::Heading).filter(|origin| is_of_group && is_shown(origin))),
                "the row shows it",
            )
        }
    };
    fields.iter().zip(own).map(locate).collect()
}

/// In a table a value is under a header. Only a row's link, and its title, go without one of their name.
fn in_table(list: &List, headers: &[Header], taken: &[&Header], field: &Field, what: &str) -> Option<Origin> {
    let name = field.name.to_lowercase();
    if cards::LINK.contains(&name.as_str()) {
        return Some(Origin::Card);
    }
    let keys = keys(&list.columns);
    let subject = Field { name: text::words(what).pop()?, kind: ValueKind::Text };
    let is_nameless = |header: &&Header| header.path.is_empty() && header.has_digits == Some(false);
    let is_linked = |header: &&Header| {
        let cells = keys.iter().position(|key| *key == header.key).and_then(|at| list.rows.first()?.cells.get(at));
        cells.into_iter().flatten().any(|cell| {
            header.has_digits == Some(false) && cell.controls().any(|(_, control)| control.is_link())
                || cell.text().contains('\n') && cards::title_line(*cell).is_some()
        })
    };
    // A badge says the same in many rows.
    let tells_rows_apart = |header: &&Header| {
        let (at, rows) = (keys.iter().position(|key| *key == header.key), list.rows.iter().take(SAMPLE));
        let texts: HashSet<_> = rows.clone().filter_map(|row| Some(cell(row, at?)?.text)).collect();
        texts.len() * 4 > rows.len() * 3
    };
    let mut first = headers.iter().take(2).filter(|header| is_nameless(header) || is_linked(header));
    let titled = column_for(headers, &subject, what).sure().or_else(|| first.find(tells_rows_apart));
    titled
        .filter(|header| cards::TITLE.contains(&name.as_str()) && !taken.contains(header))
        .map(|header| Origin::Column(header.key.clone()))
}

/// What a row shows for a field. `keys` are those of the columns that are drawn.
pub fn value<'a>(row: &Row<'a>, keys: &[String], origin: &Origin, field: &Field, today: Date) -> Option<Shown<'a>> {
    match origin {
        Origin::Column(key) => {
            let cell = cell(row, keys.iter().position(|other| other == key)?)?;
            let is_title =
                cards::TITLE.contains(&field.name.to_lowercase().as_str()) && !field.name.eq_ignore_ascii_case(key);
            Some(is_title.then(|| cards::title_line(cell.node)).flatten().unwrap_or(cell))
        }
        Origin::Card => row.parts.iter().find_map(|part| cards::value(*part, &field.name, field.kind, today)),
        Origin::Part(part) => row.parts.iter().find_map(|node| part.find(*node)),
        Origin::Whole => Some(Shown { node: row.node(), text: row.text() }),
        Origin::Heading => {
            let heading = row.heading.filter(|heading| !heading.contains(row.node()))?;
            Some(Shown { node: heading, text: heading.text().lines().next()?.into() })
        }
    }
}

/// Every column as a field of text. A card has none, so it gives its title, its link and all its words.
pub fn every_column(list: &List, today: Date) -> Vec<(Field, Origin)> {
    let field = |name: &str| Field { name: name.into(), kind: ValueKind::Text };
    if list.columns.is_empty() {
        return vec![(field("title"), Origin::Card), (field("link"), Origin::Card), (field("text"), Origin::Whole)];
    }
    headers(list, today).into_iter().map(|header| (field(&header.key), Origin::Column(header.key))).collect()
}

/// Every column, as a field of the type that its first cells have.
pub fn typed_columns(list: &List, today: Date) -> Vec<Field> {
    /// A unit or a currency's code has no more.
    const MAX_LETTERS: usize = 3;
    let is_number = |cell: &Shown| {
        let figure = cell.text.trim_start_matches(['-', '−']);
        figure.matches(char::is_alphabetic).count() <= MAX_LETTERS
            && !figure.starts_with(char::is_alphabetic)
            && !figure.contains(['-', '/', ':'])
            && cell.value(ValueKind::Number, today) != Err(text::Unreadable::Missing)
    };
    let keys = keys(&list.columns);
    let field = |header: Header| {
        let at = keys.iter().position(|key| *key == header.key)?;
        let mut cells = list.rows.iter().take(SAMPLE).filter_map(|row| cell(row, at));
        let kind = match header.has_digits? && cells.all(|cell| is_number(&cell)) {
            true => ValueKind::Number,
            false if header.is_dates => ValueKind::Date,
            false => ValueKind::Text,
        };
        Some(Field { name: header.key, kind })
    };
    headers(list, today).into_iter().filter(|header| !header.path.is_empty()).filter_map(field).collect()
}

/// Whether so many of the fields are found that this is the list that was meant. Any list has a title and a link.
pub fn fits(list: &List, fields: &[Field], is_found: impl Fn(usize) -> bool) -> bool {
    let found: Vec<_> = (0..fields.len()).filter(|at| is_found(*at)).collect();
    let is_generic = |at: &usize| is_generic(&fields[*at].name);
    let says_nothing =
        !list.has_header() && found.iter().all(is_generic) && (found.len() == 1 && fields.len() > 1 || is_form(list));
    (found.len() * 2 >= fields.len() || found.len() > 1) && !says_nothing
}

pub(super) fn is_generic(name: &str) -> bool {
    let name = name.to_lowercase();
    cards::TITLE.contains(&name.as_str()) || cards::LINK.contains(&name.as_str())
}

/// Whether its rows are labels with their boxes.
fn is_form(list: &List) -> bool {
    let is_labelled = |row: &&Row| row.nodes().any(|node| node.tag == "label") && row.controls().next().is_some();
    let has_box = |row: &Row| row.controls().any(|(_, control)| control.is_text_box());
    let has_link = |row: &&Row| row.controls().any(|(_, control)| control.is_link());
    list.rows.iter().filter(is_labelled).filter(|row| !has_link(row)).count() * 2 > list.rows.len()
        && list.rows.iter().any(has_box)
}

/// How well a list serves these fields: by how many it has, and then by how many of those are under a header.
pub fn score(list: &List, fields: &[Field], what: &str, today: Date) -> (usize, bool) {
    const FOUND: usize = 10;
    let origins = locate(list, &headers(list, today), fields, what, today);
    let worth = |origin: &Verdict<Origin>| match origin {
        Verdict::Sure(Origin::Column(_), _) => FOUND + 1,
        Verdict::Sure(..) => FOUND,
        Verdict::Several(_) => FOUND - 1,
        Verdict::None => 0,
    };
    // Columns that are drawn only on scrolling may hold the rest.
    let is_partial = super::window::Scroller::across(list).is_some();
    (
        origins.iter().map(worth).sum::<usize>().max(is_partial.into()),
        is_partial || fits(list, fields, |at| origins[at] != Verdict::None),
    )
}
