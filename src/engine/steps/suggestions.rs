//! After typing: presses the suggestion that the text meant, and at most one.

use std::sync::Arc;
use std::time::Duration;

use crate::dom::suggestions::{BoxKind, holds, lone, rows};
use crate::dom::{Found, Snapshot};
use crate::engine::halt::{Result, insist};
use crate::engine::judging::Selection;
use crate::engine::press::{Press, Purpose};
use crate::engine::run::Run;
use crate::engine::thresholds::LIKELY;
use crate::page::Patience;
use crate::task::Decider;
use crate::text::{self, Fit};

const MAX_OFFERED: usize = 12;
const LATE_LOOKS: usize = 2;
const LATE_LOOK: Duration = Duration::from_millis(400);

impl Run<'_> {
    pub async fn commit_suggestion(&mut self, field: &Found, before: &Arc<Snapshot>, typed: &str) -> Result<()> {
        let Some(kind) = field.node().control().map(BoxKind::of).filter(|_| !self.masker.holds_secret(typed)) else {
            return Ok(());
        };
        for _ in 0..if kind == BoxKind::Place { LATE_LOOKS } else { 0 } {
            let has_rows = |screen: &Snapshot| {
                !screen.same_document(before) || !rows(screen, before, field.node(), kind, typed).is_empty()
            };
            if self.await_effect(LATE_LOOK, has_rows).await?.is_some() {
                break;
            }
        }
        insist!(self, self.press_suggestion(field, before, kind, typed))
    }

    async fn press_suggestion(&mut self, field: &Found, before: &Snapshot, kind: BoxKind, typed: &str) -> Result<()> {
        let screen = self.look(Patience::Brief).await?;
        let mut rows =
            if screen.same_document(before) { rows(&screen, before, field.node(), kind, typed) } else { Vec::new() };
        let is_same = |words: &str| text::fit(typed, words) > Some(Fit::Part);
        let is_model = self.engine.has_jev();
        let by_code = match lone(&rows, |row| is_same(&row.name())) {
            None if kind != BoxKind::Search && !is_model => {
                lone(&rows, |row| row.text().lines().next().is_some_and(is_same))
                    .or_else(|| lone(&rows, |row| text::contains_words(&row.name(), typed)))
                    .or_else(|| lone(&rows, |row| holds(row, typed)))
            }
            exact => exact,
        };
        if let Some(row) = by_code {
            self.settle_on(Decider::Code, "suggestion", row)?;
            return self.press(Press::click(Found::new(&screen, row), Purpose::Widget)).await.map(drop);
        }
        rows.sort_by_cached_key(|row| !holds(*row, typed));
        rows.truncate(if is_model && kind != BoxKind::Search { MAX_OFFERED } else { 0 });
        let asks = [
            "Which suggestion is what was typed?",
            "Which suggestion is the same place as what was typed, perhaps in other words?",
        ];
        for ask in asks.into_iter().take(if kind == BoxKind::Place { 2 } else { 1 }) {
            let step = format!("type \"{typed}\" into {}", field.node().name());
            let selection = Selection {
                operation: "suggestion",
                step,
                about: String::new(),
                ask,
                nodes: rows.clone(),
                sure: LIKELY,
                presses: true,
            };
            if let Some((nodes, scrutiny)) = self.select(&screen, selection).await? {
                return self
                    .press(Press { scrutiny, ..Press::click(Found::new(&screen, nodes[0]), Purpose::Widget) })
                    .await
                    .map(drop);
            }
        }
        Ok(())
    }
}
