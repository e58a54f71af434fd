//! What settled the same words on the same page before. It is kept by what the control is, never by a selector.

use data_encoding::HEXLOWER;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::MemoryKey;
use super::gate::Scrutiny;
use super::ground::Want;
use super::run::Run;
use crate::dom::{Fingerprint, Node, Snapshot};
use crate::text::{self, Risk};

#[derive(Serialize, Deserialize)]
struct Lesson {
    control: Fingerprint,
    /// What Jev said of pressing it, so that a remembered gate still gates.
    scrutiny: Scrutiny,
}

impl Run<'_> {
    fn key_for(&self, screen: &Snapshot, question: serde_json::Value) -> Option<MemoryKey> {
        let page = screen.url.split(['?', '#']).next();
        let digest = HEXLOWER.encode(&Sha256::digest(json!([page, question]).to_string()));
        self.spec.definition.options.memory.then(|| MemoryKey { host: screen.host(), digest })
    }

    /// "The latest invoice" and a list's item are another control each time.
    fn target_key(&self, screen: &Snapshot, want: &Want) -> Option<MemoryKey> {
        let is_stable = want.inside.is_none() && !text::is_comparative(&want.target.to_string());
        self.key_for(screen, json!([want.operation, want.target])).filter(|_| is_stable)
    }

    fn stake_key(&self, node: Node) -> Option<MemoryKey> {
        self.key_for(node.snapshot, json!(["gate", Fingerprint::of(node)]))
    }

    async fn recalled<T: DeserializeOwned>(&self, key: &MemoryKey) -> Option<T> {
        serde_json::from_value(self.host.recall(key).await?).ok()
    }

    pub async fn recall<'s>(&mut self, screen: &'s Snapshot, want: &Want<'_>) -> Option<(Node<'s>, Scrutiny)> {
        let key = self.target_key(screen, want)?;
        let Lesson { control, scrutiny } = self.recalled(&key).await?;
        let node = control.find(screen).filter(|node| !node.behind && !self.effort.filled.contains(&node.handle()))?;
        self.effort.recalled.push(key);
        Some((node, scrutiny))
    }

    pub async fn recall_stake(&self, node: Node<'_>) -> Option<Option<Risk>> {
        self.recalled::<[Option<Risk>; 1]>(&self.stake_key(node)?).await.map(|[stake]| stake)
    }

    pub fn note_lesson(&mut self, want: &Want, node: Node, scrutiny: Scrutiny) {
        let lesson = json!(Lesson { control: Fingerprint::of(node), scrutiny });
        let key = self.target_key(node.snapshot, want).filter(|_| !self.masker.holds_secret(&lesson.to_string()));
        self.effort.lessons.extend(key.map(|key| (key, lesson)));
    }

    pub fn note_stake(&mut self, node: Node, stake: Option<Risk>) {
        self.effort.lessons.extend(self.stake_key(node).map(|key| (key, json!([stake]))));
    }

    /// The step worked, so what settled it is worth keeping.
    pub async fn learn(&mut self) {
        for (key, lesson) in std::mem::take(&mut self.effort.lessons) {
            self.host.remember(&key, Some(lesson)).await;
        }
    }

    pub async fn unlearn(&mut self) {
        self.effort.recalled.dedup();
        for key in std::mem::take(&mut self.effort.recalled) {
            self.host.remember(&key, None).await;
        }
    }
}
