//! Gives a value to a field of any kind, for `enter` and `choose`.

use jiff::civil::Date;

use super::popup::Popup;
use super::suggestions::Suggesting;
use super::typing::write;
use super::{calendar, select, slider};
use crate::dom::fields::{format_hint, iso_date, iso_time};
use crate::dom::suggestions::BoxKind;
use crate::dom::{Found, Role, describe};
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::Context;
use crate::engine::entered::Refill;
use crate::engine::program::{Failure, Typed};
use crate::page::Patience;
use crate::text;

/// What is left to do in a widget that takes more than one input.
pub enum Remainder {
    Day(Date),
    Popup(Box<Popup>),
    Suggestion(Suggesting),
}

impl Remainder {
    pub async fn attempt(&mut self, cx: &mut Context<'_, '_>) -> Attempt {
        match self {
            Self::Day(date) => calendar::choose_day(cx, *date).await,
            Self::Popup(popup) => popup.attempt(cx).await,
            Self::Suggestion(suggesting) => suggesting.attempt(cx).await,
        }
    }
}

/// `written` is the text as the step has it, with its names still in place.
pub async fn fill(
    cx: &mut Context<'_, '_>,
    found: &Found,
    written: &str,
    takes_suggestion: bool,
) -> Attempt<Option<Remainder>> {
    let (node, title) = (found.node(), describe::title(found.node()));
    let mut typed = cx.variables().typed(written, node, &cx.task.masker)?;
    let date = iso_date(&typed.text);
    let Some((control, field)) = node.control().and_then(|control| Some((control, control.field.as_deref()?))) else {
        return choose_in(cx, found, &[typed.text]).await;
    };
    if control.disabled {
        return Err(Unfinished::Wait(Failure::refused(format!("{title} is disabled"))));
    }
    if field.read_only && (date.is_none() && !field.suggests || !control.is_text_box()) {
        return Err(Failure::refused(format!("{title} is read-only")).into());
    }
    if control.role == Role::Slider && field.kind != "range" {
        return slider::slide(cx, found, &typed.text).await.map(|()| None);
    }
    if field.read_only || matches!(field.kind.as_str(), "select" | "custom") && control.role == Role::ComboBox {
        return choose_in(cx, found, &[typed.text]).await;
    }
    if control.is_text_box() && !typed.is_secret {
        let hint = format_hint(control, field);
        if let Some(date) = date.filter(|_| field.kind != "textarea" && field.kind != "editor") {
            // A calendar leaves no doubt about which number is the month.
            if !text::has_date_pattern(&hint) && calendar::opens_calendar(cx, found).await? {
                calendar::jump_near(cx, found, date).await?;
                return Ok(Some(Remainder::Day(date)));
            }
            typed.text = text::format_date(date, &hint, if hint.is_empty() { "" } else { node.language() });
        } else if let Some(time) = iso_time(&typed.text) {
            typed.text = text::format_time(time, &hint, "");
        }
    }
    let is_private = typed.is_secret || field.kind == "password" || cx.task.masker.holds_secret(&typed.text);
    let may_suggest =
        takes_suggestion && !is_private && date.is_none() && control.is_text_box() && !typed.text.is_empty();
    let before = write(cx, found, &typed, if may_suggest { Patience::Typing } else { Patience::Brief }).await?.before;
    cx.note_entered(node, Some(Refill::Text(typed.clone())));
    let suggesting = Suggesting::new(found.clone(), before, BoxKind::of(control), typed.text);
    Ok((may_suggest && found.snapshot.dialog.is_none()).then_some(Remainder::Suggestion(suggesting)))
}

pub async fn choose_in(cx: &mut Context<'_, '_>, widget: &Found, labels: &[String]) -> Attempt<Option<Remainder>> {
    let control = widget
        .node()
        .control()
        .ok_or_else(|| Failure::not_found(format!("\"{}\" has no options", widget.node().name())))?;
    match (control.field.as_deref(), labels) {
        (Some(field), _) if field.kind == "select" => select::select(cx, widget, field, labels).await.map(|()| None),
        (Some(field), [label, others @ ..])
            if !control.is_text_box() && field.kind != "custom" || control.role == Role::Slider =>
        {
            if !others.is_empty() {
                return Err(Failure::refused(format!("{} takes only one value", describe::title(widget.node()))).into());
            }
            write(cx, widget, &Typed::plain(label), Patience::Brief).await.map(|_| None)
        }
        _ => Ok(Some(Remainder::Popup(Box::new(Popup::new(widget.clone(), labels))))),
    }
}
