//! What a task read, as JSON or as CSV.

use axum::Json;
use axum::response::{IntoResponse, Response};
use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Path, Query};
use super::files::attachment;
use super::problem::{Problem, Result};
use super::table::{self, Format};
use crate::store;
use crate::task::{Records, TaskId};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_records))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Export {
    /// `csv` gives one list as a table.
    #[serde(default)]
    #[param(inline)]
    format: Format,
    /// Which list to give as CSV. It may be left out if there is only one.
    #[param(nullable = false)]
    name: Option<String>,
}

pub async fn get(caller: &Caller, id: &TaskId) -> Result<Records> {
    Ok(store::records::get(caller.store(), &caller.tenant, id).await?)
}

/// Read a task's records
///
/// Whatever has been read so far, however the task ended. In CSV, text that a spreadsheet would run as a formula
/// starts with an apostrophe.
#[utoipa::path(get, path = "/v1/tasks/{id}/records", tag = "Results", params(Export),
    responses((status = 200, description = "The records, or one list of them.",
        content((Records = "application/json"), (String = "text/csv")))))]
async fn get_records(caller: Caller, Path(id): Path<TaskId>, Query(export): Query<Export>) -> Result<Response> {
    let records = get(&caller, &id).await?;
    if matches!(export.format, Format::Json) {
        return Ok(Json(records).into_response());
    }
    let lists = records.values.iter().filter_map(|(name, value)| Some((name, value.as_array()?)));
    let lists: Vec<_> = lists.filter(|(name, _)| export.name.as_ref().is_none_or(|wanted| wanted == *name)).collect();
    match lists[..] {
        [] => Err(Problem::missing("list in the records")),
        [(name, rows)] => {
            let table = to_csv(name, rows).map_err(Problem::internal)?;
            Ok(attachment(&format!("{name}.csv"), table::MEDIA_TYPE, table))
        }
        _ => {
            let names: Vec<&str> = lists.iter().map(|(name, _)| name.as_str()).collect();
            Err(Problem::bad_parameter(format!("Give `name`, one of: {}.", names.join(", "))))
        }
    }
}

/// Items that are not objects make a column called `name`.
fn to_csv(name: &str, rows: &[Value]) -> csv::Result<Vec<u8>> {
    let mut columns = IndexSet::new();
    for row in rows {
        match row.as_object() {
            Some(fields) => columns.extend(fields.keys().map(String::as_str)),
            None => columns.extend([name]),
        }
    }
    let columns = Vec::from_iter(columns);
    table::to_csv(
        &columns,
        rows.iter().map(|row| columns.iter().map(|column| if row.is_object() { &row[*column] } else { row }).collect()),
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn text_is_never_a_formula_and_numbers_stay_numbers() {
        let rows =
            [json!({"=title": " =1+1", "change": -2.5}), json!({"=title": "a, \"b\"", "note": "@sum", "change": null})];
        let table = String::from_utf8(to_csv("rows", &rows).unwrap()).unwrap();
        assert_eq!(table, "'=title,change,note\r\n' =1+1,-2.5,\r\n\"a, \"\"b\"\"\",,'@sum\r\n");
    }

    #[test]
    fn a_list_of_plain_values_is_one_column() {
        assert_eq!(to_csv("sizes", &[json!("S"), json!(42)]).unwrap(), b"sizes\r\nS\r\n42\r\n");
    }
}
