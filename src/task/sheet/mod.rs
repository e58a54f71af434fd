//! A CSV or XLSX file as people save it, read into rows of a workflow's parameters.

mod delimited;
mod grid;
mod workbook;

use indexmap::IndexMap;
use serde_json::Value;

use super::{MAX_BATCH_ROWS, Parameter, ParameterKind, Row};
use crate::text::{self, Habits};
use grid::{Grid, Line};

/// How far down the header is looked for, below a title and notes.
const MAX_TITLE_ROWS: usize = 50;

pub struct Sheet {
    pub rows: Vec<Row>,
    /// Each row's number as a spreadsheet shows it.
    pub lines: Vec<usize>,
    pub ignored_columns: Vec<String>,
}

pub struct Wanted<'a> {
    pub parameters: &'a IndexMap<String, Parameter>,
    /// Whether a parameter has a value without a column.
    pub is_given: &'a dyn Fn(&str) -> bool,
    /// Settles the order of a date and the decimal mark, where its column does not.
    pub locale: &'a str,
}

/// The error is a sentence that says what to mend.
pub fn read(bytes: &[u8], wanted: &Wanted) -> Result<Sheet, String> {
    let is_workbook = bytes.starts_with(b"PK\x03\x04");
    if bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err("It is an old Excel file, or has a password. Save it as XLSX or CSV, with none.".into());
    }
    let grids = if is_workbook { workbook::read(bytes)? } else { delimited::read(bytes)? };
    let mut headed: Vec<_> = grids.iter().filter_map(|grid| Some((grid, header_of(grid, wanted)?))).collect();
    let most = headed.iter().map(|(_, (_, named))| *named).max();
    headed.retain(|(_, (_, named))| Some(*named) == most);
    if let ([(one, _), (other, _), ..], true) = (&headed[..], is_workbook) {
        return Err(format!("The sheets \"{}\" and \"{}\" both have these columns. Keep one.", one.name, other.name));
    }
    // With one column every delimiter gives the header, and the rows tell which it is.
    let readings = headed.iter().map(|(grid, (at, _))| rows_under(&grid.lines[*at], &grid.lines[at + 1..], wanted));
    let names = Vec::from_iter(wanted.parameters.keys().map(String::as_str)).join(", ");
    readings.reduce(|first, next| first.or_else(|why| next.map_err(|_| why))).unwrap_or_else(|| {
        Err(format!(
            "None of its first {MAX_TITLE_ROWS} rows is a header that names the workflow's parameters: {names}."
        ))
    })
}

/// A header and a parameter are the same whatever their case and spacing.
fn key(name: &str) -> String {
    name.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
}

fn parameter_of<'a>(header: &str, wanted: &Wanted<'a>) -> Option<(&'a String, &'a Parameter)> {
    let alike = || wanted.parameters.iter().find(|(name, _)| !header.is_empty() && key(name) == key(header));
    wanted.parameters.get_key_value(header).or_else(alike)
}

/// The first of the lines that name the most parameters, and how many that is.
fn header_of(grid: &Grid, wanted: &Wanted) -> Option<(usize, usize)> {
    let named = |line: &Line| {
        let names = line.cells.iter().filter_map(|(_, cell)| Some(parameter_of(cell, wanted)?.0));
        names.collect::<std::collections::HashSet<_>>().len()
    };
    let counts = grid.lines.iter().take(MAX_TITLE_ROWS).map(named).enumerate();
    counts.rev().max_by_key(|(_, named)| *named).filter(|(_, named)| *named > 0)
}

