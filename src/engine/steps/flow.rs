//! `if`, `repeat_until`, `for_each` and `try`.

use super::conditions::holds_now;
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::Context;
use crate::engine::program::{Failure, Frame, FrameKind};
use crate::engine::replies::{expect_no_doubt, expect_taken};
use crate::task::{ForEach, If, RepeatUntil, Try};

pub async fn branch(cx: &mut Context<'_, '_>, If { condition, then, otherwise }: &If) -> Attempt {
    let branch = |holds| if holds { then } else { otherwise };
    let holds = holds_now(cx, condition, |holds| !branch(holds).is_empty()).await?;
    let frame = if holds { Frame::new } else { Frame::second };
    Err(Unfinished::Enter(Box::new(frame(FrameKind::Given, &branch(holds)[..]))))
}

pub async fn repeat_until(cx: &mut Context<'_, '_>, RepeatUntil { condition, steps, max }: &RepeatUntil) -> Attempt {
    let has_rounds_left = cx.position().parts_done() < *max;
    if holds_now(cx, condition, |holds| holds || has_rounds_left).await? {
        Ok(())
    } else if !has_rounds_left {
        Err(Failure::check_failed(format!("the condition still did not hold after {max} rounds")).into())
    } else {
        Err(Unfinished::enter(FrameKind::Round(None), &steps[..]))
    }
}

pub async fn for_each(cx: &mut Context<'_, '_>, ForEach { list, item, steps }: &ForEach) -> Attempt {
    if cx.position().parts_done() > 0 {
        expect_no_doubt(cx).await?;
    }
    let Some(member) = cx.variables().list(list)?.get(cx.position().parts_done()) else { return Ok(()) };
    Err(Unfinished::enter(FrameKind::Round(Some((item.clone(), member.clone()))), &steps[..]))
}

/// It is attempted before its steps and after them, so that it catches the site's refusal of those and of no other.
pub async fn attempt(cx: &mut Context<'_, '_>, Try { steps, .. }: &Try) -> Attempt {
    let is_over = cx.position().parts_done() > 0;
    expect_taken(cx, is_over).await?;
    if is_over { Ok(()) } else { Err(Unfinished::enter(FrameKind::Try, &steps[..])) }
}
