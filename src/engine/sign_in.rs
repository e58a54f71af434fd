//! Types what a `login` pause was given, and sends the form.

use std::collections::VecDeque;

use indexmap::IndexMap;

use super::actor::input::{Input, Press, Purpose};
use super::attempt::{Attempt, Unfinished};
use super::context::Context;
use super::program::Typed;
use super::safety::gate::RiskSource;
use super::steps::typing::write;
use crate::dom::forms::sender_of;
use crate::dom::{Fingerprint, Found};
use crate::page::{Gesture, Patience};
use crate::task::AskedField;
use crate::vault::Masker;

pub struct SigningIn {
    /// Each box that is still to be filled, with its text.
    boxes: VecDeque<(Fingerprint, Typed)>,
    last: Option<Fingerprint>,
}

impl SigningIn {
    pub fn new(
        fields: &[AskedField],
        boxes: &[Fingerprint],
        values: &IndexMap<String, String>,
        masker: &Masker,
    ) -> Self {
        let given = fields.iter().zip(boxes).filter_map(|(field, print)| {
            let text = values.get(&field.name)?.clone();
            if field.secret {
                masker.add(&text);
            }
            Some((print.clone(), Typed { text, written: format!("${{{}}}", field.name), is_secret: field.secret }))
        });
        Self { boxes: given.collect(), last: boxes.last().cloned() }
    }

    /// If the form has gone in the meantime, the step finds out for itself what is there now.
    pub async fn attempt(&mut self, cx: &mut Context<'_, '_>) -> Attempt {
        let snapshot = cx.look(Patience::Brief).await?;
        let find = |print: &Fingerprint| print.find_loosely(&snapshot).filter(|node| !node.behind);
        if let Some((print, typed)) = self.boxes.front() {
            if let Some(field) = find(print) {
                write(cx, &Found::new(&snapshot, field), typed, Patience::Brief).await?;
            }
            self.boxes.pop_front();
            return Err(Unfinished::Progress);
        }
        // A code often sends itself with its last digit.
        if let Some(field) = self.last.as_ref().and_then(find) {
            let found = |node| Found::new(&snapshot, node);
            let press = Some(Press::of(found(field), RiskSource::Words));
            let enter = || Input { press, ..Input::new(Gesture::Key("Enter".into(), 1), Purpose::Middle) };
            cx.perform(sender_of(field).map_or_else(enter, |button| Input::click(found(button), Purpose::Middle)))
                .await?;
        }
        Ok(cx.look(Patience::Full).await.map(drop)?)
    }
}
