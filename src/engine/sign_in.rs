//! Types what a `login` pause was given, and sends the form.

use indexmap::IndexMap;

use super::gesture::Gesture;
use super::halt::{Result, insist};
use super::press::{Press, Purpose};
use super::run::Run;
use super::variables::Typed;
use crate::dom::forms::sender_of;
use crate::dom::{Fingerprint, Found};
use crate::page::Patience;
use crate::task::AskedField;

impl Run<'_> {
    /// If the form has gone in the meantime, the step finds out for itself what is there now.
    pub async fn sign_in(
        &mut self,
        fields: &[AskedField],
        boxes: &[Fingerprint],
        values: &IndexMap<String, String>,
    ) -> Result<()> {
        let given =
            fields.iter().zip(boxes).filter_map(|(field, print)| Some((field, print, values.get(&field.name)?)));
        let given: Vec<_> = given.collect();
        given.iter().filter(|(field, ..)| field.secret).for_each(|(.., text)| self.masker.add(text));
        for (field, print, text) in given {
            let typed = Typed { text: text.clone(), written: format!("${{{}}}", field.name), is_secret: field.secret };
            insist!(self, self.fill_in(print, &typed))?;
        }
        if let Some(last) = boxes.last() {
            insist!(self, self.send_form(last))?;
        }
        self.look(Patience::Full).await?;
        self.keep_place();
        self.effort.renew();
        Ok(())
    }

    async fn find_again(&mut self, print: &Fingerprint) -> Result<Option<Found>> {
        let screen = self.look(Patience::Brief).await?;
        Ok(print.find_loosely(&screen).filter(|node| !node.behind).map(|node| Found::new(&screen, node)))
    }

    async fn fill_in(&mut self, print: &Fingerprint, typed: &Typed) -> Result<()> {
        match self.find_again(print).await? {
            Some(field) => self.write(&field, typed, Patience::Brief).await.map(drop),
            None => Ok(()),
        }
    }

    async fn send_form(&mut self, last: &Fingerprint) -> Result<()> {
        // A code often sends itself with its last digit.
        let Some(field) = self.find_again(last).await? else { return Ok(()) };
        let press = match sender_of(field.node()) {
            Some(button) => Press::click(Found::new(&field.snapshot, button), Purpose::Middle),
            None => Press { gesture: Gesture::Key("Enter".into(), 1), ..Press::click(field, Purpose::Middle) },
        };
        self.press(press).await.map(drop)
    }
}
