//! CSV, as each of the delimiters that people use would split it.

use super::grid::{Grid, Line, MAX_COLUMNS};
use crate::task::MAX_BATCH_ROWS;
use crate::text;

pub fn read(bytes: &[u8]) -> Result<Vec<Grid>, String> {
    let text = text::decode(bytes).map_err(|why| format!("Its {why}."))?;
    [b',', b';', b'\t'].into_iter().map(|delimiter| split(&text, delimiter)).collect()
}

fn split(text: &str, delimiter: u8) -> Result<Grid, String> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut lines, mut record, mut read, mut number) = (Vec::new(), csv::StringRecord::new(), 0, 0);
    while lines.len() <= MAX_BATCH_ROWS * 2 && reader.read_record(&mut record).map_err(|error| error.to_string())? {
        let start = std::mem::replace(&mut read, reader.position().byte() as usize);
        let raw = text.get(start..read).unwrap_or_default();
        // The reader passes over empty lines, which a spreadsheet numbers.
        let blank = &raw[..raw.len() - raw.trim_start_matches(['\r', '\n']).len()];
        number +=
            1 + blank.matches('\n').count() - usize::from(blank.starts_with('\n') && text[..start].ends_with('\r'));
        let is_unclosed = raw.matches('"').count() % 2 == 1 && record.iter().any(|cell| cell.contains(['\r', '\n']));
        let mut line = Line { number, is_unclosed, ..Line::default() };
        record.iter().take(MAX_COLUMNS).enumerate().for_each(|(column, cell)| line.add(column, cell));
        lines.extend(Some(line).filter(|line| !line.cells.is_empty()));
    }
    Ok(Grid { name: String::new(), lines })
}
