//! Sets a slider that is not a native input, by its arrow keys.

use crate::dom::fields::readings;
use crate::dom::{Found, describe};
use crate::engine::actor::input::Input;
use crate::engine::attempt::Attempt;
use crate::engine::context::Context;
use crate::engine::program::Failure;
use crate::page::Gesture;

/// Steps need not be even, so the distance left is measured again after each run of keys.
const MAX_RUNS: usize = 8;
/// Bounds one run on a slider with very fine steps.
const MAX_KEYS: f64 = 2000.0;

pub async fn slide(cx: &mut Context<'_, '_>, found: &Found, text: &str) -> Attempt {
    let title = describe::title(found.node());
    let wanted: f64 = text.trim().parse().map_err(|_| Failure::refused(format!("{title} takes a number")))?;
    let (mut slider, mut step) = (found.clone(), None::<f64>);
    let own = own_reading(cx, &mut slider, text).await?;
    let reading = |slider: &Found| readings(slider.node()).get(own?).copied();
    for _ in 0..MAX_RUNS {
        let now = reading(&slider).ok_or_else(|| Failure::not_found(format!("{title} does not show its value")))?;
        let keys = step.map_or(1.0, |step| ((wanted - now).abs() / step).round().min(MAX_KEYS));
        if (wanted - now).abs() < 1e-9 {
            return Ok(());
        } else if keys == 0.0 {
            break;
        }
        nudge(cx, &mut slider, wanted > now, keys as u32, text).await?;
        step = reading(&slider).map(|moved| (moved - now).abs() / keys).filter(|step| *step > 0.0);
        if step.is_none() {
            break;
        }
    }
    Err(Failure::refused(format!(
        "{title} cannot be set to {text}; it stops at {}",
        reading(&slider).unwrap_or_default()
    ))
    .into())
}

/// Which of the numbers around a slider is its value: the one that moves with it.
async fn own_reading(cx: &mut Context<'_, '_>, slider: &mut Found, text: &str) -> Attempt<Option<usize>> {
    let before = readings(slider.node());
    if before.len() <= 1 {
        return Ok(Some(0));
    }
    for up in [true, false] {
        nudge(cx, slider, up, 1, text).await?;
        if let Some(moved) = readings(slider.node()).iter().zip(&before).position(|(now, was)| now != was) {
            return Ok(Some(moved));
        }
    }
    Ok(None)
}

async fn nudge(cx: &mut Context<'_, '_>, slider: &mut Found, up: bool, keys: u32, text: &str) -> Attempt {
    let gesture = Gesture::Key(if up { "ArrowRight" } else { "ArrowLeft" }.into(), keys);
    let after = cx.perform(Input::to(slider.clone(), gesture).shown_as(text)).await?.after;
    *slider = Found::new(
        &after,
        after.find(&slider.node().handle()).ok_or_else(|| Failure::not_found("the slider went away"))?,
    );
    Ok(())
}
