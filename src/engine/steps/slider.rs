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

/// What the slider says of itself, or else the nearest number that stands alone.
fn reading(slider: Node) -> Option<f64> {
    let number = |words: &str| text::number(words, slider.language()).ok().filter(|_| words.chars().count() <= 12);
    let own = slider
        .control()
        .and_then(|control| control.value())
        .and_then(|value| value.parse().ok().or_else(|| number(value)));
    own.or_else(|| slider.lineage().take(4).find_map(|outer| outer.runs().find_map(|(_, run)| number(run))))
}

impl Run<'_> {
    pub async fn slide(&mut self, found: &Found, text: &str) -> Result<()> {
        let title = portrait::title(found.node());
        let Ok(wanted) = text.trim().parse::<f64>() else { return failed(format!("{title} takes a number")) };
        let (mut slider, mut step) = (found.clone(), None::<f64>);
        for _ in 0..MAX_RUNS {
            let Some(now) = reading(slider.node()) else { return failed(format!("{title} does not show its value")) };
            let keys = step.map_or(1.0, |step| ((wanted - now).abs() / step).round().min(MAX_KEYS));
            if (wanted - now).abs() < 1e-9 {
                return Ok(());
            } else if keys == 0.0 {
                break;
            }
            let gesture = Gesture::Key(if wanted > now { "ArrowRight" } else { "ArrowLeft" }.into(), keys as u32);
            let after = self.act(Some(&slider), gesture, Some(text.into()), Patience::Brief).await?.after;
            let Some(node) = after.find(&slider.node().handle()) else { return failed(format!("{title} went away")) };
            slider = Found::new(&after, node);
            step = reading(node).map(|moved| (moved - now).abs() / keys).filter(|step| *step > 0.0);
            if step.is_none() {
                break;
            }
        }
        failed(format!("{title} cannot be set to {text}; it stops at {}", reading(slider.node()).unwrap_or_default()))
    }
}
