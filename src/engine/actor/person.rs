//! A person's hands on the page during a pause. What they press is theirs to decide, so it meets no gate.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;

use crate::browser::BrowserError;
use crate::dom::private::takes_secrets;
use crate::dom::{Control, Found, Node, Snapshot};
use crate::engine::task::Task;
use crate::page::{Gesture, Mark, Page, Patience, Spot};
use crate::task::{ClickAt, ClipboardUse, Key, PersonAction, PersonInput, Point, Viewport};
use crate::text;

/// They are waiting for the reply, and can look again.
const NAVIGATION_WAIT: Duration = Duration::from_secs(5);

/// An input, and where to say how it went.
pub type Call = (PersonInput, oneshot::Sender<Result<(), String>>);

/// An input that a person has made.
pub struct Made {
    pub gesture: Gesture,
    /// What was pressed, or had the focus.
    pub node: Option<Found>,
    /// Finds a node that was pressed by its place, where nothing else does.
    pub selector: Option<String>,
    pub is_secret: bool,
    /// What that node held, if it is a field.
    value: Option<String>,
    downloads: usize,
}

/// An input with what came of it.
pub struct Given {
    pub made: Made,
    pub before: Arc<Snapshot>,
    pub after: Arc<Snapshot>,
    /// What the node holds now, if it is a field and the input changed that. It may be a secret.
    pub value: Option<String>,
    pub has_downloaded: bool,
}

pub fn explain(fault: BrowserError) -> String {
    text::sentence(&format!("The page cannot be reached: {fault}"))
}

/// Gives the page the input, and waits for it to settle.
pub(super) async fn give(
    page: &dyn Page,
    task: &Task<'_>,
    snapshot: &Arc<Snapshot>,
    PersonInput { action, secret }: PersonInput,
) -> Result<(Mark, Made), String> {
    let (at, focused) = (|point| Spot { point, ..Spot::default() }, snapshot.focused().map(|(node, _)| node));
    let (mut selector, mut is_secret, mut aimed) = (None, false, None);
    let (gesture, node, spot) = match action {
        PersonAction::Click(ClickAt::Point(point)) => {
            let pointed = page.point_at(snapshot, point).await.ok().flatten();
            let node = pointed.as_ref().and_then(|pointed| snapshot.find(&pointed.node));
            selector = pointed.map(|pointed| pointed.selector);
            (Gesture::Click, node.map(receiver), at(point))
        }
        PersonAction::Click(ClickAt::Control { control }) => {
            let node = snapshot.controls().map(|(node, _)| node).find(|node| node.key() == control);
            let node = *aimed.insert(node.ok_or("The page has no such control. Its ids are listed by /screen.")?);
            let spot =
                page.aim(node).await.map_err(explain)?.map_err(|_| "That control is disabled, covered or gone.")?;
            (Gesture::Click, Some(node), spot)
        }
        PersonAction::Text(text) => {
            is_secret = secret || focused.and_then(Node::control).is_some_and(takes_secrets);
            if is_secret {
                task.masker.add(&text);
                focused.into_iter().for_each(|field| page.mark_secret(field));
            }
            (Gesture::Paste(text), focused, Spot::default())
        }
        PersonAction::Key(chord) if ClipboardUse::of(&Key::parse(&chord)?).is_some() => {
            return Err("The clipboard is not available. Send the text itself.".into());
        }
        PersonAction::Key(chord) => (Gesture::Key(chord, 1), focused, Spot::default()),
        PersonAction::Scroll(by) => {
            let Viewport { width, height, .. } = task.definition().browser.viewport;
            (Gesture::Wheel(by), None, at(Point { x: f64::from(width) / 2.0, y: f64::from(height) / 2.0 }))
        }
    };
    let (value, downloads) = (value_of(page, node).await, page.downloads().len());
    let (tabs, mark) = (page.tabs().len(), page.mark(snapshot, None).await);
    page.input(&gesture, aimed, spot).await.map_err(explain)?;
    // The input was made, so a page that is slow to settle is no fault of it.
    let _ = page.settle(&mark, Patience::Brief, None).await;
    if let Some(opened) = page.await_tabs().await.unwrap_or_default().get(tabs) {
        page.switch_to(opened);
    }
    let _ = page.await_navigation(NAVIGATION_WAIT).await;
    let node = node.map(|node| Found::new(snapshot, node));
    Ok((mark, Made { gesture, node, selector, is_secret, value, downloads }))
}

/// The control that a press on this node works: the one around it, or the one whose label it is.
fn receiver(node: Node) -> Node {
    let label = node.lineage().take(4).find(|outer| outer.tag == "label");
    let labelled = label.and_then(|label| {
        let is_named = |(_, control): &(Node, &Control)| {
            control.only_sets_value() && text::fit(label.text(), &control.name) > Some(text::Fit::Part)
        };
        label.controls().next().or_else(|| label.ancestors().take(2).find_map(|outer| outer.controls().find(is_named)))
    });
    node.lineage().find(|outer| outer.control.is_some()).or(labelled.map(|(field, _)| field)).unwrap_or(node)
}

async fn value_of(page: &dyn Page, node: Option<Node<'_>>) -> Option<String> {
    let field = node.filter(|node| node.control().is_some_and(|control| control.field.is_some()))?;
    page.read_back(field).await.ok()?.map(|read| read.value)
}

impl Made {
    pub(super) async fn seen_in(self, page: &dyn Page, before: Arc<Snapshot>, after: Arc<Snapshot>) -> Given {
        let now = self.node.as_ref().and_then(|found| crate::dom::find_again(found.node(), &after));
        let is_sent = matches!(&self.gesture, Gesture::Key(chord, _) if chord == "Enter")
            && now
                .and_then(Node::control)
                .is_none_or(|control| !matches!(control.kind(), "textarea" | "editor" | "code" | "select"));
        let value = value_of(page, now.filter(|_| after.same_document(&before) && !is_sent)).await;
        let value = value.filter(|value| Some(value) != self.value.as_ref());
        Given { value, has_downloaded: page.downloads().len() > self.downloads, made: self, before, after }
    }
}

impl Given {
    /// The node as the page now shows it.
    pub fn node_now(&self) -> Option<Node<'_>> {
        crate::dom::find_again(self.made.node.as_ref()?.node(), &self.after)
    }

    /// The labels that a select shows as chosen, if the input changed them.
    pub fn chosen(&self) -> Option<Vec<String>> {
        let field = self
            .node_now()?
            .control()?
            .field
            .as_ref()
            .filter(|field| field.kind == "select" && self.value.is_some())?;
        Some(field.options.iter().filter(|option| option.selected).map(|option| option.label.clone()).collect())
    }

    /// What would do the same in a new browser.
    pub(super) fn to_replay(&self) -> Option<Gesture> {
        let control = self.made.node.as_ref()?.node().control();
        match (self.chosen(), &self.value) {
            (Some(labels), _) => Some(Gesture::Select(labels)),
            (_, Some(value)) if control.is_some_and(Control::is_text_box) => Some(Gesture::Fill(value.clone())),
            (_, Some(value)) => Some(Gesture::Set(value.clone())),
            _ => (self.made.gesture == Gesture::Click && self.after.url == self.before.url).then_some(Gesture::Click),
        }
    }
}
