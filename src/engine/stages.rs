//! A goal that an LLM carries out in stages. It is asked again whenever its steps have run out, or one has failed.

use super::agent::llm;
use super::context::Parts;
use super::halt::Halt;
use super::program::{Conclusion, Program};
use super::thresholds::MAX_STAGES;
use crate::models::Stage;
use crate::task::{Action, Step};

/// Whether the failure of this step is for the next stage. A loop, and the guards on a `stop_before`, need a rescue.
pub fn takes_failure(program: &Program, step: &Step) -> bool {
    let is_guarded = matches!(step.action, Action::StopBefore(_) | Action::Fail(_));
    program.has_stage_due() && program.position.round_numbers().is_empty() && !is_guarded
}

/// Gives the program new steps or its conclusion, or else says why the LLM has neither.
pub async fn advance(parts: &mut Parts<'_>) -> Result<Result<(), String>, Halt> {
    if parts.program.stages >= MAX_STAGES {
        return Ok(Err(format!("The goal was not reached in {MAX_STAGES} stages.")));
    }
    let not_run = parts.program.position.later().to_vec();
    let stage = llm::next_stage(&mut parts.context(), not_run).await?;
    let Parts { program, actor, .. } = parts;
    program.stages += 1;
    Ok(match stage {
        Ok(Stage::Steps(steps, note)) => {
            note.inspect(|note| program.add_to_log(&format!("your note: {note}")));
            program.begin_stage(steps);
            Ok(())
        }
        Ok(Stage::Done(_)) if actor.saver.log().in_doubt().is_some() && program.position.step().is_some() => {
            Err("The result of a press was never seen, so the goal cannot be called done.".into())
        }
        Ok(Stage::Done(output)) => {
            program.begin_stage(Vec::new());
            program.conclusion = Some(Conclusion { output });
            Ok(())
        }
        Err(why) => Err(why),
    })
}
