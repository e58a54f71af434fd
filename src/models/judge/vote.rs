//! A close call is asked again with its options in other orders, because Jev favours the first.

use rand::prelude::*;

use super::answer::Chosen;
use super::wire::Asked;

const CLOSE: f64 = 0.25;
/// When even the best has less than this, nothing fits, and a vote would not change that.
const CONTENDS: f64 = 0.2;
const MAX_CONTENDERS: usize = 12;

pub(super) fn is_close(chosen: &Chosen) -> bool {
    let next = chosen.ranked.get(1).map_or(0.0, |(_, probability)| *probability);
    chosen.probability >= CONTENDS && chosen.probability - next < CLOSE
}

/// The likeliest options, once reversed and once shuffled. The same question always gets the same framings.
pub(super) fn framings(asked: &Asked, first: &Chosen) -> [Asked; 2] {
    let mut reversed = asked.options.clone();
    reversed.retain(|_, option| first.ranked.iter().take(MAX_CONTENDERS).any(|(id, _)| *id == option.id));
    let mut shuffled: Vec<_> = reversed.clone().into_iter().collect();
    reversed.reverse();
    shuffled.shuffle(&mut StdRng::seed_from_u64(asked.options.len() as u64));
    [asked.variant(2, reversed), asked.variant(3, shuffled.into_iter().collect())]
}

/// The mean over all framings. Later ones share out only what the contenders first had, so that offering fewer
/// options makes none look likelier.
pub(super) fn merge(first: &Chosen, later: &[&Chosen]) -> Option<Chosen> {
    let others: f64 = first.ranked.iter().skip(MAX_CONTENDERS).map(|(_, probability)| probability).sum();
    let mean = |(id, probability): &(String, f64)| {
        let votes: f64 = later.iter().map(|vote| vote.probability_of(id) * (1.0 - others).max(0.0)).sum();
        (id.clone(), ((probability + votes) / (later.len() + 1) as f64 * 100.0).round() / 100.0)
    };
    Chosen::likeliest(first.ranked.iter().map(mean).collect())
}
