//! Dialogs, banners and menus, and the controls that close them.

use super::control::Control;
use super::risk::risk_of;
use super::snapshot::Node;
use crate::text::Phrase;

const MAX_BANNER_BYTES: usize = 6000;

/// How many other controls lie under the area that a layer's own controls span.
pub fn covered_by(layer: Node) -> usize {
    let edges = |control: &Control| {
        let rect = control.rect();
        [rect.x, rect.y, rect.x + rect.width, rect.y + rect.height]
    };
    let span = layer.controls().map(|(_, control)| edges(control));
    let Some([left, top, right, bottom]) =
        span.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
    else {
        return 0;
    };
    let others =
        layer.snapshot.controls().filter(|(node, _)| !layer.contains(*node)).map(|(_, control)| edges(control));
    others.filter(|other| other[0] < right && other[2] > left && other[1] < bottom && other[3] > top).count()
}

pub fn is_named(control: &Control, phrase: Phrase) -> bool {
    control.field.is_none() && !control.is_toggle() && !control.disabled && control.names().any(|name| phrase.is(name))
}

pub fn is_consent(layer: Node) -> bool {
    let answers =
        |(_, control): (Node, &Control)| is_named(control, Phrase::Decline) || is_named(control, Phrase::Accept);
    let has_form = || layer.controls().any(|(_, control)| control.is_text_box());
    layer.floats
        && layer.text().len() < MAX_BANNER_BYTES
        && Phrase::ConsentTopic.within(layer.text()).is_some()
        && layer.controls().any(answers)
        && !has_form()
}

/// The controls that would close a layer, with those that agree to the least first.
pub fn closers(layer: Node) -> Vec<Node> {
    let buttons = layer.controls().filter(|(_, control)| !control.is_link()).count();
    let order: &[Phrase] = match () {
        _ if layer.subtree().any(is_consent) => &[Phrase::Decline, Phrase::Close, Phrase::Accept],
        // A notice with one button asks nothing.
        _ if buttons == 1 => &[Phrase::Close, Phrase::Decline, Phrase::Accept],
        _ => &[Phrase::Close, Phrase::Decline],
    };
    let named = order
        .iter()
        .flat_map(|phrase| layer.controls().filter(|(node, control)| !node.behind && is_named(control, *phrase)));
    named.map(|(node, _)| node).filter(|node| risk_of(*node).is_none()).collect()
}
