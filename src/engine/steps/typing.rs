//! Puts text into a box, and reads it back.

use std::sync::Arc;

use crate::dom::fields::has_taken;
use crate::dom::matching::{split_boxes, states_length};
use crate::dom::private::is_private;
use crate::dom::segments::groups_from;
use crate::dom::{Found, Node, Role, Snapshot, describe, find_again};
use crate::engine::actor::input::{Effect, Input};
use crate::engine::attempt::Attempt;
use crate::engine::context::Context;
use crate::engine::program::{Failure, Typed};
use crate::page::{Gesture, Patience};
use crate::text;

/// Types or sets the text, and fails unless the field then holds it.
pub async fn write(cx: &mut Context<'_, '_>, found: &Found, typed: &Typed, patience: Patience) -> Attempt<Effect> {
    if found.node().control().is_some_and(|control| is_private(control, &typed.text)) {
        cx.task.masker.add(&typed.text);
    }
    let characters: Vec<_> = typed.text.chars().filter(|c| c.is_alphanumeric()).collect();
    let boxes = boxes_for(found.node(), characters.len());
    let Some(((_, first), later)) = boxes.split_first() else { return write_one(cx, found, typed, patience).await };
    let room: usize = boxes.iter().map(|(_, room)| room).sum();
    if characters.len() > room {
        let characters = characters.len();
        return Err(Failure::refused(format!("the code has {characters} characters, and its boxes take {room}")).into());
    }
    let mut characters = characters.into_iter().peekable();
    let mut part = |room: usize| {
        characters.peek()?;
        Some(Typed { text: characters.by_ref().take(room).collect(), ..typed.clone() })
    };
    let mut effect = write_one(cx, found, &part(*first).unwrap_or_else(|| typed.clone()), Patience::Brief).await?;
    for (node, room) in later {
        let Some(part) = part(*room) else { break };
        effect = write_one(cx, &Found::new(&found.snapshot, *node), &part, Patience::Brief).await?;
    }
    Ok(effect)
}

/// The boxes that a code of so many characters is spread over, and how many each takes. Empty if one box takes it all.
fn boxes_for(first: Node, characters: usize) -> Vec<(Node, usize)> {
    let (singles, groups) = (split_boxes(first), groups_from(first));
    // Boxes that are merely small, or merely side by side, are a code's only if the text fills them exactly.
    if singles.len() > 1
        && characters > 1
        && (characters == singles.len() || first.control().is_some_and(states_length))
    {
        singles.into_iter().map(|node| (node, 1)).collect()
    } else if groups.iter().map(|(_, room)| room).sum::<usize>() == characters {
        groups
    } else {
        Vec::new()
    }
}

async fn write_one(cx: &mut Context<'_, '_>, found: &Found, typed: &Typed, patience: Patience) -> Attempt<Effect> {
    let input = |found: &Found, gesture| {
        Input { is_secret: typed.is_secret, ..Input::to(found.clone(), gesture) }
            .shown_as(&typed.written)
            .with_patience(patience)
    };
    let is_set = found.node().control().is_some_and(|control| !control.is_text_box() && control.kind() != "custom");
    let gesture = match found.node().control() {
        _ if is_set => Gesture::Set(typed.text.replacen(' ', "T", 1)),
        Some(control) if control.role == Role::SpinButton && !matches!(control.kind(), "number" | "text") => {
            Gesture::Type(typed.text.clone())
        }
        _ => Gesture::Fill(typed.text.clone()),
    };
    let mut effect = cx.perform(input(found, gesture)).await?;
    let mut refused = refusal(cx, found.node(), &effect.after, typed).await?;
    if let Some((field, _)) = refused.take_if(|_| !is_set) {
        // A field that is drawn anew after each edit loses the focus, so it gets only one. Some masks and editors
        // follow keys only.
        let is_redrawn = field.node().handle() != found.node().handle();
        let again = if is_redrawn { Gesture::Insert } else { Gesture::Type };
        effect.after = cx.perform(input(&field, again(typed.text.clone()))).await?.after;
        refused = refusal(cx, field.node(), &effect.after, typed).await?;
    }
    refused.map_or(Ok(effect), |(_, failure)| Err(failure.into()))
}

/// Where the field now is and why its value will not do, unless it will. A field that has gone has been sent.
async fn refusal(
    cx: &Context<'_, '_>,
    was: Node<'_>,
    now: &Arc<Snapshot>,
    typed: &Typed,
) -> Attempt<Option<(Found, Failure)>> {
    // Leaving an earlier field may have sent the form, which then comes back without this text.
    let is_same_form = now.same_document(was.snapshot) || !typed.is_secret && !cx.tools.entered.is_empty();
    let Some(node) = find_again(was, now).filter(|_| is_same_form && now.dialog.is_none()) else {
        return Ok(None);
    };
    let Some(field) =
        node.control().and_then(|control| control.field.as_deref()).filter(|field| field.value != typed.text)
    else {
        return Ok(None);
    };
    let Some(read) =
        cx.view().read_back(node).await?.filter(|read| !has_taken(&read.value, &typed.text, field, node.language()))
    else {
        return Ok(None);
    };
    let holds = match typed.is_secret || field.kind == "password" {
        true => "something else".into(),
        false => format!("\"{}\"", text::clip(&cx.task.masker.mask(&read.value), 80)),
    };
    let complaint = if read.complaint.is_empty() { String::new() } else { format!(" and says \"{}\"", read.complaint) };
    let failure = Failure::refused(format!("{} refused the text: it holds {holds}{complaint}", describe::title(node)));
    Ok(Some((Found::new(now, node), failure)))
}
