//! Sets a slider that is not a native input, by its arrow keys.

use crate::engine::gesture::Gesture;
use crate::engine::halt::{Result, failed};
use crate::engine::portrait;
use crate::engine::run::Run;
use crate::sight::{Found, Node, Patience};
use crate::text;

/// Steps need not be even, so the distance left is measured again after each run of keys.
const MAX_RUNS: usize = 8;
const MAX_KEYS: f64 = 2000.0;

/// What the slider says of itself, or else the numbers that stand alone nearest to it.
fn readings(slider: Node) -> Vec<f64> {
    let number = |words: &str| text::number(words, slider.language()).ok().filter(|_| words.chars().count() <= 12);
    let own = slider.control().and_then(|control| control.value());
    let own = own.and_then(|value| value.parse().ok().or_else(|| number(value))).map(|value| vec![value]);
    let around =
        slider.lineage().take(4).map(|outer| outer.runs().filter_map(|(_, run)| number(run)).take(50).collect());
    own.into_iter().chain(around).find(|numbers: &Vec<f64>| !numbers.is_empty()).unwrap_or_default()
}

impl Run<'_> {
    pub async fn slide(&mut self, found: &Found, text: &str) -> Result<()> {
        let title = portrait::title(found.node());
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
