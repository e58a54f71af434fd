//! A worker's right to a task.

use crate::task::{TaskId, TenantId};

#[derive(Debug, Clone)]
pub struct Lease {
    pub task_id: TaskId,
    pub tenant: TenantId,
    /// Every write names it, and fails once the task has changed hands.
    pub epoch: i64,
}
