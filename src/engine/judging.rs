//! Puts requests to the judge: what they cost, when an answer is used again, and what the journal says of it.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use serde_json::{Map, json};

use super::halt::Halt;
use super::journal::decision;
use super::memory::Memory;
use super::task::Task;
use super::thresholds::HAS_RISK;
use crate::dom::risk::could_commit;
use crate::dom::scopes::context;
use crate::dom::{Node, Snapshot, describe};
use crate::models::{Answers, Judge, JudgeError, Question, Request};
use crate::task::{Decider, Decision, StopReason};
use crate::text::Risk;

/// What must be the same for an earlier answer to stand.
#[derive(Clone, Copy)]
pub enum Reuse {
    /// The options: a clock elsewhere on the page does not change which is right.
    SameOptions,
    SameState,
    Never,
}

pub struct Judging<'a> {
    task: &'a Task<'a>,
    judge: &'a dyn Judge,
    /// The answers that this step has had.
    answers: HashMap<u64, Answers>,
    /// How often a model was asked since the step last made headway.
    unrewarded: u32,
}

impl<'a> Judging<'a> {
    pub fn new(task: &'a Task<'a>, judge: &'a dyn Judge) -> Self {
        Self { task, judge, answers: HashMap::new(), unrewarded: 0 }
    }

    pub fn decider(&self) -> Decider {
        self.judge.decider()
    }

    /// Whether the judge understands a page, and does not merely match words.
    pub fn is_model(&self) -> bool {
        self.judge.decider() == Decider::Jev
    }

    pub fn begin_step(&mut self) {
        self.answers.clear();
        self.note_headway();
    }

    pub fn note_headway(&mut self) {
        self.unrewarded = 0;
    }

    /// A page that keeps changing must not buy a request with every change.
    pub fn rest(&self) -> Duration {
        const REST: Duration = Duration::from_millis(200);
        REST * self.unrewarded.saturating_sub(1).min(10)
    }

    /// A request that tells the judge what the page shows.
    pub fn request(&self, snapshot: &Snapshot, questions: Vec<Question>) -> Request {
        let page = describe::page(snapshot, &self.task.masker, self.task.definition().options.group_context);
        Request { state: Map::from_iter([("untrusted_page".into(), page)]), questions, image: None }
    }

    /// The answers carry a `call` only when they were paid for just now.
    pub async fn ask(&mut self, request: Request, reuse: Reuse) -> Result<Answers, Halt> {
        let (task, mut key) = (self.task, DefaultHasher::new());
        format!("{:?}", request.questions).hash(&mut key);
        match reuse {
            Reuse::SameOptions => request.state.get("step").hash(&mut key),
            Reuse::SameState => request.state.hash(&mut key),
            Reuse::Never => task.meter().usage().jev_requests.hash(&mut key),
        }
        if let Some(answers) = self.answers.get(&key.finish()) {
            return Ok(answers.clone());
        }
        let asked = self.judge.ask(&request, &task.masker);
        let answered = if self.is_model() {
            task.meter().may_decide()?;
            self.unrewarded += 1;
            task.await_model(asked).await?
        } else {
            asked.await
        };
        let answers = answered.map_err(|JudgeError { rejected, message, spent }| {
            spent.iter().for_each(|call| task.meter().charge_jev(call));
            Halt::stop(if rejected { StopReason::ProviderRejected } else { StopReason::ProviderUnavailable }, message)
        })?;
        answers.call.iter().for_each(|call| task.meter().charge_jev(call));
        self.answers.entry(key.finish()).or_insert(answers.clone()).call = None;
        Ok(answers)
    }

    /// The judge's decision, to be filled in for `note`.
    pub fn decision(&self, operation: &str, target: Option<String>, probability: Option<f64>) -> Decision {
        Decision { probability, ..decision(self.judge.decider(), operation, target) }
    }

    /// While a step waits, only a decision that led somewhere or was paid for is worth an entry.
    pub fn note(&self, decision: Decision, answers: &Answers) -> Result<(), Halt> {
        if decision.target.is_none() && answers.call.is_none() {
            return Ok(());
        }
        self.task.journal.decide(Decision { call: answers.call.clone(), ..decision })
    }

    /// What the judge says that pressing a node would do, when it was not asked beside a choice.
    pub async fn risk_of(&mut self, node: Node<'_>, memory: &mut Memory<'_>) -> Result<Option<Risk>, Halt> {
        if !self.is_model() || !could_commit(node) {
            return Ok(None);
        }
        if let Some(risk) = memory.recall_risk(node).await {
            return Ok(risk);
        }
        let answers = self.ask(self.request(node.snapshot, risk_questions(node).into()), Reuse::SameOptions).await?;
        let risk = judged_risk(&answers, &node.key()).flatten();
        if answers.call.is_some() {
            self.note(self.decision("gate", Some(describe::title(node)), None), &answers)?;
            memory.note_risk(node, risk);
        }
        Ok(risk)
    }
}

pub fn risk_questions(node: Node) -> [Question; 2] {
    let control = json!({"control": describe::title(node), "in": context(node)});
    [
        ("irreversible", "do something that cannot be undone, such as deleting, sending, publishing or booking"),
        ("payment", "pay money or place an order"),
    ]
    .map(|(id, does)| {
        Question::yes_no(format!("{id}.{}", node.key()), format!("Would pressing {control} at once {does}?"))
    })
}

/// What the judge said of pressing a node, if it was asked.
pub fn judged_risk(answers: &Answers, suffix: &str) -> Option<Option<Risk>> {
    let says = |id: &str| Some(answers.yes(&format!("{id}.{suffix}"))? >= HAS_RISK);
    Some(if says("payment")? { Some(Risk::Payment) } else { says("irreversible")?.then_some(Risk::Irreversible) })
}