fn rows_under(header: &Line, lines: &[Line], wanted: &Wanted) -> Result<Sheet, String> {
    let (mut columns, mut ignored_columns) = (IndexMap::new(), Vec::new());
    for (column, cell) in &header.cells {
        match parameter_of(cell, wanted) {
            Some((name, parameter)) if columns.insert(name, (*column, parameter.kind)).is_some() => {
                return Err(format!("Row {} has two columns for `{name}`.", header.number));
            }
            Some(_) => {}
            None => ignored_columns.push(text::clip(cell, 100)),
        }
    }
    let mut lacking =
        wanted.parameters.iter().filter(|(name, _)| !columns.contains_key(name) && !(wanted.is_given)(name));
    // Beside a parameter that has no column, an unknown column may be that one misspelt.
    if let Some((name, _)) = lacking.find(|(_, parameter)| parameter.default.is_none() || !ignored_columns.is_empty()) {
        let others = Some(ignored_columns.join("\", \"")).filter(|others| !others.is_empty());
        let hint = others
            .map(|others| format!(" Rename or remove \"{}\", or give it under `inputs`.", text::clip(&others, 300)));
        return Err(format!(
            "The header in row {} has no column for `{name}`.{}",
            header.number,
            hint.unwrap_or_default()
        ));
    }
    // A report that was printed in pages repeats its header.
    let lines: Vec<&Line> = lines.iter().filter(|line| line.cells != header.cells).collect();
    if !(1..=MAX_BATCH_ROWS).contains(&lines.len()) {
        return Err(format!("It must have 1 to {MAX_BATCH_ROWS} rows under its header."));
    }
    lines.iter().try_for_each(|line| line.fits_under(header))?;

    let mut rows = vec![Row::new(); lines.len()];
    for (name, (column, kind)) in columns {
        let is_read = matches!(kind, ParameterKind::Number | ParameterKind::Date);
        let habits = Habits::of(lines.iter().filter(|_| is_read).filter_map(|line| line.written(column)), "");
        for (line, row) in lines.iter().zip(&mut rows) {
            let value = line.cell(column).and_then(|cell| match cell {
                Some(cell) if line.written(column).is_some() => typed(cell, kind, &habits, wanted.locale).map(Some),
                cell => Ok(cell.map(Value::from)),
            });
            let value = value.map_err(|why| format!("Row {}, column `{name}`: {why}.", line.number))?;
            row.extend(value.map(|value| (name.clone(), value)));
        }
    }
    Ok(Sheet { rows, lines: lines.iter().map(|line| line.number).collect(), ignored_columns })
}

/// A cell's text in the form that its parameter takes.
fn typed(cell: &str, kind: ParameterKind, column: &Habits, locale: &str) -> Result<Value, String> {
    let shown = || format!("\"{}\"", text::clip(cell, 60));
    Ok(match kind {
        ParameterKind::Number => {
            // "12 boxes" and "5%" are not the numbers in them.
            let is_figure = !cell.contains(|mark: char| mark.is_alphabetic() || mark == '%');
            let read = text::read_in_column(cell, locale, column, text::read_number);
            let read = if is_figure { read } else { Err(text::Unreadable::Missing) };
            let number = read.map_err(|why| why.clause(&shown(), "number"))?;
            // Its digits stay as they were written, if only the mark differs.
            Some(cell.replace(',', "."))
                .filter(|plain| plain.parse() == Ok(number))
                .unwrap_or(number.to_string())
                .into()
        }
        ParameterKind::Date => {
            let has_year =
                cell.split(|mark: char| !mark.is_alphanumeric()).filter(|part| !part.is_empty()).count() >= 3;
            let read = text::read_in_column(cell, locale, column, text::read_date);
            let read = if has_year { read } else { Err(text::Unreadable::Missing) };
            read.map_err(|why| why.clause(&shown(), "whole date") + ". Write it as 2027-03-14")?.to_string().into()
        }
        ParameterKind::Boolean => match cell.to_lowercase().as_str() {
            "true" | "yes" | "y" | "1" => true.into(),
            "false" | "no" | "n" | "0" => false.into(),
            _ => return Err(format!("{} is neither yes nor no", shown())),
        },
        ParameterKind::Text | ParameterKind::List | ParameterKind::File | ParameterKind::Secret => cell.into(),
    })
}

#[cfg(test)]
mod tests;
