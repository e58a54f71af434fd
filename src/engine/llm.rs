//! The three moments at which an LLM is asked: for a plan, for a rescue, and for the output's shape.

use serde_json::Value;

use super::halt::{Halt, Result};
use super::position::Kind;
use super::run::Run;
use crate::dom::{Snapshot, describe};
use crate::models::{Brief, PlannerError, Reply, Rescue, Trouble, shape_by_name};
use crate::page::Patience;
use crate::task::{Action, Event, Step, StopReason, plain};

const MAX_CONTROLS: usize = 200;
const MAX_DIALOG_CONTROLS: usize = 8;

/// `invalid` is the stop reason for a reply that was of no use.
pub fn stop_for(fault: PlannerError, invalid: StopReason) -> Halt {
    let reason = match fault {
        PlannerError::Rejected(_) => StopReason::ProviderRejected,
        PlannerError::Unavailable(_) => StopReason::ProviderUnavailable,
        PlannerError::Invalid(_) => invalid,
    };
    Halt::Stop(reason, fault.to_string())
}

impl Run<'_> {
    fn brief(&self, screen: &Snapshot) -> Brief<'_> {
        let mut page = describe::page(screen, &self.masker, true);
        page["controls"] = screen.usable().take(MAX_CONTROLS).map(|(node, _)| describe::option(node, true)).collect();
        Brief {
            spec: &self.spec,
            page,
            values: self.state.records.values.keys().cloned().collect(),
            masker: &self.masker,
        }
    }

    pub fn pay_for<T>(&mut self, reply: Reply<T>) -> (std::result::Result<T, PlannerError>, String) {
        self.meter.charge_llm(&reply.call);
        (reply.result, reply.call.model)
    }

    pub async fn first_steps(&mut self) -> Result<(Kind, Vec<Step>)> {
        if let Some(steps) = &self.spec.definition.steps {
            return Ok((Kind::Given, steps.clone()));
        }
        let goal = self.spec.definition.goal.clone().unwrap_or_default();
        let (kind, steps, model) = match &self.engine.planner {
            Some(planner) => {
                let screen = self.look(Patience::Full).await?;
                self.meter.may_spend()?;
                let reply = self.attend(planner.plan(&self.brief(&screen))).await?;
                let (steps, model) = self.pay_for(reply);
                (Kind::Written, steps.map_err(|fault| stop_for(fault, StopReason::PlanInvalid))?, Some(model))
            }
            None if self.engine.has_jev() => (Kind::Given, vec![Action::Do(goal).into()], None),
            None => {
                let unplain = |part| {
                    Halt::Stop(
                        StopReason::PlanInvalid,
                        format!(
                            "\"{part}\" is not a plain instruction, and this worker has neither TYPESAFE_API_KEY nor ERRAND_LLM_BASE_URL"
                        ),
                    )
                };
                (Kind::Plain, plain::goal(&goal).map_err(unplain)?.into_iter().map(Step::from).collect(), None)
            }
        };
        self.record(Event::Plan { steps: steps.clone(), model });
        Ok((kind, steps))
    }

    /// Puts written steps in the failed one's place, and says whether there are any.
    pub async fn rescue(&mut self, step: &Step, reason: &str) -> Result<bool> {
        let Some(planner) =
            self.engine.planner.as_ref().filter(|_| self.meter.usage.rescues < self.spec.definition.limits.rescues)
        else {
            return Ok(false);
        };
        self.meter.may_spend()?;
        let screen = self.look(Patience::Full).await?;
        let in_dialog = screen.front_layers().flat_map(|layer| layer.controls());
        let trouble = Trouble {
            step: step.clone(),
            message: reason.into(),
            done: self.state.log.clone(),
            later: self.state.position.later().to_vec(),
            dialog_controls: in_dialog.take(MAX_DIALOG_CONTROLS).map(|(node, _)| describe::title(node)).collect(),
        };
        self.meter.usage.rescues += 1;
        let reply = self.attend(planner.rescue(&self.brief(&screen), &trouble)).await?;
        match self.pay_for(reply) {
            (Ok(Rescue { steps, dropped }), model) => {
                self.record(Event::Rescue { steps: steps.clone(), model });
                self.state.position.skip_later(&dropped);
                self.state.position.enter(Kind::Written, steps);
                Ok(true)
            }
            (Err(PlannerError::Invalid(why)), _) => {
                self.note_failure(&format!("No rescue was found: {why}"));
                Ok(false)
            }
            (Err(fault), _) => Err(stop_for(fault, StopReason::StepFailed)),
        }
    }

    pub async fn output(&mut self) -> Result<Option<Value>> {
        let Some(schema) = &self.spec.definition.output_schema else { return Ok(None) };
        let Some(planner) = &self.engine.planner else {
            return shape_by_name(schema, &self.state.records)
                .map(Some)
                .map_err(|why| Halt::Stop(StopReason::OutputInvalid, why));
        };
        self.meter.may_spend()?;
        let reply = self
            .attend(planner.shape(self.spec.definition.goal.as_deref(), schema, &self.state.records, &self.masker))
            .await?;
        self.pay_for(reply).0.map(Some).map_err(|fault| stop_for(fault, StopReason::OutputInvalid))
    }
}
