//! Sets a slider that is not a native input, by its arrow keys.

use crate::dom::fields::readings;
use crate::dom::{Found, describe};
use crate::engine::gesture::Gesture;
use crate::engine::halt::{Result, failed};
use crate::engine::run::Run;
use crate::page::Patience;

/// Steps need not be even, so the distance left is measured again after each run of keys.
const MAX_RUNS: usize = 8;
const MAX_KEYS: f64 = 2000.0;

impl Run<'_> {
    pub async fn slide(&mut self, found: &Found, text: &str) -> Result<()> {
        let title = describe::title(found.node());
        let Ok(wanted) = text.trim().parse::<f64>() else { return failed(format!("{title} takes a number")) };
        let (mut slider, mut step) = (found.clone(), None::<f64>);
        let own = self.own_reading(&mut slider, text).await?;
        let reading = |slider: &Found| readings(slider.node()).get(own?).copied();
        for _ in 0..MAX_RUNS {
            let Some(now) = reading(&slider) else { return failed(format!("{title} does not show its value")) };
            let keys = step.map_or(1.0, |step| ((wanted - now).abs() / step).round().min(MAX_KEYS));
            if (wanted - now).abs() < 1e-9 {
                return Ok(());
            } else if keys == 0.0 {
                break;
            }
            self.nudge(&mut slider, wanted > now, keys as u32, text).await?;
            step = reading(&slider).map(|moved| (moved - now).abs() / keys).filter(|step| *step > 0.0);
            if step.is_none() {
                break;
            }
        }
        failed(format!("{title} cannot be set to {text}; it stops at {}", reading(&slider).unwrap_or_default()))
    }

    /// Which of the numbers around a slider is its value: the one that moves with it.
    async fn own_reading(&mut self, slider: &mut Found, text: &str) -> Result<Option<usize>> {
        let before = readings(slider.node());
        if before.len() <= 1 {
            return Ok(Some(0));
        }
        for up in [true, false] {
            self.nudge(slider, up, 1, text).await?;
            if let Some(moved) = readings(slider.node()).iter().zip(&before).position(|(now, was)| now != was) {
                return Ok(Some(moved));
            }
        }
        Ok(None)
    }

    async fn nudge(&mut self, slider: &mut Found, up: bool, keys: u32, text: &str) -> Result<()> {
        let gesture = Gesture::Key(if up { "ArrowRight" } else { "ArrowLeft" }.into(), keys);
        let after = self.act(Some(slider), gesture, Some(text.into()), Patience::Brief).await?.after;
        let Some(node) = after.find(&slider.node().handle()) else { return failed("the slider went away") };
        *slider = Found::new(&after, node);
        Ok(())
    }
}
