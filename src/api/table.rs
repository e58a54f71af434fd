//! Rows as CSV, in which no text can be a formula.

use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;

pub const MEDIA_TYPE: &str = "text/csv; charset=utf-8";

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Json,
    Csv,
}

pub fn to_csv<'a>(columns: &[&str], rows: impl IntoIterator<Item = Vec<&'a Value>>) -> csv::Result<Vec<u8>> {
    let mut table = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    if !columns.is_empty() {
        table.write_record(columns.iter().map(|column| inert(column)))?;
    }
    for row in rows {
        table.write_record(row.into_iter().map(|cell| match cell {
            Value::Null => String::new(),
            Value::String(text) => inert(text),
            other => other.to_string(),
        }))?;
    }
    table.into_inner().map_err(|error| error.into_error().into())
}

fn inert(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}
