//! Turns a page into a `Screen`, and a node of that screen back into something to act on.
//!
//! The scripts in `js/` only report what is drawn. Whatever takes judgement, such as which words name a field
//! or which boxes make a list, is done here on the whole tree, where frames and shadow roots no longer matter.

mod aim;
mod changes;
mod control;
mod fields;
mod groups;
mod lines;
mod lists;
mod look;
mod naming;
mod private;
mod reading;
mod screen;
mod scripts;
mod settle;
mod tables;

pub use aim::{Refusal, Spot};
pub use control::{Control, Field, NameSource};
pub use fields::ScrollTo;
pub use lines::Line;
pub use lists::List;
pub use private::WebStorage;
pub use screen::{Found, Frame, Handle, Node, Screen, host_of};
use serde::de::DeserializeOwned;
use serde_json::Value;
pub use settle::{Mark, Patience};
pub use tables::cells_of;

use crate::browser::{BrowserError, Context, Result, Setup, World};
use crate::task::BrowserSettings;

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

    async fn main_world(&self) -> Result<World> {
        self.browser.world(None, &scripts::OWN).await
    }

    /// Calls one of the functions that `js/main.js` lists. Values travel as JSON, so they are never code.
    fn call<T: DeserializeOwned>(
        &self,
        world: &World,
        name: &str,
        values: Value,
    ) -> impl Future<Output = Result<T>> + use<T> {
        self.browser.evaluate(world, format!("sight.call(\"{name}\", {values})"))
    }

    /// Calls with no wait for the reply. Later calls still run after it.
    fn tell(&self, world: &World, name: &str, values: Value) {
        drop(self.call::<()>(world, name, values));
    }

    /// Calls in a node's frame, with its id as the first value.
    async fn call_at<T: DeserializeOwned>(&self, node: Node<'_>, name: &str, mut values: Value) -> Result<T> {
        if let Some(values) = values.as_array_mut() {
            values.insert(0, node.id.into());
        }
        self.call(node.world().ok_or(BrowserError::Gone)?, name, values).await
    }
}

/// An expression for the DOM element with this id.
fn element(id: u32) -> String {
    format!("sight.element({id})")
}
