//! Those who are asked what code cannot tell: a judge for typed questions, and an LLM that writes steps.

mod judge;
mod located;
mod planner;
mod provider;
mod shrink;

pub use judge::{Answers, Choice, Chosen, Jev, Judge, JudgeConfig, JudgeError, Question, Request, WordJudge};

pub use planner::{
    Brief, Planner, PlannerConfig, PlannerError, Progress, Reply, Rescue, Stage, Trouble, shape_by_name,
};
pub use provider::given;

/// Jev if it is set, and otherwise the judge that matches words.
pub fn new_judge(config: &JudgeConfig) -> anyhow::Result<Box<dyn Judge>> {
    Ok(if config.is_set() { Box::new(Jev::new(config)?) } else { Box::new(WordJudge) })
}
