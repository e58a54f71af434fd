//! Which scope each route needs.

use crate::store::tenants::Scope;

/// What is not listed needs the most, so a new route is never open by mistake.
pub fn needed(method: &str, route: &str) -> Scope {
    match (method, route.trim_start_matches("/v1/")) {
        ("GET" | "HEAD", "webhook-secret") => Scope::Manage,
        ("GET" | "HEAD", _) => Scope::Read,
        ("POST", "tasks" | "tasks/{id}/pause" | "tasks/{id}/cancel" | "tasks/{id}/resume")
        | ("POST", "files" | "batches" | "batches/{id}/retry" | "batches/{id}/cancel") => Scope::Run,
        ("POST", "tasks/{id}/pauses/{pause_id}/answer" | "tasks/{id}/input" | "batches/{id}/answers") => Scope::Answer,
        _ => Scope::Manage,
    }
}
