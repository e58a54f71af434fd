//! Sign-in walls and challenges. They are looked for only when a step cannot go on, so a phrase alone is never one.

use super::halt::Result;
use super::run::Run;
use super::thresholds::{CHALLENGE_WAIT, WALL_WAIT};
use crate::dom::walls::{asked_fields, has_challenge, is_called, login_wall, says};
use crate::dom::{Node, Snapshot};
use crate::task::PauseKind;
use crate::text::Phrase;

impl Run<'_> {
    /// Pauses if a wall is what keeps the step from going on. Many are passed by the page itself in a moment.
    pub async fn raise_wall(&mut self, screen: &Snapshot) -> Result<()> {
        let waited = |wait: std::time::Duration| self.effort.began.elapsed() >= wait.min(self.effort.patience);
        if !waited(WALL_WAIT) || self.is_loading() && !self.effort.is_spent() {
            return Ok(());
        }
        if has_challenge(screen) {
            return if waited(CHALLENGE_WAIT) { Err(self.pause_for_challenge(screen).await) } else { Ok(()) };
        }
        let Some(login) = login_wall(screen) else { return Ok(()) };
        let refused = says(screen, Phrase::BadCredentials);
        let is_filled =
            login.fields.last().and_then(|field| field.control()?.value()).is_some_and(|value| !value.is_empty());
        // The task is filling the form in itself, or has sent it and the answer is slow.
        if is_filled && !refused && !(self.layers.follows_press() && self.effort.is_spent()) {
            return Ok(());
        }
        let again = if refused { ", and refused what it was given" } else { "" };
        let message = format!("{} asks for {} before the step can be done{again}", screen.host(), login.wants);
        Err(self.pause(message, PauseKind::Login { fields: asked_fields(&login, &self.masker) }, &login.fields).await)
    }

    /// Challenges go to a person, even when a step names their checkbox.
    pub async fn refuse_challenge(&mut self, node: Node<'_>) -> Result<()> {
        let in_widget =
            || node.ancestors().any(|outer| outer.tag == "iframe" && outer.label.to_lowercase().contains("captcha"));
        if node.control().is_some_and(|control| !control.is_link() && is_called(control, Phrase::Challenge))
            || in_widget()
        {
            return Err(self.pause_for_challenge(node.snapshot).await);
        }
        Ok(())
    }

    async fn pause_for_challenge(&mut self, screen: &Snapshot) -> super::halt::Halt {
        self.pause(format!("{} shows a challenge that a person must pass", screen.host()), PauseKind::Captcha, &[])
            .await
    }
}
