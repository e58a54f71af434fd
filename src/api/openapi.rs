//! The OpenAPI document. Each handler describes what is its own, and what they all share is added here.

use std::sync::Arc;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use serde_json::{Value, json};
use utoipa::{OpenApi, ToSchema};

use super::problem::{self, Problem};
use super::{App, Routes};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Errand",
        description = "Hosted browser tasks. Create a task, wait for it, answer its pauses and fetch its records. \
            Refusals are RFC 9457 problems with a stable `code`. Lists are `{items, next}`."
    ),
    components(schemas(Problem))
)]
struct Document;

/// Raw bytes.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct Bytes(Vec<u8>);

/// The routes, and `/openapi.json` describing them.
pub fn with_document(routes: Routes) -> Router<Arc<App>> {
    let (router, document) = Routes::with_openapi(Document::openapi()).merge(routes).split_for_parts();
    let mut document = json!(document);
    document["components"]["securitySchemes"] =
        json!({"key": {"type": "http", "scheme": "bearer", "description": "An API key of the tenant."}});
    for (path, item) in members(&mut document["paths"]) {
        members(item).for_each(|(method, operation)| complete(&method.to_uppercase(), path, operation));
    }
    super::schemas::flatten(&mut document);
    let text = axum::body::Bytes::from(format!("{document:#}\n"));
    router.route("/openapi.json", get(([(CONTENT_TYPE, "application/json")], text)))
}

fn members(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}

fn complete(method: &str, path: &str, operation: &mut Value) {
    let in_path = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let mut parameters: Vec<Value> = in_path.map(|name| path_parameter(path, name)).collect();
    parameters.extend(operation["parameters"].as_array().into_iter().flatten().cloned());
    for parameter in parameters.iter_mut().filter(|parameter| parameter["schema"]["type"] == "string") {
        let plain = if parameter["in"] == "header" { "^[ -~]*$" } else { r"^[^\x00]*$" };
        parameter["schema"].as_object_mut().map(|schema| schema.entry("pattern").or_insert(plain.into()));
    }
    let (is_private, has_body) = (path.starts_with("/v1/"), operation.get("requestBody").is_some());
    let takes_json = operation["requestBody"]["content"].get("application/json").is_some();
    let lacks_scope =
        format!("`scope_required`: the key lacks the scope {}.", json!(super::scopes::needed(method, path)));
    let refusals = [
        ("400", has_body || !parameters.is_empty(), "A parameter is not valid, or the body cannot be read."),
        ("401", is_private, "`unauthorized`: the key is missing, unknown, revoked or expired."),
        ("403", is_private, &lacks_scope),
        ("404", path.contains('{'), "`not_found`: the tenant has no such thing."),
        ("408", has_body, "`body_too_slow`: the body did not arrive in time."),
        ("413", has_body, "`body_too_large`: the body is over its limit."),
        ("422", takes_json, "The body is not valid. `errors` points at each fault."),
        ("429", is_private, "`rate_limited` or `queue_full`. Try again after `Retry-After` seconds."),
        ("503", is_private, "`database_unavailable` or `storage_unavailable`. Try again after `Retry-After` seconds."),
    ];
    for (status, _, description) in refusals.into_iter().filter(|(_, applies, _)| *applies) {
        operation["responses"][status] = json!({"description": description});
    }
    for (_, refusal) in members(&mut operation["responses"]).filter(|(status, _)| status.as_str() >= "400") {
        refusal["content"] = json!({problem::MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}});
    }
    operation["responses"].sort_all_objects();
    operation["security"] = if is_private { json!([{"key": []}]) } else { json!([]) };
    operation["parameters"] = parameters.into();
}

fn path_parameter(path: &str, name: &str) -> Value {
    let (description, pattern) = match name {
        "id" if path.starts_with("/v1/files") => ("The file's id.", "^file_[0-9a-v]+$"),
        "id" if path.starts_with("/v1/batches") => ("The batch's id.", "^batch_[0-9a-v]+$"),
        "id" => ("The task's id.", "^task_[0-9a-v]+$"),
        "pause_id" => ("The `id` of the task's `pause`.", "^pause_[0-9a-v]+$"),
        "screenshot_id" => ("The `screenshot` of an action in the journal.", "^shot_[0-9a-v]+$"),
        _ => ("Its name.", "^[A-Za-z0-9._-]{1,64}$"),
    };
    let schema = json!({"type": "string", "pattern": pattern});
    json!({"name": name, "in": "path", "required": true, "description": description, "schema": schema})
}
