//! After typing: presses the suggestion that the text meant, and at most one.

use std::sync::Arc;
use std::time::Duration;

use crate::dom::suggestions::{BoxKind, completion, holds, meant, rows};
use crate::dom::verdict::Verdict;
use crate::dom::{Found, Node, Snapshot};
use crate::engine::actor::input::{Input, Purpose};
use crate::engine::attempt::Attempt;
use crate::engine::context::Context;
use crate::engine::resolve::choice::{Query, Selected, choose_node};
use crate::engine::safety::gate::RiskSource;
use crate::engine::thresholds::LIKELY;
use crate::page::Patience;
use crate::task::Decider;

const MAX_OFFERED: usize = 12;
/// Places come from afar, often after the page has seemed to settle.
const PLACE_WAIT: Duration = Duration::from_millis(800);

pub struct Suggesting {
    field: Found,
    /// The page before the typing.
    before: Arc<Snapshot>,
    kind: BoxKind,
    typed: String,
}

impl Suggesting {
    pub fn new(field: Found, before: Arc<Snapshot>, kind: BoxKind, typed: String) -> Self {
        Self { field, before, kind, typed }
    }

    fn rows<'s>(&self, now: &'s Snapshot) -> Vec<Node<'s>> {
        if now.same_document(&self.before) {
            rows(now, &self.before, self.field.node(), self.kind, &self.typed)
        } else {
            Vec::new()
        }
    }

    pub async fn attempt(&self, cx: &mut Context<'_, '_>) -> Attempt {
        if self.kind == BoxKind::Place {
            let is_over =
                |now: &Snapshot| now.typing_unheard || !now.same_document(&self.before) || !self.rows(now).is_empty();
            cx.await_effect(PLACE_WAIT, is_over).await?;
        }
        let snapshot = cx.look(Patience::Brief).await?;
        if let Some((row, source)) = self.resolve(cx, self.rows(&snapshot)).await? {
            cx.perform(Input::judged_click(Found::new(&snapshot, row), source, Purpose::Widget)).await?;
            cx.note_entered(self.field.node(), None);
        }
        Ok(())
    }

    async fn resolve<'s>(&self, cx: &mut Context<'_, '_>, mut rows: Vec<Node<'s>>) -> Attempt<Option<Selected<'s>>> {
        let typed = self.typed.as_str();
        // A search takes any words, so a longer completion would be another search.
        let takes_others = self.kind != BoxKind::Search;
        let completed = || if cx.tools.judge.is_model() { Verdict::None } else { completion(&rows, self.kind, typed) };
        if let Verdict::Sure(row, evidence) = meant(&rows, self.kind, typed).or_else(completed) {
            cx.task.journal.settle_on(Decider::Code, "suggestion", row, evidence)?;
            return Ok(Some((row, RiskSource::Words)));
        }
        rows.sort_by_cached_key(|row| !holds(*row, typed));
        rows.truncate(if takes_others { MAX_OFFERED } else { 0 });
        let asks = [
            "Which suggestion is what was typed?",
            "Which suggestion is the same place as what was typed, perhaps in other words?",
        ];
        let step = format!("type \"{typed}\" into {}", self.field.node().name());
        for ask in asks.into_iter().take(if self.kind == BoxKind::Place { 2 } else { 1 }) {
            let query = Query { operation: "suggestion", ask, about: None, bar: LIKELY };
            if let Some(selected) = choose_node(cx, query, &step, rows.clone(), true).await?.sure() {
                return Ok(Some(selected));
            }
        }
        Ok(None)
    }
}
