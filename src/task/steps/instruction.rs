//! `do`: words to carry out.

use super::effect::{Effect, Pressed, Reach};
use super::kind::{Kind, Parts};
use crate::task::template::TextUse;

pub struct Do;

impl Kind for Do {
    type Payload = String;

    fn describe(words: &String) -> String {
        words.clone()
    }

    fn parts(words: &mut String) -> Parts<'_> {
        Parts::default().text(TextUse::Instruction, words)
    }

    fn effect(words: &String) -> Effect<'_> {
        Effect::new(Reach::MayLeave).pressing([Pressed::Named(words), Pressed::Unnamed])
    }
}
