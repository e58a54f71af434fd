//! Puts text into a box, and reads it back.

use std::sync::Arc;

use crate::dom::fields::has_taken;
use crate::dom::matching::{split_boxes, states_length};
use crate::dom::{Found, Node, Role, Snapshot, describe, find_again};
use crate::engine::actor::input::{Effect, Input};
use crate::engine::attempt::Attempt;
use crate::engine::context::Context;
use crate::engine::program::{Failure, Typed};
use crate::page::{Gesture, Patience};
use crate::text;

/// Types or sets the text, and fails unless the field then holds it.
pub async fn write(cx: &mut Context<'_, '_>, found: &Found, typed: &Typed, patience: Patience) -> Attempt<Effect> {
    let boxes = split_boxes(found.node());
    let characters: Vec<_> = typed.text.chars().filter(|c| c.is_alphanumeric()).collect();
    // Boxes that are merely small are a code's only if the text fills them exactly.
    let is_code =
        boxes.len() > 1 && (characters.len() == boxes.len() || found.node().control().is_some_and(states_length));
    let Some((first, rest)) = characters.split_first().filter(|(_, rest)| is_code && !rest.is_empty()) else {
        return write_one(cx, found, typed, patience).await;
    };
    if characters.len() > boxes.len() {
        let (characters, boxes) = (characters.len(), boxes.len());
        return Err(Failure::refused(format!(
            "the code has {characters} characters, and there are {boxes} boxes for it"
        ))
        .into());
    }
    let part = |character: &char| Typed { text: character.to_string(), ..typed.clone() };
    let mut effect = write_one(cx, found, &part(first), Patience::Brief).await?;
    for (node, character) in boxes[1..].iter().zip(rest) {
        effect = write_one(cx, &Found::new(&found.snapshot, *node), &part(character), Patience::Brief).await?;
    }
    Ok(effect)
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
        // Some masks and editors follow keys only.
        effect.after = cx.perform(input(&field, Gesture::Type(typed.text.clone()))).await?.after;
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
    let Some(node) = find_again(was, now).filter(|_| now.same_document(was.snapshot) && now.dialog.is_none()) else {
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
