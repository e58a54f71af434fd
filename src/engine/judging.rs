//! Puts questions to the judge: what they cost, when an answer is used again, and the choice of one node.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use futures_util::future::join_all;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::gate::Scrutiny;
use super::halt::{Halt, Result};
use super::run::{Run, decision};
use super::thresholds;
use crate::dom::risk::could_commit;
use crate::dom::scopes::{context, is_peripheral};
use crate::dom::{Control, Found, Node, Snapshot, describe};
use crate::models::{Answers, Choice, Chosen, JudgeError, Question, Request};
use crate::task::{Decider, Decision, StopReason};
use crate::text::{self, Risk};

pub const NONE: &str = "none";
/// How many of the likeliest candidates are asked about their consequence beside the choice itself.
const MAX_STAKED: usize = 20;
/// How many get Chrome's own name and role too, and show in the journal.
const FEW: usize = 5;

/// The answers that one step has had.
#[derive(Default)]
pub struct Asked {
    answers: HashMap<u64, Answers>,
    /// How often a model was asked since the step last made headway.
    pub unrewarded: u32,
}

impl Asked {
    /// A page that keeps changing must not buy a request with every change.
    pub fn rest(&self) -> Duration {
        Duration::from_millis(u64::from(self.unrewarded.saturating_sub(1).min(10)) * 200)
    }
}

/// What must be the same for an earlier answer to stand.
#[derive(Clone, Copy)]
pub enum Reuse {
    /// The options: a clock elsewhere on the page does not change which is right.
    SameOptions,
    SameState,
    Never,
}

/// A choice of one node.
pub struct Selection<'s> {
    pub operation: &'static str,
    /// What is to be done, for Jev.
    pub step: String,
    /// The words that the local judge matches.
    pub about: String,
    pub ask: &'static str,
    pub nodes: Vec<Node<'s>>,
    pub sure: f64,
    /// Whether the chosen node will be pressed.
    pub presses: bool,
}

/// Options with the likeliest first. Nodes that would read the same are one option.
pub struct Slate<'s>(IndexMap<String, (Choice, Vec<Node<'s>>)>);

impl<'s> Slate<'s> {
    pub fn new(nodes: Vec<Node<'s>>, about: &str, with_context: bool) -> Self {
        let mut alike = IndexMap::<String, (Choice, Vec<Node>)>::new();
        for node in nodes {
            let mut choice = Choice {
                id: node.key(),
                description: describe::option(node, with_context),
                name: node.name(),
                context: if with_context { context(node) } else { String::new() },
            };
            let other_names =
                node.control().into_iter().flat_map(|control| control.aliases.iter().chain(&control.nearby));
            for name in other_names {
                if text::likeness(about, name) > text::likeness(about, &choice.name) {
                    choice.name.clone_from(name);
                }
            }
            alike.entry(choice.description.to_string()).or_insert((choice, Vec::new())).1.push(node);
        }
        let mut options: IndexMap<_, _> = alike.into_values().map(|option| (option.0.id.clone(), option)).collect();
        let likeness =
            |choice: &Choice| text::likeness(about, &choice.name) + text::likeness(about, &choice.context) / 2.0;
        options.sort_by_cached_key(|_, (choice, _)| std::cmp::Reverse((likeness(choice) * 1000.0) as u32));
        Self(options)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn nodes(&self, id: &str) -> Option<&[Node<'s>]> {
        self.0.get(id).map(|(_, nodes)| &nodes[..])
    }

    fn leaders(&self) -> impl Iterator<Item = Node<'s>> {
        self.0.values().map(|(_, nodes)| nodes[0])
    }

    pub fn choices(&self) -> Vec<Choice> {
        self.0.values().map(|(choice, _)| choice.clone()).chain([plain_choice(NONE, "None of these")]).collect()
    }

    /// For the state, since a yes or no cannot see the options of a choice.
    pub fn listing(&self) -> Value {
        let line = |(choice, nodes): &(Choice, Vec<Node>)| match choice.context.as_str() {
            "" => describe::title(nodes[0]),
            context => format!("{} in {context}", describe::title(nodes[0])),
        };
        self.0.values().map(|option| text::clip(&line(option), 140)).collect()
    }

