//! Running our own scripts in a frame, and asking Chrome what scripts cannot see.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::{accessibility, dom, page};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{self, RemoteObjectId};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::context::refused;
use super::events::OWN_WORLD;
use super::state::{ScriptContext, State};
use super::{BrowserError, Context, Result};
use crate::dom::DocumentId;

/// Every object that we hold in a page is in this group, and is let go with it.
const HELD: &str = "errand";

/// Our isolated world in one document. Calls on it fail as `Gone` once that document has been replaced.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct World {
    pub(super) session: String,
    frame: String,
    own: ScriptContext,
}

impl World {
    pub fn document(&self) -> DocumentId {
        DocumentId(self.own.unique.as_str().into())
    }
}

/// What an element holds that no script can reach.
pub enum Hidden {
    Frame(String),
    ClosedRoot(RemoteObjectId),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Evaluated {
    result: Object,
    exception_details: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Object {
    value: Option<String>,
    object_id: Option<RemoteObjectId>,
    description: Option<String>,
}

impl Evaluated {
    fn object(self) -> Result<Object> {
        match self.exception_details {
            Some(_) => Err(refused(format!("a script failed: {}", self.result.description.unwrap_or_default()))),
            None => Ok(self.result),
        }
    }
}

fn evaluation(expression: String, context: &ScriptContext) -> runtime::EvaluateParams {
    runtime::EvaluateParams {
        unique_context_id: Some(context.unique.clone()),
        await_promise: Some(true),
        silent: Some(true),
        object_group: Some(HELD.into()),
        ..runtime::EvaluateParams::new(expression)
    }
}

/// Our world in the current tab's main frame, or in a frame that `parent`'s document holds.
/// `source` is run once in each world, when it is made.
pub async fn world(browser: &Context, inner: Option<(&World, &str)>, source: &str) -> Result<World> {
    let key = match inner {
        None => browser.tab().map(|tab| (tab.session, tab.id))?,
        Some((parent, frame)) => {
            let state = browser.state();
            let own_session = state.sessions.iter().find(|(_, (_, target))| target == frame);
            (own_session.map_or(&parent.session, |(session, _)| session).clone(), frame.to_owned())
        }
    };
    let exists = |state: &State| state.worlds.get(&key).is_some_and(|worlds| worlds.own.is_some());
    if !exists(&browser.state()) {
        let create = page::CreateIsolatedWorldParams::builder().frame_id(key.1.clone()).world_name(OWN_WORLD);
        browser.ask::<_, IgnoredAny>(&key.0, create.build().map_err(refused)?).await?;
        browser.until(Duration::from_millis(100), exists).await?;
    }
    let mut own = None;
    // Whoever made the world may not have got this far. Commands run in order, so nothing need wait for the reply.
    browser.0.state.send_if_modified(|state| {
        if let Some(worlds) = state.worlds.get_mut(&key) {
            own.clone_from(&worlds.own);
            if let Some(fresh) = own.as_ref().filter(|_| worlds.equipped != own) {
                browser.protocol().send(&key.0, evaluation(source.to_owned(), fresh));
                worlds.equipped.clone_from(&own);
            }
        }
        false
    });
    Ok(World { own: own.ok_or(BrowserError::Gone)?, session: key.0, frame: key.1 })
}

/// Our world in that document, while it lasts.
pub fn world_of(browser: &Context, document: &DocumentId) -> Result<World> {
    let state = browser.state();
    let mut worlds = state.worlds.iter().filter_map(|(key, worlds)| Some((key, worlds.own.as_ref()?)));
    let ((session, frame), own) = worlds.find(|(_, own)| own.unique == *document.0).ok_or(BrowserError::Gone)?;
    Ok(World { session: session.clone(), frame: frame.clone(), own: own.clone() })
}

/// Sends an expression that gives JSON text, or a promise of it.
pub fn evaluate<T: DeserializeOwned>(
    browser: &Context,
    world: &World,
    expression: String,
) -> impl Future<Output = Result<T>> + use<T> {
    let reply = browser.ask::<_, Evaluated>(&world.session, evaluation(expression, &world.own));
    async move {
        let json = reply.await?.object()?.value.unwrap_or_else(|| "null".into());
        serde_json::from_str(&json).map_err(|fault| refused(format!("a script's reply was not understood: {fault}")))
    }
}

/// Runs a script in the page's own world, with the console's helpers. Nothing that it returns can be trusted.
pub fn run_in_page(browser: &Context, world: &World, source: String) {
    let key = (world.session.clone(), world.frame.clone());
    if let Some(page) = browser.state().worlds.get(&key).and_then(|worlds| worlds.page.as_ref()) {
        let run = runtime::EvaluateParams { include_command_line_api: Some(true), ..evaluation(source, page) };
        browser.protocol().send(&world.session, run);
    }
}

pub(super) fn element(
    browser: &Context,
    world: &World,
    expression: String,
) -> impl Future<Output = Result<RemoteObjectId>> + use<> {
    let reply = browser.ask::<_, Evaluated>(&world.session, evaluation(expression, &world.own));
    async move { reply.await?.object()?.object_id.ok_or(BrowserError::Gone) }
}

/// The frame or the closed shadow root of the element that `expression` gives.
pub async fn hidden_in(browser: &Context, world: &World, expression: String) -> Result<Option<Hidden>> {
    let element = element(browser, world, expression).await?;
    let describe = dom::DescribeNodeParams::builder().object_id(element).depth(0).pierce(true).build();
    let described: Value = browser.ask(&world.session, describe).await?;
    let (node, root) = (&described["node"], &described["node"]["shadowRoots"][0]);
    if let Some(frame) = node["frameId"].as_str() {
        return Ok(Some(Hidden::Frame(frame.to_owned())));
    }
    let Some(id) = root["backendNodeId"].as_i64().filter(|_| root["shadowRootType"] == "closed") else {
        return Ok(None);
    };
    let resolve = dom::ResolveNodeParams::builder()
        .backend_node_id(dom::BackendNodeId::new(id))
        .execution_context_id(runtime::ExecutionContextId::new(world.own.id))
        .object_group(HELD);
    let resolved: Value = browser.ask(&world.session, resolve.build()).await?;
    Ok(resolved["object"]["objectId"].as_str().map(|id| Hidden::ClosedRoot(RemoteObjectId::new(id))))
}

/// Calls `function` with `object` as its `this`.
pub async fn call_on(browser: &Context, world: &World, object: RemoteObjectId, function: &str) -> Result<()> {
    let call =
        runtime::CallFunctionOnParams { object_id: Some(object), ..runtime::CallFunctionOnParams::new(function) };
    browser.ask::<_, Evaluated>(&world.session, call).await?.object().map(drop)
}

/// The role and the name that Chrome's own accessibility tree gives an element.
pub async fn accessible(browser: &Context, world: &World, expression: String) -> Result<(String, String)> {
    let element = element(browser, world, expression).await?;
    let query = accessibility::GetPartialAxTreeParams::builder().object_id(element).fetch_relatives(false).build();
    let tree: Value = browser.ask(&world.session, query).await?;
    let read = |key: &str| tree["nodes"][0][key]["value"].as_str().unwrap_or_default().to_owned();
    Ok((read("role"), read("name")))
}

pub fn release_objects(browser: &Context, world: &World) {
    browser.protocol().send(&world.session, runtime::ReleaseObjectGroupParams::new(HELD));
}
