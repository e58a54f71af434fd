//! One workflow over many rows.

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use url::Url;
use utoipa::ToSchema;

use super::decode::{Faults, FieldError, child, decode, decode_bounded};
use super::{BatchId, ControlRef, FileId, ParameterKind, Secret, Status, TaskId, WorkflowDefinition, WorkflowRef};

pub const MAX_BATCH_ROWS: usize = 100_000;
const MAX_CONCURRENCY: u32 = 1000;
/// Gentle on a site that did not ask for it.
const DEFAULT_CONCURRENCY: u32 = 4;

/// One row's values, by parameter.
pub type Row = Map<String, Value>;

/// A task for each row, all of one version of a workflow. It needs one of `rows` and `file`.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"workflow": "stock", "rows": [{"code": "007", "price": "1.10"}], "concurrency": 2})))]
pub struct BatchRequest {
    /// `name` or `name@3`.
    pub workflow: String,
    /// Each row's values, by parameter.
    #[serde(skip_serializing)]
    #[schema(value_type = Option<Vec<Map<String, Value>>>)]
    pub rows: Option<Vec<Row>>,
    /// An uploaded CSV or XLSX whose headers are parameters.
    #[schema(value_type = Option<String>)]
    pub file: Option<FileId>,
    /// Values for every row that has none of its own.
    #[serde(default)]
    #[schema(nullable)]
    pub inputs: Map<String, Value>,
    #[serde(default)]
    #[schema(value_type = Option<IndexMap<String, Secret>>)]
    pub secrets: Map<String, Value>,
    /// The rows share this login. The first runs alone, so that it signs in once.
    pub profile: Option<String>,
    /// The most rows that run at once. By default 4.
    pub concurrency: Option<u32>,
    /// After this many rows have failed, no more are started.
    pub stop_after_failures: Option<u32>,
    /// Called when nothing can go on without an answer, and when the batch ends.
    pub webhook_url: Option<Url>,
}

impl BatchRequest {
    pub fn parse(body: &Value) -> Result<Self, Vec<FieldError>> {
        let (request, mut faults): (Self, _) = (decode_bounded(body)?, Faults::default());
        faults.require(
            request.rows.is_some() != request.file.is_some(),
            "",
            "a batch needs exactly one of `rows` and `file`",
        );
        request.rows.iter().for_each(|rows| faults.count("/rows", rows.len(), 1, MAX_BATCH_ROWS));
        if let Some(null) = body["rows"].as_array().and_then(|rows| rows.iter().position(Value::is_null)) {
            faults.add(&child("/rows", null), "must be an object");
        }
        faults.range("/concurrency", request.concurrency(), 1, MAX_CONCURRENCY);
        faults.range("/stop_after_failures", request.stop_after_failures.unwrap_or(1), 1, MAX_BATCH_ROWS as u32);
        request.webhook_url.iter().for_each(|url| faults.web_address("/webhook_url", url));
        faults.finish(request)
    }

    pub fn concurrency(&self) -> u32 {
        self.concurrency.unwrap_or(DEFAULT_CONCURRENCY)
    }

    /// The row as a run of the workflow. Its own values go before the batch's.
    pub fn run_of(&self, row: &Row, definition: &WorkflowDefinition) -> Value {
        let mut run = json!({"inputs": self.inputs, "secrets": self.secrets, "profile": self.profile});
        for (name, value) in row.iter().filter(|(_, value)| !value.is_null()) {
            let is_secret =
                definition.parameters.get(name).is_some_and(|parameter| parameter.kind == ParameterKind::Secret);
            run[if is_secret { "secrets" } else { "inputs" }][name] = value.clone();
        }
        run
    }

    /// What is wrong with a row, by parameter. A fault in the batch's own values keeps its pointer.
    fn faults_of(&self, row: &Row, definition: &WorkflowDefinition) -> Vec<FieldError> {
        let run = self.run_of(row, definition);
        let values = decode_bounded::<Value>(&run).and_then(|_| definition.values(&run["inputs"], &run["secrets"]));
        let url = values.and_then(|values| {
            let mut faults = Faults::default();
            let secrets = run["secrets"].as_object().into_iter().flatten();
            for (name, secret) in secrets.filter(|(_, secret)| secret.get("stored").is_none()) {
                let at = child("/secrets", name);
                match decode::<Secret>(secret) {
                    Ok(secret) => secret.validate(&at, &mut faults),
                    Err(_) => faults.add(&at, "must be text, or have one of `value`, `totp` and `stored`"),
                }
            }
            match decode::<Url>(&values.url.into()) {
                Ok(url) => faults.web_address("", &url),
                Err(_) => faults.add("", "its values do not make the workflow's `url` an address"),
            }
            faults.finish(())
        });
        url.err().unwrap_or_default()
    }

    /// Checks every row, so that none runs unless all can. For a row's index and a parameter, `place` gives the
    /// pointer and the start of the message.
    pub fn check_rows(
        &self,
        rows: &[Row],
        definition: &WorkflowDefinition,
        place: impl Fn(usize, &str) -> (String, String),
    ) -> Result<(), Vec<FieldError>> {
        let mut faults = Faults::default();
        for (index, row) in rows.iter().enumerate() {
            for FieldError { pointer, message } in self.faults_of(row, definition) {
                let name = pointer.splitn(3, '/').nth(2).unwrap_or_default();
                let is_shared = !row.keys().any(|own| child("", own)[1..] == *name)
                    && self.inputs.keys().chain(self.secrets.keys()).any(|shared| child("", shared)[1..] == *name);
                if is_shared {
                    return Err(vec![FieldError { pointer, message }]);
                }
                let (pointer, prefix) = place(index, name);
                faults.add(&pointer, prefix + &message);
            }
        }
        faults.finish(())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum BatchStatus {
    Running,
    /// Nothing can go on without an answer.
    NeedsHuman,
    Ended,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Batch {
    #[schema(value_type = String, example = "batch_0pflq0d4e3o0k7c1v9b2m6h8sg")]
    pub id: BatchId,
    pub status: BatchStatus,
    pub workflow: WorkflowRef,
    /// How many rows it has.
    pub rows: i32,
    /// How many of them have each status of a task. One that has not begun is `queued`.
    #[schema(value_type = IndexMap<String, u32>)]
    pub counts: IndexMap<Status, u32>,
    pub concurrency: i32,
    /// The sheet's columns that are no parameter.
    pub ignored_columns: Vec<String>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub ended_at: Option<Timestamp>,
}

/// What became of one row.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RowResult {
    /// From 1.
    pub row: i32,
    /// Its latest task. Null until it has begun, and once that is erased.
    #[schema(value_type = Option<String>)]
    pub task: Option<TaskId>,
    pub status: Status,
    /// Unless it succeeded: the task's `stop.code`, or else its `stop.reason`.
    pub code: Option<String>,
    pub message: Option<String>,
    /// A gated press whose result was never seen. Check with the site before running the row again.
    pub in_doubt: Option<ControlRef>,
    /// Whether it may have sent the site anything but a sign-in. If so, a retry takes it only by its number.
    pub sent: bool,
    /// The row's own values, without secrets.
    pub inputs: Map<String, Value>,
    /// Its records.
    pub values: Map<String, Value>,
}