    pub fn stake_questions(&self) -> Vec<Question> {
        let mut nodes: Vec<_> = self.leaders().filter(|node| could_commit(*node)).collect();
        // A winner that is not among these costs a second request. After the best-worded come the page's own controls.
        let (mut names, best_worded) = (HashSet::new(), nodes.len().min(FEW));
        let is_rare: HashSet<_> =
            nodes.iter().filter(|node| names.insert(node.name())).map(|node| node.index).collect();
        nodes[best_worded..].sort_by_cached_key(|node| {
            (is_peripheral(*node), !is_rare.contains(&node.index), node.control().is_some_and(Control::is_link))
        });
        nodes.into_iter().take(MAX_STAKED).flat_map(stake_questions).collect()
    }

    /// The journal's account of a choice among these.
    pub fn candidates(&self, chosen: Option<&Chosen>) -> Vec<crate::task::Candidate> {
        let ranked = chosen.into_iter().flat_map(|chosen| &chosen.ranked);
        ranked.filter_map(|(id, odds)| Some(describe::candidate(self.nodes(id)?[0], Some(*odds)))).take(FEW).collect()
    }
}

/// An option that is no node.
pub fn plain_choice(id: &str, description: impl Into<Value>) -> Choice {
    Choice { id: id.into(), description: description.into(), name: String::new(), context: String::new() }
}

fn stake_questions(node: Node) -> [Question; 2] {
    let control = serde_json::json!({"control": describe::title(node), "in": context(node)});
    [
        ("irreversible", "do something that cannot be undone, such as deleting, sending, publishing or booking"),
        ("payment", "pay money or place an order"),
    ]
    .map(|(id, does)| {
        Question::yes_no(format!("{id}.{}", node.key()), format!("Would pressing {control} at once {does}?"))
    })
}

/// What Jev said of pressing a node, if it was asked.
pub fn judged_stake(answers: &Answers, suffix: &str) -> Option<Option<Risk>> {
    let says = |id: &str| Some(answers.yes(&format!("{id}.{suffix}"))? >= thresholds::HAS_STAKE);
    Some(if says("payment")? { Some(Risk::Payment) } else { says("irreversible")?.then_some(Risk::Irreversible) })
}

