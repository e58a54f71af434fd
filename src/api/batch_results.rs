//! What became of a batch's rows, as a list or as one sheet.

use axum::Json;
use axum::response::{IntoResponse, Response};
use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Path, Query};
use super::files::attachment;
use super::page::{NumberedPaging, Page, Paging};
use super::problem::{Problem, Result};
use super::table::{self, Format};
use crate::store;
use crate::task::{BatchId, FileRef, RowResult, Status};

/// How many rows are read at a time for a sheet.
const CHUNK: i64 = 500;
/// A sheet is put together in memory, since its last row may add a column.
const MAX_SHEET_BYTES: usize = 100 << 20;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_batch_results))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Export {
    /// `csv` gives all the rows as one sheet.
    #[serde(default)]
    #[param(inline)]
    format: Format,
    /// Only rows with this status.
    #[param(value_type = Status, required = false)]
    status: Option<Status>,
}

/// List a batch's results
///
/// In the order of the rows. In CSV, text that a spreadsheet would run as a formula starts with an apostrophe.
#[utoipa::path(get, path = "/v1/batches/{id}/results", tag = "Batches", params(Export, NumberedPaging),
    responses(
        (status = 200, description = "A page of rows, or the sheet.", content((Page<RowResult> = "application/json"), (String = "text/csv"))),
        (status = 409, description = "`too_large`: the sheet would be over 100 MiB, so read the list.")))]
async fn list_batch_results(
    caller: Caller,
    Path(id): Path<BatchId>,
    Query(export): Query<Export>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let batch = store::batches::get(caller.store(), &caller.tenant, &id).await?;
    let read =
        |after, limit| store::batch_rows::results(caller.store(), &caller.tenant, &id, export.status, after, limit);
    if matches!(export.format, Format::Json) {
        let rows = read(paging.after_number()?.unwrap_or(0), paging.fetch()?).await?;
        return Ok(Json(paging.page(rows, |result| result.row.to_string())).into_response());
    }
    let (mut rows, mut size) = (Vec::<RowResult>::new(), 0);
    while let mut more = read(rows.last().map_or(0, |last| last.row), CHUNK).await?
        && !more.is_empty()
    {
        more.iter_mut().flat_map(|result| result.values.values_mut()).for_each(flatten);
        size += serde_json::to_vec(&more).map_err(Problem::internal)?.len();
        if size > MAX_SHEET_BYTES {
            return Err(Problem::conflict("too_large", "The sheet would be over 100 MiB. Read the results as a list."));
        }
        rows.extend(more);
    }
    Ok(attachment(
        &format!("{}-results.csv", batch.workflow.name),
        table::MEDIA_TYPE,
        sheet(&rows).map_err(Problem::internal)?,
    ))
}

/// A file is its id and name, and a list its JSON, which takes far less room as text.
fn flatten(value: &mut Value) {
    match FileRef::deserialize(&*value) {
        Ok(file) => *value = format!("{}/{}", file.id, file.name).into(),
        Err(_) if value.is_array() || value.is_object() => *value = value.to_string().into(),
        Err(_) => {}
    }
}

/// The inputs keep their own headers, so that the sheet can be mended and run again.
fn sheet(rows: &[RowResult]) -> csv::Result<Vec<u8>> {
    const OUTCOME: [&str; 6] = ["row", "status", "code", "message", "in_doubt", "task"];
    let inputs: IndexSet<&str> = rows.iter().flat_map(|result| result.inputs.keys()).map(String::as_str).collect();
    let values: IndexSet<&str> = rows.iter().flat_map(|result| result.values.keys()).map(String::as_str).collect();
    let apart = |name: &str, is_taken: bool| if is_taken { format!("result {name}") } else { name.into() };
    let own = OUTCOME.map(|name| apart(name, inputs.contains(name) || values.contains(name)));
    let read = Vec::from_iter(values.iter().map(|name| apart(name, inputs.contains(name))));
    let columns = Vec::from_iter(inputs.iter().copied().chain(own.iter().chain(&read).map(String::as_str)));
    let outcomes = Vec::from_iter(rows.iter().map(|result| {
        let in_doubt = result.in_doubt.as_ref().map(|control| &control.name);
        [
            json!(result.row),
            json!(result.status),
            json!(result.code),
            json!(result.message),
            json!(in_doubt),
            json!(result.task),
        ]
    }));
    let cells = rows.iter().zip(&outcomes).map(|(result, outcome)| {
        let given = inputs.iter().map(|name| result.inputs.get(*name).unwrap_or(&Value::Null));
        given.chain(outcome).chain(values.iter().map(|name| result.values.get(*name).unwrap_or(&Value::Null))).collect()
    });
    // Without the mark, Excel reads UTF-8 as another encoding.
    Ok(["\u{feff}".as_bytes(), &table::to_csv(&columns, cells)?].concat())
}
