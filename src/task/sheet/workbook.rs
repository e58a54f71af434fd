//! The visible sheets of an XLSX file.

use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::grid::{Grid, Line, MAX_COLUMNS};

/// A few kilobytes can unpack to gigabytes.
const MAX_UNPACKED_BYTES: u64 = 200 << 20;
/// Each cell counts as this much beside its text, and a shared text counts each time that it is used.
const CELL_BYTES: usize = 40;

pub fn read(bytes: &[u8]) -> Result<Vec<Grid>, String> {
    let too_large = || format!("It unpacks to more than {} MiB.", MAX_UNPACKED_BYTES >> 20);
    let unreadable =
        |error: &dyn std::fmt::Display| format!("It cannot be read as XLSX ({error}). Save it as XLSX or CSV.");
    if !is_small(bytes).map_err(|error| unreadable(&error))? {
        return Err(too_large());
    }
    grids(bytes).map_err(|error| unreadable(&error))?.ok_or_else(too_large)
}

/// By unpacking it, since the sizes that it states may be false.
fn is_small(bytes: &[u8]) -> std::io::Result<bool> {
    let (mut archive, mut left) = (zip::ZipArchive::new(Cursor::new(bytes))?, MAX_UNPACKED_BYTES);
    for index in 0..archive.len() {
        left -= std::io::copy(&mut archive.by_index(index)?.take(left), &mut std::io::sink())?;
    }
    Ok(left > 0)
}

/// `None` if its cells are too large. They are read one by one, as a whole range would be as large as its corners say.
fn grids(bytes: &[u8]) -> Result<Option<Vec<Grid>>, XlsxError> {
    let (mut workbook, mut grids, mut size) = (Xlsx::new(Cursor::new(bytes))?, Vec::new(), 0);
    let sheets = workbook.sheets_metadata().to_vec();
    for sheet in
        sheets.into_iter().filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet)
    {
        let (mut cells, mut lines) = (workbook.worksheet_cells_reader(&sheet.name)?, Vec::<Line>::new());
        while let Some((cell, style)) = cells.next_cell_with_style_id()? {
            let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
            let text = text_of(cell.get_value(), format.map_or("", |format| &format.format_code));
            let (number, column) = (cell.get_position().0 as usize + 1, cell.get_position().1 as usize);
            if text.trim().is_empty() || column >= MAX_COLUMNS {
                continue;
            }
            size += text.len() + CELL_BYTES;
            if size as u64 > MAX_UNPACKED_BYTES {
                return Ok(None);
            }
            let mut line = lines.pop_if(|line| line.number == number).unwrap_or(Line { number, ..Line::default() });
            line.add(column, &text);
            match cell.get_value() {
                DataRef::Error(_) => line.errors.push(column),
                DataRef::Float(_) | DataRef::DateTime(_) => line.typed.push(column),
                _ => {}
            }
            lines.push(line);
        }
        grids.push(Grid { name: sheet.name, lines });
    }
    Ok(Some(grids))
}

fn text_of(value: &DataRef, format: &str) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::String(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::DateTimeIso(text) => text.trim_end_matches("T00:00:00").into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::Int(number) => number_as_shown(*number as f64, format),
        DataRef::Float(number) => number_as_shown(*number, format),
        DataRef::DateTime(moment) if moment.is_duration() || moment.as_f64() < 1.0 => {
            let seconds = (moment.as_f64() * 86_400.0).round() as u64;
            clock(seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        DataRef::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year:04}-{month:02}-{day:02} {}", clock(hour.into(), minute.into(), second.into()))
            }
        },
    }
}

fn clock(hours: u64, minutes: u64, seconds: u64) -> String {
    if seconds == 0 { format!("{hours:02}:{minutes:02}") } else { format!("{hours:02}:{minutes:02}:{seconds:02}") }
}

/// To the 15 digits that a spreadsheet keeps, with the zeros that its format pads it with: 007, 1.10. It is never rounded
/// to the format.
fn number_as_shown(number: f64, format: &str) -> String {
    const MAX_ZEROS: usize = 30;
    let plain = format!("{:.14e}", number.abs()).parse().unwrap_or(number).to_string();
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    let pattern = format.split(';').next().filter(|pattern| !pattern.contains(['%', 'E'])).unwrap_or_default();
    let decimals =
        pattern.split_once(".0").map_or(0, |(_, rest)| 1 + rest.bytes().take_while(|digit| *digit == b'0').count());
    let width = if pattern.bytes().all(|digit| digit == b'0') { pattern.len() } else { 0 };
    let (sign, point) = (if number < 0.0 { "-" } else { "" }, if decimals + fraction.len() > 0 { "." } else { "" });
    format!("{sign}{whole:0>0$}{point}{fraction:0<1$}", width.min(MAX_ZEROS), decimals.min(MAX_ZEROS))
}
