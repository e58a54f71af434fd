//! The tools' descriptions. Their schemas are flat and small, with no reference or choice, since some SDKs load no other.

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::api::caller::Caller;
use crate::api::problem::Result;
use crate::store;
use crate::store::tenants::Scope;
use crate::task::{Workflow, step_reference};

/// Clients choose badly among more.
const MAX_WORKFLOWS: i64 = 100;
const MAX_NAME_BYTES: usize = 64;

pub async fn list(caller: &Caller) -> Result<Vec<Tool>> {
    let may_see = caller.has(Scope::Read) || caller.has(Scope::Run);
    let saved = if may_see { workflows(caller).await? } else { Vec::new() };
    Ok(own().into_iter().chain(saved.iter().map(of_workflow)).collect())
}

pub async fn workflows(caller: &Caller) -> Result<Vec<Workflow>> {
    Ok(store::workflows::list(caller.store(), &caller.tenant, None, MAX_WORKFLOWS).await?)
}

/// Some clients take no dot in a tool's name. One that had to change ends in a digest, which keeps it apart.
pub fn name_of(workflow: &Workflow) -> String {
    let name = format!("workflow_{}", workflow.name);
    if name.len() <= MAX_NAME_BYTES && !name.contains('.') {
        return name;
    }
    let digest = data_encoding::HEXLOWER.encode(&Sha256::digest(&name)[..4]);
    format!("{}_{digest}", name[..name.len().min(MAX_NAME_BYTES - 1 - digest.len())].replace('.', "_"))
}

fn of_workflow(workflow: &Workflow) -> Tool {
    let definition = &workflow.definition;
    let about = definition
        .description
        .as_ref()
        .or(definition.goal.as_ref())
        .map_or(format!("It starts at {}.", definition.url), String::clone);
    let properties: Map<_, _> =
        definition.parameters.iter().map(|(name, parameter)| (name.clone(), parameter.schema())).collect();
    let required = Vec::from_iter(
        definition.parameters.iter().filter(|(_, one)| one.default.is_none()).map(|(name, _)| name.as_str()),
    );
    tool(
        name_of(workflow),
        format!("Run the saved workflow {}, and wait until it pauses or ends. {about}", workflow.name),
        properties.into(),
        &required,
    )
}

fn tool(name: impl Into<String>, description: impl Into<String>, properties: Value, required: &[&str]) -> Tool {
    let schema = Map::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties),
        ("required".into(), required.into()),
    ]);
    Tool::new(name.into(), description.into(), schema)
}

fn own() -> Vec<Tool> {
    let field = |kind: &str, description: &str| json!({"type": kind, "description": description});
    let (id, wait) = (
        field("string", "The task's id."),
        field("integer", "Seconds to wait for it to pause or end: 25 unless given, 60 at most."),
    );
    let steps = json!({"type": "array", "items": {"type": "string"},
        "description": "Each is plain words, or one step written as JSON. The tool run_steps lists the steps."});
    let task = json!({"type": "object", "description": "The body of POST /v1/tasks, which may have its other fields too.", "properties": {
        "url": field("string", "The first page."),
        "goal": field("string", "What to get done, in words."),
        "steps": steps,
        "profile": field("string", "The saved login to start from and to update."),
    }});
    let answer = json!({"type": "object", "required": ["action"], "properties": {
        "action": field("string", "One of the pause's `actions`."),
        "candidate": field("string", "With choose: the candidate's id."),
        "values": field("string", "With provide: a JSON object of each field's name and its text."),
        "max_amount": field("number", "With approve: how high a moving price may rise."),
    }});
    let key = field("string", "Makes a retry safe: the same key and task do not run twice.");
    let reads = |name: &str, description: &str| {
        tool(name, description, json!({"task_id": id}), &["task_id"]).annotate(ToolAnnotations::new().read_only(true))
    };
    vec![
        tool(
            "run_task",
            "Start a browser task from a goal or steps, and wait until it pauses or ends.",
            json!({"task": task, "idempotency_key": key, "wait": wait}),
            &["task"],
        ),
        tool(
            "get_task",
            "Read a task's status, pause and page, waiting while it runs.",
            json!({"task_id": id, "wait": wait}),
            &["task_id"],
        )
        .annotate(ToolAnnotations::new().read_only(true)),
        tool(
            "answer_pause",
            "Answer a task's pause with one of its `actions`, as your user decided.",
            json!({"task_id": id, "pause_id": field("string", "The `id` of the task's `pause`."), "answer": answer, "wait": wait}),
            &["task_id", "pause_id", "answer"],
        ),
        reads("get_records", "Get the values that a task has read, and their sources."),
        tool("cancel_task", "End a task.", json!({"task_id": id}), &["task_id"]),
        tool(
            "open_task",
            "Open a page and keep it open for run_steps.",
            json!({"url": task["properties"]["url"], "profile": task["properties"]["profile"]}),
            &["url"],
        ),
        reads(
            "get_screen",
            "See a task's page: its text, and its controls, each with the `target` that names it in a step.",
        ),
        tool(
            "run_steps",
            format!(
                "Run steps on an open task's page. A payment or a deletion still pauses for approval.\n\n{}",
                step_reference()
            ),
            json!({"task_id": id, "steps": steps, "wait": wait}),
            &["task_id", "steps"],
        ),
        reads("get_steps", "Get what a task has done, as steps that run again with no model."),
    ]
}
