//! `collect`, `set` and `fail`.

use indexmap::IndexMap;
use serde_json::{Map, Value};

use crate::engine::attempt::Attempt;
use crate::engine::context::Context;
use crate::engine::program::Failure;
use crate::engine::replies::expect_taken;
use crate::task::expression::Expression;
use crate::task::{Collect, Edit, Fail, FailureCode};

/// It also ends a loop that adds to the list which it goes through.
const MAX_COLLECTED: usize = 100_000;

pub async fn collect(cx: &mut Context<'_, '_>, Collect { into, row }: &Collect) -> Attempt {
    // A row often says that the last action was done.
    expect_taken(cx, false).await?;
    let variables = cx.variables();
    match variables.program.records.values.get(into) {
        Some(Value::Array(rows)) if rows.len() >= MAX_COLLECTED => {
            return Err(Failure::incomplete(format!("a list may hold {MAX_COLLECTED} rows")).into());
        }
        Some(Value::Array(_)) | None => {}
        Some(_) => return Err(Failure::refused(format!("{into} is already a record, and no list")).into()),
    }
    let cell = |(column, cell): (&String, &Value)| {
        Ok((column.clone(), cell.as_str().map_or_else(|| Ok(cell.clone()), |text| variables.kept(text))?))
    };
    let row: Map<_, _> = row.iter().map(cell).collect::<Result<_, Failure>>()?;
    Ok(cx.keep_computed(into, Edit::Append(vec![row.into()]), "")?)
}

pub async fn set(cx: &mut Context<'_, '_>, values: &IndexMap<String, String>) -> Attempt {
    for (name, expression) in values {
        let value = cx.variables().evaluate(expression, &cx.task.masker, Expression::evaluate)?;
        cx.keep_computed(name, Edit::Set(value), expression)?;
    }
    Ok(())
}

pub async fn fail(Fail { code, message }: &Fail) -> Attempt {
    let message = message.as_deref().unwrap_or("the task says so");
    Err(Failure::new(FailureCode::Own(code.clone()), crate::text::clip(message, 2000)).into())
}
