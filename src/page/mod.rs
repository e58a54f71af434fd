//! Turns a page into a `Snapshot`, and a node of that screen back into something to act on.
//!
//! The scripts in `js/` only report what is drawn. Whatever takes judgement, such as which words name a field
//! or which boxes make a list, is done here on the whole tree, where frames and shadow roots no longer matter.

mod aim;
mod fields;
#[cfg(test)]
mod fixtures;
mod look;
mod private;
mod scripts;
mod settle;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::browser::{BrowserError, Context, Result, Setup};
use crate::dom::{DocumentId, Node};
use crate::task::BrowserSettings;

pub use aim::{Refusal, Spot};
pub use fields::ScrollTo;
pub use private::WebStorage;
pub use settle::{Mark, Patience};

#[derive(Clone)]
pub struct Sight {
    pub browser: Context,
}

impl Sight {
    /// Takes a fresh context for a task.
    pub async fn new(browser: Context, settings: BrowserSettings, hosts: Vec<String>) -> Result<Self> {
        browser.configure(Setup { settings, hosts, preload: scripts::TIMERS.clone() }).await?;
        Ok(Self { browser })
    }

    async fn main_world(&self) -> Result<DocumentId> {
        Ok(self.browser.world(None, &scripts::OWN).await?.document())
    }

    /// Calls one of the functions that `js/main.js` lists. Values travel as JSON, so they are never code.
    fn call<T: DeserializeOwned>(
        &self,
        world: &DocumentId,
        name: &str,
        values: Value,
    ) -> impl Future<Output = Result<T>> + use<T> {
        let expression = format!("sight.call(\"{name}\", {values})");
        let reply = self.browser.world_of(world).map(|world| self.browser.evaluate(&world, expression));
        async move { reply?.await }
    }

    /// Calls with no wait for the reply. Later calls still run after it.
    fn tell(&self, world: &DocumentId, name: &str, values: Value) {
        drop(self.call::<()>(world, name, values));
    }

    /// Calls in a node's frame, with its id as the first value.
    async fn call_at<T: DeserializeOwned>(&self, node: Node<'_>, name: &str, mut values: Value) -> Result<T> {
        if let Some(values) = values.as_array_mut() {
            values.insert(0, node.id.into());
        }
        self.call(node.document().ok_or(BrowserError::Gone)?, name, values).await
    }
}

/// An expression for the DOM element with this id.
fn element(id: u32) -> String {
    format!("sight.element({id})")
}
