//! Jev's requests and replies as JSON.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::answer::{Answer, Chosen};
use super::question::{Kind, Question};
use crate::models::located::Located;
use crate::task::Rect;
use crate::vault::Masker;

/// A question with its secrets masked.
#[derive(Clone)]
pub(super) struct Asked {
    pub id: String,
    pub kind: &'static str,
    pub instructions: Value,
    /// By the name that Jev sees, in the order that it sees them.
    pub options: IndexMap<String, Offered>,
}

#[derive(Clone)]
pub(super) struct Offered {
    pub id: String,
    pub description: Value,
}

impl Asked {
    pub fn new(question: &Question, masker: &Masker) -> Self {
        let mut options = IndexMap::new();
        for option in question.options() {
            let mut name = masker.mask(&option.id);
            while options.contains_key(&name) {
                name.push('_');
            }
            let mut description = option.description.clone();
            masker.mask_json(&mut description);
            // Ollama takes nothing but text.
            if !description.is_string() && !description.is_null() {
                description = description.to_string().into();
            }
            options.insert(name, Offered { id: option.id.clone(), description });
        }
        let kind = match question.kind {
            Kind::Choice(_) => "choice",
            Kind::YesNo => "noul",
            Kind::Box => "box",
        };
        Self { id: question.id.clone(), kind, instructions: masker.mask(&question.instructions).into(), options }
    }

    /// The same question over other options, as one of several batches or framings.
    pub fn variant(&self, suffix: impl std::fmt::Display, options: IndexMap<String, Offered>) -> Self {
        Self { id: format!("{}.{suffix}", self.id), kind: self.kind, instructions: self.instructions.clone(), options }
    }

    pub fn criteria(&self) -> Value {
        self.options.iter().map(|(name, option)| (name.clone(), option.description.clone())).collect()
    }

    pub fn to_json(&self) -> Value {
        let mut question = json!({"type": self.kind, "instructions": self.instructions});
        if self.kind == "choice" {
            question["criteria"] = self.criteria();
        }
        question
    }

    /// The error says what is wrong with `answer`. A box that makes no sense is merely no answer.
    pub fn read(&self, answer: &Value) -> Result<Option<Answer>, String> {
        let read = match self.kind {
            "choice" => self.read_choice(answer).map(Answer::Choice),
            "noul" => probability(&answer["noul"]).map(Answer::Yes),
            _ => return Ok(read_box(answer).map(Answer::Found)),
        };
        read.map(Some).ok_or_else(|| format!("the answer to `{}` is missing, out of range or was not offered", self.id))
    }

    fn read_choice(&self, answer: &Value) -> Option<Chosen> {
        let (choice, odds) = (answer["choice"].as_str()?, answer["probabilities"].as_object()?);
        let chosen = (self.options.get(choice)?.id.clone(), probability(odds.get(choice)?)?);
        let others = self.options.iter().filter(|(name, _)| *name != choice);
        let others =
            others.map(|(name, option)| Some((option.id.clone(), odds.get(name).map_or(Some(0.0), probability)?)));
        let mut ranked = Chosen::likeliest(others.collect::<Option<_>>()?)?.ranked;
        // Rounding can leave the choice just behind another option.
        ranked.insert(0, chosen.clone());
        Some(Chosen { id: chosen.0, probability: chosen.1, ranked })
    }
}

fn probability(value: &Value) -> Option<f64> {
    value.as_f64().filter(|number| (0.0..=1.0).contains(number))
}

fn read_box(answer: &Value) -> Option<Located> {
    let side = |name: &str| answer["box"][name].as_f64();
    let (x, y) = (side("left")?, side("top")?);
    let area = Rect { x, y, width: side("right")? - x, height: side("bottom")? - y };
    Located::checked(Some(area), None, answer["confidence"].as_f64(), false)
}

pub(super) fn body(model: &str, state: &Value, questions: &[Asked]) -> Value {
    let questions: Map<_, _> = questions.iter().map(|asked| (asked.id.clone(), asked.to_json())).collect();
    json!({"model": model, "state": state, "questions": questions})
}
