//! What each tool does. Its caller is usually a model, which a page can talk into things, so it may not pay.

use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tools;
use crate::api::caller::Caller;
use crate::api::problem::{Problem, Result};
use crate::api::wait::Wait;
use crate::api::{browser, idempotency, pauses, records, tasks};
use crate::store::tenants::Scope;
use crate::task::{
    Allow, Answer, Approval, Consequence, ParameterKind, PauseId, PauseKind, Task, TaskId, Workflow, decode_bounded,
};

/// Many clients give up on a call after 30 s.
const DEFAULT_WAIT: u32 = 25;
/// More than a model's context has use for.
const MAX_CONTROLS: usize = 300;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RunTask {
    task: Value,
    idempotency_key: Option<String>,
    wait: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OpenTask {
    url: String,
    profile: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OneTask {
    task_id: TaskId,
    wait: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AnswerPause {
    task_id: TaskId,
    pause_id: PauseId,
    answer: Value,
    wait: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RunSteps {
    task_id: TaskId,
    steps: Value,
    wait: Option<u32>,
}

fn waiting(seconds: Option<u32>) -> Wait {
    Wait { wait: seconds.unwrap_or(DEFAULT_WAIT) }
}

/// `None` if there is no such tool.
pub async fn call(caller: &Caller, tool: &str, arguments: &Value) -> Result<Option<Value>> {
    let scope = match tool {
        "get_task" | "get_screen" | "get_steps" | "get_records" => Scope::Read,
        "answer_pause" | "run_steps" => Scope::Answer,
        _ => Scope::Run,
    };
    caller.require(scope, "This tool")?;
    let one = || decode_bounded::<OneTask>(arguments);
    Ok(Some(match tool {
        "run_task" => {
            let RunTask { task, idempotency_key, wait } = decode_bounded(arguments)?;
            // Models fill an optional string with nothing.
            json!(run(caller, unquoted(task), idempotency_key.as_deref().filter(|key| !key.is_empty()), wait).await?)
        }
        "open_task" => {
            let OpenTask { url, profile } = decode_bounded(arguments)?;
            let task =
                json!({"url": url, "profile": profile.filter(|name| !name.is_empty()), "options": {"keep_open": true}});
            json!(run(caller, task, None, None).await?)
        }
        "get_task" => json!(tasks::get(caller, &one()?.task_id, waiting(one()?.wait)).await?),
        "answer_pause" => {
            let AnswerPause { task_id, pause_id, answer: given, wait } = decode_bounded(arguments)?;
            json!(answer(caller, &task_id, Some(&pause_id), given, wait).await?)
        }
        "run_steps" => {
            let RunSteps { task_id, steps, wait } = decode_bounded(arguments)?;
            json!(answer(caller, &task_id, None, json!({"action": "run", "steps": steps}), wait).await?)
        }
        "get_screen" => screen(caller, &one()?.task_id).await?,
        "get_steps" => json!(tasks::steps(caller, &one()?.task_id).await?),
        "get_records" => json!(records::get(caller, &one()?.task_id).await?),
        "cancel_task" => json!(tasks::cancel(caller, &one()?.task_id).await?),
        _ => match tools::workflows(caller).await?.iter().find(|workflow| tools::name_of(workflow) == tool) {
            Some(workflow) => json!(run(caller, run_of(workflow, arguments), None, None).await?),
            None => return Ok(None),
        },
    }))
}

/// The flat schemas have a step or a set of values written as JSON in a string.
fn unquoted(mut body: Value) -> Value {
    let unquote = |value: &mut Value| {
        let object = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok()).filter(Value::is_object);
        object.into_iter().for_each(|object| *value = object);
    };
    body.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten().for_each(unquote);
    body.get_mut("values").into_iter().for_each(unquote);
    body
}

fn run_of(workflow: &Workflow, arguments: &Value) -> Value {
    let mut run = json!({"workflow": workflow.name});
    for (name, value) in arguments.as_object().into_iter().flatten() {
        match workflow.definition.parameters.get(name).map(|parameter| parameter.kind) {
            Some(ParameterKind::Secret) => run["secrets"][name] = json!({"stored": value}),
            _ => run["inputs"][name] = value.clone(),
        }
    }
    run
}

async fn run(caller: &Caller, body: Value, key: Option<&str>, wait: Option<u32>) -> Result<Task> {
    let once = idempotency::once(key, &body)?;
    let new = tasks::prepare(caller, &body.into()).await;
    if new.as_ref().is_ok_and(|new| new.spec.definition.allows(Allow::Payment)) {
        may_pay(caller, "allow payments")?;
    }
    Ok(tasks::create(caller, new, once, waiting(wait)).await?.0)
}

/// With no `pause_id`, it is for whichever pause is open.
async fn answer(
    caller: &Caller,
    id: &TaskId,
    pause_id: Option<&PauseId>,
    answer: Value,
    wait: Option<u32>,
) -> Result<Task> {
    let open =
        tasks::get(caller, id, Wait { wait: 0 }).await?.pause.filter(|pause| pause_id.is_none_or(|id| pause.id == *id));
    let open = open.ok_or_else(|| Problem::conflict("pause_closed", "The task is not on that pause."))?;
    let answer = decode_bounded(&unquoted(answer))?;
    match (&open.ask.kind, &answer) {
        (PauseKind::Approval(Approval { consequence: Consequence::Payment, .. }), Answer::Approve { .. }) => {
            may_pay(caller, "approve a payment")?;
        }
        (_, Answer::Retry {}) => may_pay(caller, "repeat a press that may be a payment")?,
        (_, Answer::Run { steps }) if steps.iter().any(|step| step.allows(Allow::Payment)) => {
            may_pay(caller, "allow payments")?
        }
        _ => {}
    }
    pauses::answer(caller, id, &open.id, &answer, waiting(wait)).await
}

/// Without what only a picture needs.
async fn screen(caller: &Caller, id: &TaskId) -> Result<Value> {
    let screen = browser::screen(caller, id).await?;
    let usable = screen.controls.into_iter().filter(|control| !control.state.iter().any(|state| state == "covered"));
    let controls = usable.take(MAX_CONTROLS).map(|control| {
        let mut shown = json!({"role": control.role, "name": control.name, "target": control.target, "value": control.value, "state": control.state, "options": control.options});
        shown.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !crate::task::template::is_empty(value)));
        shown
    });
    Ok(
        json!({"url": screen.page.url, "title": screen.page.title, "text": screen.page.text, "controls": Vec::from_iter(controls)}),
    )
}

fn may_pay(caller: &Caller, what: &str) -> Result<()> {
    if caller.app.mcp_payments {
        return Ok(());
    }
    let detail = format!("MCP may not {what} unless ERRAND_MCP_PAYMENTS is set. A person can, in the console.");
    Err(Problem::new(StatusCode::FORBIDDEN, "payments_not_allowed", detail))
}
