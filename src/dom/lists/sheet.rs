//! Turns rows into records, a column at a time: one cell may show how the others are written.

use std::sync::Arc;

use indexmap::IndexMap;
use jiff::civil::Date;
use serde_json::{Map, Value, json};

use super::fields::{self, Field, Origin};
use super::model::Row;
use crate::dom::values::{Reader, Shown};
use crate::dom::{Found, Snapshot};
use crate::task::{BrowserSettings, ValueKind};
use crate::text::{self, Habits, Unit, Unreadable};

pub struct Sheet {
    columns: Vec<Column>,
    /// Rows that have not been given out, because a cell of the first is still in doubt.
    held: Vec<Vec<Cell>>,
    /// How many rows have been added.
    pub len: usize,
}

struct Column {
    field: Field,
    origin: Option<Origin>,
    /// That of its first figure that has one. The others are converted to it.
    unit: Option<Unit>,
    is_converted: bool,
    habits: Habits,
}

enum Cell {
    Known(Value),
    /// It has two readings, which a later row may settle.
    InDoubt(Found, String),
}

impl Sheet {
    pub fn new(fields: impl IntoIterator<Item = (Field, Option<Origin>)>) -> Self {
        let column =
            |(field, origin)| Column { field, origin, unit: None, is_converted: false, habits: Habits::default() };
        Self { columns: fields.into_iter().map(column).collect(), held: Vec::new(), len: 0 }
    }

    /// The header that each field comes from.
    pub fn headers(&self) -> IndexMap<String, Option<String>> {
        let header = |column: &Column| match &column.origin {
            Some(Origin::Column(key)) => Some(key.clone()),
            _ => None,
        };
        self.columns.iter().map(|column| (column.field.name.clone(), header(column))).collect()
    }

    /// The unit of each field whose figures were shown in several.
    pub fn units(&self) -> IndexMap<String, String> {
        let converted = self.columns.iter().filter(|column| column.is_converted);
        converted.filter_map(|column| Some((column.field.name.clone(), column.unit.as_ref()?.name.clone()))).collect()
    }

    /// Adds a row, unless it has none of the fields, as a divider or an advert has not. `keys` are those of its
    /// list's columns, and `looks` hold its nodes.
    pub fn add(&mut self, row: &Row, keys: &[String], looks: &[Arc<Snapshot>], today: Date) {
        let cell = |column: &mut Column| {
            let shown =
                column.origin.as_ref().and_then(|origin| fields::value(row, keys, origin, &column.field, today));
            let look = |shown: &Shown| looks.iter().find(|look| std::ptr::eq(&***look, shown.node.snapshot));
            match shown.and_then(|shown| Some((look(&shown)?, shown))) {
                Some((look, shown)) => {
                    if matches!(column.field.kind, ValueKind::Number | ValueKind::Date) {
                        column.habits.note(&shown.text, shown.node.language());
                    }
                    Cell::InDoubt(Found::new(look, shown.node), shown.text)
                }
                None => Cell::Known(Value::Null),
            }
        };
        let cells: Vec<_> = self.columns.iter_mut().map(cell).collect();
        // In a table a row is a row, whichever of its cells are blank.
        if !row.cells.is_empty() || cells.iter().any(|cell| matches!(cell, Cell::InDoubt(..))) {
            self.held.push(cells);
            self.len += 1;
        }
    }

    /// Gives out the rows that are settled, in order. At the `last` call a cell with two readings is an error.
    pub fn take(&mut self, last: bool, browser: &BrowserSettings) -> Result<Vec<Value>, String> {
        // A reader learns how its page writes values, which is too much work to do for each cell.
        let mut looks: Vec<Arc<Snapshot>> = Vec::new();
        for cell in self.held.iter().flatten() {
            if let Cell::InDoubt(found, _) = cell
                && !looks.iter().any(|look| Arc::ptr_eq(look, &found.snapshot))
            {
                looks.push(found.snapshot.clone());
            }
        }
        let readers: Vec<_> = looks.iter().map(|look| (look, Reader::new(look, browser))).collect();
        let names_currency = |column: &Column| text::contains_words(&column.field.name.replace('_', " "), "currency");
        let has_currency = self.columns.iter().any(names_currency);
        let as_text: Vec<_> = self
            .columns
            .iter()
            .filter(|column| column.field.kind == ValueKind::Text)
            .map(|column| column.origin.clone())
            .collect();
        for (at, column) in self.columns.iter_mut().enumerate() {
            // Amounts in several currencies are fine where the record says which each is in.
            let may_mix =
                has_currency || matches!(column.origin, Some(Origin::Column(_))) && as_text.contains(&column.origin);
            for cell in self.held.iter_mut().map(|row| &mut row[at]) {
                let Cell::InDoubt(found, text) = cell else { continue };
                let shown = Shown { node: found.node(), text: text.clone() };
                let Some((_, reader)) = readers.iter().find(|(look, _)| Arc::ptr_eq(look, &found.snapshot)) else {
                    continue;
                };
                let read = match reader.cell(&shown, column.field.kind, &column.field.name, &column.habits) {
                    Err(Unreadable::Ambiguous(_)) if !last => continue,
                    read => read.and_then(|value| column.in_its_unit(value, &shown, may_mix)),
                };
                *cell = Cell::Known(match read {
                    Ok(value) => value,
                    Err(Unreadable::Missing) => Value::Null,
                    Err(Unreadable::Ambiguous(why)) => {
                        return Err(format!("{} cannot be read safely: {why}", column.field.name));
                    }
                });
            }
        }
        let settled = self.held.iter().take_while(|row| row.iter().all(|cell| matches!(cell, Cell::Known(_)))).count();
        let record = |row: Vec<Cell>| {
            let values = row.into_iter().map(|cell| if let Cell::Known(value) = cell { value } else { Value::Null });
            Map::from_iter(self.columns.iter().map(|column| column.field.name.clone()).zip(values)).into()
        };
        Ok(self.held.drain(..settled).map(record).collect())
    }
}

impl Column {
    fn in_its_unit(&mut self, value: Value, shown: &Shown, may_mix_currencies: bool) -> Result<Value, Unreadable> {
        let figure = value.as_f64().filter(|figure| *figure != 0.0);
        let Some((figure, unit)) =
            figure.and_then(|figure| Some((figure, text::unit_of(&shown.text, shown.node.language())?)))
        else {
            return Ok(value);
        };
        let first = self.unit.get_or_insert_with(|| unit.clone());
        if may_mix_currencies && unit.is_currency() || unit.kind == first.kind && unit.size == first.size {
            return Ok(value);
        }
        let advise = |unreadable| match unreadable {
            Unreadable::Ambiguous(why) => Unreadable::Ambiguous(format!("{why}; read it as text")),
            missing => missing,
        };
        let converted = unit.convert(figure, first).map_err(advise)?;
        self.is_converted = true;
        Ok(if converted == converted as i64 as f64 { json!(converted as i64) } else { json!(converted) })
    }
}