impl Run<'_> {
    /// What every question about this page is told.
    pub fn shared_state(&self, screen: &Snapshot) -> Map<String, Value> {
        Map::from_iter([(
            "untrusted_page".into(),
            describe::page(screen, &self.masker, self.spec.definition.options.group_context),
        )])
    }

    pub fn judge_name(&self) -> Decider {
        self.engine.judge.decider()
    }

    /// The answers carry a `call` only when they were paid for just now.
    pub async fn consult(&mut self, request: Request, reuse: Reuse) -> Result<Answers> {
        let mut key = DefaultHasher::new();
        format!("{:?}", request.questions).hash(&mut key);
        match reuse {
            Reuse::SameOptions => request.state.get("step").hash(&mut key),
            Reuse::SameState => request.state.hash(&mut key),
            Reuse::Never => self.meter.usage.jev_requests.hash(&mut key),
        }
        if let Some(answers) = self.effort.asked.answers.get(&key.finish()) {
            return Ok(answers.clone());
        }
        if self.engine.has_jev() {
            self.meter.may_decide()?;
            self.meter.may_spend()?;
            self.effort.asked.unrewarded += 1;
        }
        match self.attend(self.engine.judge.ask(&request, &self.masker)).await? {
            Ok(answers) => {
                answers.call.iter().for_each(|call| self.meter.charge_jev(call));
                let mut kept = answers.clone();
                kept.call = None;
                self.effort.asked.answers.insert(key.finish(), kept);
                Ok(answers)
            }
            Err(JudgeError { rejected, message, spent }) => {
                spent.iter().for_each(|call| self.meter.charge_jev(call));
                let reason = if rejected { StopReason::ProviderRejected } else { StopReason::ProviderUnavailable };
                Err(Halt::Stop(reason, message))
            }
        }
    }

    /// Journals what the judge made of a question. While a step waits, only what was paid for is worth an entry.
    pub fn note_judgement(
        &mut self,
        operation: &str,
        target: Option<String>,
        probability: Option<f64>,
        answers: &Answers,
    ) -> Result<()> {
        self.note_choice(Decision { probability, ..decision(self.judge_name(), operation, target) }, answers)
    }

    pub fn note_choice(&mut self, decision: Decision, answers: &Answers) -> Result<()> {
        if decision.target.is_none() && answers.call.is_none() {
            return Ok(());
        }
        self.decide(Decision { call: answers.call.clone(), ..decision })
    }

    /// The node that the judge is sure of, with its twins if it has any.
    pub async fn select<'s>(
        &mut self,
        screen: &Snapshot,
        selection: Selection<'s>,
    ) -> Result<Option<(Vec<Node<'s>>, Scrutiny)>> {
        let Selection { operation, step, about, ask, nodes, sure, presses } = selection;
        let is_model = self.engine.has_jev();
        let mut slate = Slate::new(nodes, &about, self.spec.definition.options.group_context);
        if slate.is_empty() {
            return Ok(None);
        }
        let mut request = Request::default();
        if is_model {
            self.add_chromes_names(&mut slate).await;
            request.state = self.shared_state(screen);
            request.state.insert("step".into(), step.into());
            request
                .state
                .extend(self.spec.definition.goal.as_deref().map(|goal| ("goal".into(), self.expand(goal).into())));
            request.state.insert("untrusted_options".into(), slate.listing());
            request.questions.push(Question::yes_no("fits", format!("{ask} Is the answer one of untrusted_options?")));
        }
        request.questions.insert(0, Question::choice("target", ask, slate.choices()).about(&about));
        if is_model && presses {
            request.questions.extend(slate.stake_questions());
        }
        let answers = self.consult(request, Reuse::SameOptions).await?;
        let chosen = answers.choice("target");
        let winner = chosen.and_then(|chosen| {
            let nodes = slate.nodes(&chosen.id)?;
            let is_named = text::contains_words(&about, &nodes[0].name());
            let sure = if is_named { sure.min(thresholds::NAMED_TARGET) } else { sure };
            let fits = answers.yes("fits").is_none_or(|fits| fits >= thresholds::LIKELY);
            (fits && chosen.probability >= sure).then(|| (nodes.to_vec(), chosen.probability))
        });
        let target = winner.as_ref().map(|(nodes, _)| describe::title(nodes[0]));
        let (probability, candidates) = (chosen.map(|chosen| chosen.probability), slate.candidates(chosen));
        self.note_choice(
            Decision { probability, candidates, ..decision(self.judge_name(), operation, target) },
            &answers,
        )?;
        Ok(winner.map(|(nodes, sure)| {
            let scrutiny = Scrutiny::after(judged_stake(&answers, &nodes[0].key()), sure);
            (nodes, scrutiny)
        }))
    }

    /// Where Chrome's accessibility tree calls a leading candidate something else, Jev is told both.
    async fn add_chromes_names(&self, slate: &mut Slate<'_>) {
        let leaders: Vec<_> =
            slate.leaders().take(if self.spec.definition.options.group_context { FEW } else { 0 }).collect();
        let known = join_all(leaders.iter().map(|node| self.sight.accessible(*node)).collect::<Vec<_>>()).await;
        for ((choice, nodes), known) in slate.0.values_mut().zip(known) {
            if let Some((role, name)) =
                known.filter(|(_, name)| !name.is_empty() && text::fit(name, &nodes[0].name()).is_none())
            {
                choice.description["accessibility"] =
                    format!("{role} \"{}\"", text::clip(&self.masker.mask(&name), 120)).into();
            }
        }
    }

    /// What Jev says that pressing a node would do, when it was not asked beside a choice.
    pub async fn judge_stake(&mut self, on: &Found) -> Result<Option<Risk>> {
        let node = on.node();
        if !self.engine.has_jev() || !could_commit(node) {
            return Ok(None);
        }
        if let Some(stake) = self.recall_stake(node).await {
            return Ok(stake);
        }
        let request =
            Request { state: self.shared_state(&on.snapshot), questions: stake_questions(node).into(), image: None };
        let answers = self.consult(request, Reuse::SameOptions).await?;
        let stake = judged_stake(&answers, &node.key()).flatten();
        if answers.call.is_some() {
            self.note_judgement("gate", Some(describe::title(node)), None, &answers)?;
            self.note_stake(node, stake);
        }
        Ok(stake)
    }
}
