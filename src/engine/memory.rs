//! What settled the same words on the same page before. It is kept by what the control is, never by a selector.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::host::MemoryKey;
use super::safety::gate::RiskSource;
use super::task::Task;
use crate::dom::{Fingerprint, Node, Snapshot};
use crate::task::Target;
use crate::text::{self, Risk};

pub struct Memory<'a> {
    task: &'a Task<'a>,
    /// What to keep once the step has worked.
    learnt: Vec<(MemoryKey, Value)>,
    /// What to forget if it has not.
    recalled: Vec<MemoryKey>,
}

#[derive(Serialize, Deserialize)]
struct CachedTarget {
    control: Fingerprint,
    /// What the judge said of pressing it, so that a remembered gate still gates.
    #[serde(rename = "scrutiny")]
    source: RiskSource,
}

impl<'a> Memory<'a> {
    pub fn new(task: &'a Task<'a>) -> Self {
        Self { task, learnt: Vec::new(), recalled: Vec::new() }
    }

    fn key(&self, snapshot: &Snapshot, question: Value) -> Option<MemoryKey> {
        let page = snapshot.url.split(['?', '#']).next();
        let digest = data_encoding::HEXLOWER.encode(&Sha256::digest(json!([page, question]).to_string()));
        self.task.definition().options.memory.then(|| MemoryKey { host: snapshot.host(), digest })
    }

    /// "The latest invoice" is another control each time.
    fn target_key(&self, snapshot: &Snapshot, operation: &str, target: &Target) -> Option<MemoryKey> {
        self.key(snapshot, json!([operation, target])).filter(|_| !text::is_comparative(&target.to_string()))
    }

    fn risk_key(&self, node: Node) -> Option<MemoryKey> {
        self.key(node.snapshot, json!(["gate", Fingerprint::of(node)]))
    }

    async fn recall<T: DeserializeOwned>(&self, key: &MemoryKey) -> Option<T> {
        serde_json::from_value(self.task.host.recall(key).await?).ok()
    }

    pub async fn recall_target<'s>(
        &mut self,
        snapshot: &'s Snapshot,
        operation: &str,
        target: &Target,
    ) -> Option<(Node<'s>, RiskSource)> {
        let key = self.target_key(snapshot, operation, target)?;
        let CachedTarget { control, source } = self.recall(&key).await?;
        let node = control.find(snapshot).filter(|node| !node.behind)?;
        self.recalled.push(key);
        Some((node, source))
    }

    /// Whether the step has been given a target from here.
    pub fn has_recalled(&self) -> bool {
        !self.recalled.is_empty()
    }

    pub async fn recall_risk(&self, node: Node<'_>) -> Option<Option<Risk>> {
        self.recall::<[Option<Risk>; 1]>(&self.risk_key(node)?).await.map(|[risk]| risk)
    }

    pub fn note_target(&mut self, operation: &str, target: &Target, node: Node, source: RiskSource) {
        let cached = json!(CachedTarget { control: Fingerprint::of(node), source });
        let key = self
            .target_key(node.snapshot, operation, target)
            .filter(|_| !self.task.masker.holds_secret(&cached.to_string()));
        self.learnt.extend(key.map(|key| (key, cached)));
    }

    pub fn note_risk(&mut self, node: Node, risk: Option<Risk>) {
        self.learnt.extend(self.risk_key(node).map(|key| (key, json!([risk]))));
    }

    /// Keeps what settled a step that worked, and forgets what settled one that did not.
    pub async fn end_step(&mut self, worked: bool) {
        let (learnt, mut recalled) = (std::mem::take(&mut self.learnt), std::mem::take(&mut self.recalled));
        recalled.dedup();
        let changes = match worked {
            true => learnt.into_iter().map(|(key, value)| (key, Some(value))).collect::<Vec<_>>(),
            false => recalled.into_iter().map(|key| (key, None)).collect(),
        };
        for (key, value) in changes {
            self.task.host.remember(&key, value).await;
        }
    }
}
