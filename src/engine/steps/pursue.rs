//! `do`, and a goal with no plan: Jev chooses an operation and its target in one request a turn, until it is done.

use std::sync::Arc;

use serde_json::{Value, json};

use super::moves::{Moves, kind_in_list, known_as};
use crate::dom::changes::changes_since;
use crate::dom::{Found, Node, Role, Snapshot};
use crate::engine::checkpoint::Turn;
use crate::engine::gate::Scrutiny;
use crate::engine::gesture::Gesture;
use crate::engine::halt::{Halt, Result, failed};
use crate::engine::judging::{Reuse, Selection, judged_stake};
use crate::engine::press::{Press, Purpose};
use crate::engine::run::{Run, decision};
use crate::engine::thresholds::{BLOCKED, DONE, DONE_UNTOUCHED, EFFECT_WAIT, FIELD, LIKELY, NAMED_TARGET, TARGET};
use crate::models::{Answers, Request};
use crate::page::{Patience, ScrollTo};
use crate::task::{Action, Decider, Decision, Extract, Read, StopReason, Target, ValueKind};
use crate::text;

/// Turns in a row that change nothing.
const STALL: usize = 3;
const HISTORY_SHOWN: usize = 12;

/// What Jev's answers come to.
enum Move<'s> {
    On(&'static str, Node<'s>, Scrutiny),
    Type(Node<'s>, String),
    Select(Node<'s>, String),
    Plain(&'static str),
}

impl Move<'_> {
    fn describe(&self) -> (&'static str, String) {
        match self {
            Self::On(operation, node, _) => (operation, known_as(*node)),
            Self::Type(node, text) => ("type", format!("{text} into {}", known_as(*node))),
            Self::Select(node, label) => ("select", format!("{label} in {}", known_as(*node))),
            Self::Plain(operation) => (operation, String::new()),
        }
    }
}

fn kind_in(schema: &Value) -> ValueKind {
    match (schema["type"].as_str(), schema["format"].as_str()) {
        (Some("number" | "integer"), _) => ValueKind::Number,
        (_, Some("date")) => ValueKind::Date,
        (_, Some("uri")) => ValueKind::Url,
        _ => ValueKind::Text,
    }
}

impl Run<'_> {
    /// One turn. It asks for another until the words are done.
    pub async fn pursue(&mut self, words: &str) -> Result<()> {
        let screen = self.look(Patience::Full).await?;
        if self.is_loading() && !self.effort.is_spent() {
            return Err(self.not_yet("the page did not finish loading").await);
        }
        self.clear_consent(&screen).await?;
        let moves = self.moves(&screen, words);
        let request = Request {
            state: self.turn_state(&screen, words, &moves),
            questions: moves.questions(self.spec.definition.options.group_context),
            image: None,
        };
        let answers = self.consult(request, Reuse::SameState).await?;
        let (next, probability) = self.next_move(&moves, &answers, words);
        let (operation, target) = next.describe();
        let candidates =
            if matches!(next, Move::On(..)) { moves.controls.candidates(answers.choice("target")) } else { Vec::new() };
        let chosen = decision(Decider::Jev, operation, Some(target.clone()).filter(|target| !target.is_empty()));
        self.decide(Decision { probability, candidates, call: answers.call.clone(), ..chosen })?;
        if operation == "done" {
            self.see_result(true);
            return Ok(());
        }
        let (reads, downloads) = (self.state.records.values.len(), self.sight.browser.downloads().len());
        let kind_in_list = if let Move::On("click", node, _) = next { kind_in_list(node) } else { None };
        let mut outcome = match Box::pin(self.make_move(&screen, next, &moves, words)).await {
            Ok(()) => json!(changes_since(&*self.look(Patience::Full).await?, &screen, &self.masker)),
            Err(Halt::Failed(why)) if operation != "blocked" => {
                self.note_failure(&why);
                json!({"error": why})
            }
            Err(halt) => return Err(halt),
        };
        if let Some(file) = self.sight.browser.downloads().get(downloads) {
            self.keep_download(
                downloads,
                &format!("download{}", if downloads == 0 { String::new() } else { format!("_{}", downloads + 1) }),
                &target,
            )
            .await?;
            outcome["download"] = file.name.clone().into();
        }
        let changed = self.state.records.values.len() > reads || outcome != json!({}) && outcome.get("error").is_none();
        self.state.history.push(Turn { operation: operation.into(), target, outcome, changed, kind_in_list });
        self.keep_place();
        if self.state.history.iter().rev().take_while(|turn| !turn.changed).count() >= STALL {
            return self.stalled(&screen).await;
        }
        if changed {
            self.effort.renew();
        }
        Err(Halt::Again)
    }

    fn turn_state(&self, screen: &Snapshot, words: &str, moves: &Moves) -> serde_json::Map<String, Value> {
        let history = &self.state.history;
        let turn = |turn: &Turn| json!({"did": format!("{} {}", turn.operation, turn.target).trim(), "changed": if turn.outcome == json!({}) { json!("nothing") } else { turn.outcome.clone() }});
        let texts = self.texts(words).into_iter().filter(|text| text.starts_with("${")).map(|name| {
            let value = Some(self.expand(&name))
                .filter(|value| *value != name)
                .map_or("a secret".into(), |value| text::clip(&value, 200));
            (name, Value::from(value))
        });
        let mut state = self.shared_state(screen);
        state.extend([
            ("step".into(), self.expand(words).into()),
            ("texts".into(), texts.collect::<serde_json::Map<_, _>>().into()),
            (
                "untrusted_history".into(),
                history[history.len().saturating_sub(HISTORY_SHOWN)..].iter().map(turn).collect(),
            ),
            ("untrusted_controls".into(), moves.controls.listing()),
        ]);
        state
    }

    fn next_move<'s>(&self, moves: &Moves<'s>, answers: &Answers, words: &str) -> (Move<'s>, Option<f64>) {
        let history = &self.state.history;
        let chosen = answers.choice("operation");
        let (operation, odds) = chosen
            .and_then(|chosen| Some((moves.operations.iter().find(|(id, _)| *id == chosen.id)?.0, chosen.probability)))
            .unwrap_or(("wait", 0.0));
        let has_just_failed = history.last().is_some_and(|turn| turn.outcome.get("error").is_some());
        let is_done =
            answers.yes("done") >= Some(if history.iter().any(|turn| turn.changed) { DONE } else { DONE_UNTOUCHED });
        if is_done && !has_just_failed && (operation == "done" || odds < TARGET) {
            let owes_output = self.spec.definition.output_schema.is_some()
                && !self.unread(words).is_empty()
                && history.last().is_none_or(|turn| turn.operation != "read");
            return (Move::Plain(if owes_output { "read" } else { "done" }), answers.yes("done"));
        }
        let pair = |id: &str, pairs: &[(Node<'s>, String)]| {
            let chosen = answers.choice(id).filter(|chosen| chosen.probability >= FIELD)?;
            Some((pairs.get(chosen.id.strip_prefix('p')?.parse::<usize>().ok()?)?.clone(), chosen.probability))
        };
        let next = match operation {
            "type" => pair("target.type", &moves.typings).map(|((node, text), odds)| (Move::Type(node, text), odds)),
            "select" => {
                pair("target.select", &moves.selections).map(|((node, label), odds)| (Move::Select(node, label), odds))
            }
            "click" | "hover" | "drag" | "upload" => answers.choice("target").and_then(|chosen| {
                let node = moves.controls.nodes(&chosen.id)?[0];
                let sure = if text::contains_words(words, &node.name()) { NAMED_TARGET } else { LIKELY };
                let scrutiny = Scrutiny::after(judged_stake(answers, &node.key()), chosen.probability);
                (chosen.probability >= sure && answers.yes("fits") >= Some(LIKELY))
                    .then_some((Move::On(operation, node, scrutiny), chosen.probability))
            }),
            // The page does not bear the claim out.
            "done" => None,
            "blocked" if odds < BLOCKED => None,
            _ => Some((Move::Plain(operation), odds)),
        };
        next.map_or((Move::Plain("wait"), None), |(next, odds)| (next, Some(odds)))
    }

    async fn make_move(
        &mut self,
        screen: &Arc<Snapshot>,
        next: Move<'_>,
        moves: &Moves<'_>,
        words: &str,
    ) -> Result<()> {
        let found = |node| Found::new(screen, node);
        match next {
            Move::On("hover", node, _) => {
                self.act(Some(&found(node)), Gesture::Hover, None, Patience::Brief).await.map(drop)
            }
            Move::On("drag", node, _) => {
                let nodes = screen
                    .nodes()
                    .filter(|other| {
                        !other.behind && *other != node && (other.control.is_some() || other.role == Role::Heading)
                    })
                    .collect();
                let step = format!("{}: drag {}", self.expand(words), known_as(node));
                let selection = Selection {
                    operation: "drop",
                    step,
                    about: self.expand(words),
                    ask: "Where should it be dropped?",
                    nodes,
                    sure: LIKELY,
                    presses: false,
                };
                let Some((onto, _)) = self.select(screen, selection).await? else {
                    return failed("there is nowhere to drop it");
                };
                self.drag_onto(found(node), &found(onto[0]), Purpose::Middle).await.map(drop)
            }
            Move::On(operation, node, scrutiny) => {
                let press = Press { scrutiny, ..Press::click(found(node), Purpose::Middle) };
                match moves.file.as_ref().filter(|_| operation == "upload") {
                    Some(file) => self.give_file(press, file).await,
                    None => self.press(press).await.map(drop),
                }
            }
            Move::Type(node, text) => self.fill(&found(node), &text, true).await,
            Move::Select(node, label) => self.choose_in(&found(node), &[label]).await,
            Move::Plain("enter") => self.press_key("Enter", Purpose::Middle).await.map(drop),
            Move::Plain("scroll") => {
                self.act(None, Gesture::Scroll(ScrollTo::Bottom), None, Patience::Full).await.map(drop)
            }
            Move::Plain("back") => self.back().await.map(drop),
            Move::Plain("read") => self.read_unread(words).await,
            Move::Plain("blocked") => {
                self.clear_stray_layer(screen).await?;
                self.raise_wall(screen).await?;
                self.effort.verdict = StopReason::Blocked;
                Err(self.not_yet("Jev found the page blocking it").await)
            }
            Move::Plain(_) => {
                self.clear_stray_layer(screen).await?;
                self.answer_own_dialog(screen).await?;
                self.await_effect(EFFECT_WAIT, |now| now.text() != screen.text()).await?;
                self.raise_wall(screen).await
            }
        }
    }

    async fn stalled(&mut self, screen: &Snapshot) -> Result<()> {
        self.raise_wall(screen).await?;
        failed(format!(
            "{STALL} turns in a row changed nothing, and the page does not show it done, though its work may already be"
        ))
    }

    /// The reads that `output_schema` still needs. With no schema, the words may ask one question.
    pub fn unread(&self, words: &str) -> Vec<Action> {
        let properties = |schema: &Value| schema["properties"].as_object().cloned().unwrap_or_default();
        let rows = |what: &str, into: &str, schema: &Value| {
            let fields =
                properties(&schema["items"]).iter().map(|(name, schema)| (name.clone(), kind_in(schema))).collect();
            Action::Extract(Extract {
                what: what.into(),
                fields,
                into: into.into(),
                pages: 1,
                limit: schema["maxItems"].as_u64().map(|most| most as usize),
            })
        };
        let one = |what: &str, into: &str, schema: &Value| match schema["type"].as_str() {
            Some("array") => rows(what, into, schema),
            _ => Action::Read(Read { what: Target::named(what), into: into.into(), kind: kind_in(schema) }),
        };
        let mut reads = match &self.spec.definition.output_schema {
            Some(schema) if schema["type"] != "array" => properties(schema)
                .iter()
                .map(|(name, schema)| {
                    one(schema["description"].as_str().unwrap_or(&name.replace('_', " ")), name, schema)
                })
                .collect(),
            schema => vec![one(&self.expand(words), "answer", schema.as_ref().unwrap_or(&Value::Null))],
        };
        reads.retain(|read| read.record_name().is_some_and(|name| !self.state.records.values.contains_key(name)));
        reads
    }

    /// Reads what this page shows of what is wanted. The rest may be on another.
    async fn read_unread(&mut self, words: &str) -> Result<()> {
        let (patience, mut last) = (std::mem::take(&mut self.effort.patience), Ok(()));
        let wanted = self.unread(words);
        for action in &wanted {
            let outcome = match action {
                Action::Extract(extract) => Box::pin(self.extract(extract)).await,
                Action::Read(read) => self.read(read).await,
                _ => Ok(()),
            };
            if outcome.is_err() {
                last = outcome;
            }
            if matches!(last, Err(Halt::Stop(..) | Halt::Interrupt(_))) {
                break;
            }
        }
        self.effort.patience = patience;
        last.or_else(|halt| {
            if matches!(halt, Halt::Failed(_)) && self.unread(words).len() < wanted.len() { Ok(()) } else { Err(halt) }
        })
    }
}
