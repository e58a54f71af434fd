//! What comes back.

use std::collections::HashMap;

use crate::models::located::Located;
use crate::task::ModelCall;

/// The answers by question id. Where there is none, the judge is unsure.
#[derive(Debug, Clone, Default)]
pub struct Answers {
    pub(super) by_id: HashMap<String, Answer>,
    /// What they cost. `None` if no model was asked.
    pub call: Option<ModelCall>,
}

#[derive(Debug, Clone)]
pub(super) enum Answer {
    Choice(Chosen),
    Yes(f64),
    Found(Located),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Chosen {
    pub id: String,
    pub probability: f64,
    /// Options and their probabilities, the chosen one first and then the likeliest.
    pub ranked: Vec<(String, f64)>,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct JudgeError {
    /// The provider refused, so asking again will not help. Otherwise it was unavailable.
    pub rejected: bool,
    pub message: String,
    /// What the requests that were answered cost.
    pub spent: Option<ModelCall>,
}

impl Answers {
    pub fn with_choice(self, id: &str, chosen: Chosen) -> Self {
        self.with(id, Answer::Choice(chosen))
    }

    pub fn with_yes(self, id: &str, probability: f64) -> Self {
        self.with(id, Answer::Yes(probability))
    }

    fn with(mut self, id: &str, answer: Answer) -> Self {
        self.by_id.insert(id.into(), answer);
        self
    }

    pub fn choice(&self, id: &str) -> Option<&Chosen> {
        match self.by_id.get(id)? {
            Answer::Choice(chosen) => Some(chosen),
            _ => None,
        }
    }

    /// The probability of yes.
    pub fn yes(&self, id: &str) -> Option<f64> {
        match self.by_id.get(id)? {
            Answer::Yes(probability) => Some(*probability),
            _ => None,
        }
    }

    pub fn found(&self, id: &str) -> Option<&Located> {
        match self.by_id.get(id)? {
            Answer::Found(located) => Some(located),
            _ => None,
        }
    }
}

impl Chosen {
    /// The likeliest of `odds`. Equals keep their order.
    pub fn likeliest(mut odds: Vec<(String, f64)>) -> Option<Self> {
        odds.sort_by(|one, other| other.1.total_cmp(&one.1));
        let (id, probability) = odds.first()?.clone();
        Some(Self { id, probability, ranked: odds })
    }

    pub(super) fn probability_of(&self, option: &str) -> f64 {
        self.ranked.iter().find(|(id, _)| id == option).map_or(0.0, |(_, probability)| *probability)
    }
}
