//! What the task did, as steps that run again with no model. It is kept as the differences from what was written.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::position::{Position, Relation};
use crate::task::{Step, template};

/// More than a workflow may hold, and a bound on the checkpoint of a task that is left open.
const MAX_LEAD: usize = 1000;

/// Its keys are the addresses of steps.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Script {
    /// What stood for a step. `None` is the step itself, which is what stays where a loop's rounds differ.
    stand_ins: BTreeMap<String, Option<Vec<Step>>>,
    /// What has been done on the way to a step that is not over.
    leads: BTreeMap<String, Vec<Step>>,
}

impl Script {
    /// The step at that depth is over, and these were done for it after its lead.
    pub fn settle(&mut self, position: &Position, depth: usize, done: Vec<Step>, is_by_person: bool) {
        let (Some(written), address) = (position.step_at(depth), position.address(depth)) else { return };
        let steps = [self.leads.remove(&address).unwrap_or_default(), done].concat();
        // What served for one value of a name would be a wrong press for the next.
        let is_general = || is_by_person || names_in(std::slice::from_ref(written)).is_subset(&names_in(&steps));
        let differs = steps != std::slice::from_ref(written) && is_general();
        if differs || !position.round_numbers().is_empty() {
            let stand_in = differs.then_some(steps);
            let known = self.stand_ins.entry(address).or_insert_with(|| stand_in.clone());
            known.take_if(|known| Some(&*known) != stand_in.as_ref());
        }
    }

    /// The task's own steps have been replaced from the current one on. What was done on the way to that stays.
    pub fn forget_from(&mut self, position: &Position) {
        let (at, current) = (position.frames().first().map_or(0, |frame| frame.passed().len()), position.address(1));
        let is_earlier = |address: &str| {
            address.split('/').next().and_then(|place| place.parse().ok()).is_some_and(|place: usize| place < at)
        };
        self.stand_ins.retain(|address, _| is_earlier(address));
        self.leads.retain(|address, _| is_earlier(address) || *address == current);
    }

    /// A later step of the innermost frame is not to be run.
    pub fn drop_later(&mut self, position: &Position, place: usize) {
        let at = position.frames().last().map_or(0, |frame| frame.passed().len()) + 1 + place;
        self.stand_ins.entry(format!("{}{at}", position.prefix(position.depth()))).or_insert(Some(Vec::new()));
    }

    /// Takes in the innermost frame, which is about to be left. Of one that `failed`, only a lead's first steps count.
    pub fn close(&mut self, position: &Position, failed: bool) {
        let (Some(frame), depth) = (position.frames().last(), position.depth()) else { return };
        self.leads.remove(&position.address(depth));
        if frame.relation() == Relation::Nested {
            return;
        }
        let prefix = position.prefix(depth);
        let done = self.render(frame.passed(), &prefix);
        self.stand_ins.retain(|address, _| !address.starts_with(&prefix));
        self.leads.retain(|address, _| !address.starts_with(&prefix));
        match frame.relation() {
            Relation::Before => self.add(position, depth - 1, done),
            _ if failed => {}
            _ => self.settle(position, depth - 1, done, false),
        }
    }

    pub fn add(&mut self, position: &Position, depth: usize, steps: Vec<Step>) {
        let lead = self.leads.entry(position.address(depth)).or_default();
        lead.extend(steps.into_iter().take(MAX_LEAD - lead.len()));
    }

    /// The last thing that was done on the way to the current step does not count after all.
    pub fn take_back(&mut self, position: &Position) -> Option<Step> {
        self.leads.get_mut(&position.address(position.depth()))?.pop()
    }

    /// The task's own steps as far as they are over, and what has been done towards the next.
    pub fn steps(&self, position: &Position) -> Vec<Step> {
        let passed = position.frames().first().map_or(Vec::new(), |frame| self.render(frame.passed(), ""));
        passed.into_iter().chain(self.leads.get(&position.address(1)).into_iter().flatten().cloned()).collect()
    }

    fn render(&self, steps: &[Step], prefix: &str) -> Vec<Step> {
        let mut rendered = Vec::new();
        for (at, step) in steps.iter().enumerate() {
            let address = format!("{prefix}{at}");
            rendered.extend(self.leads.get(&address).into_iter().flatten().cloned());
            if let Some(Some(stand_in)) = self.stand_ins.get(&address) {
                rendered.extend(stand_in.iter().cloned());
                continue;
            }
            let mut step = step.clone();
            for (branch, steps) in step.action.branches_mut().into_iter().enumerate() {
                // A list of steps may not be empty.
                let inner = self.render(steps, &format!("{address}/{branch}:"));
                if !inner.is_empty() {
                    *steps = inner;
                }
            }
            rendered.push(step);
        }
        rendered
    }
}

pub fn names_in(steps: &[Step]) -> HashSet<String> {
    let of_step = |step: &Step| {
        let mut action = step.action.clone();
        Vec::from_iter(action.texts_mut().iter().flat_map(|(_, text)| template::names(text)).map(String::from))
    };
    steps.iter().flat_map(Step::with_nested).flat_map(of_step).collect()
}
