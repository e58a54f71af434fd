//! Making JSON fit a number of bytes.

use serde_json::Value;

use crate::text;

/// Strings this short are left whole, since a list of stumps says less than half the list.
const SHORT: usize = 80;

pub fn bytes(value: &impl serde::Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

/// Cuts the ends off the longest strings and lists until `value` takes at most `limit` bytes, and says whether it
/// cut anything. Mask first: half a secret is no longer recognised.
pub fn shrink(value: &mut Value, limit: usize) -> bool {
    let mut cut = false;
    loop {
        let size = bytes(value);
        if size <= limit || !cut_largest(value, size, size - limit) {
            return cut;
        }
        cut = true;
    }
}

/// Takes up to a quarter off the largest part, so that parts of like size shrink in turn.
fn cut_largest(value: &mut Value, size: usize, excess: usize) -> bool {
    let kept = |count: usize| count - (count * excess / size).clamp(1, count.div_ceil(4));
    match value {
        Value::String(string) if string.chars().count() > 1 => {
            let count = string.chars().count();
            *string = text::clip(string, kept(count));
        }
        Value::Array(items) if !items.is_empty() => {
            if !cut_dominant(items.iter_mut(), size / 4, excess) {
                items.truncate(kept(items.len()));
            }
        }
        Value::Object(fields) if !fields.is_empty() => {
            let share = if fields.len() > 50 { size / 4 } else { 0 };
            if !cut_dominant(fields.values_mut(), share, excess) {
                let mut left = kept(fields.len());
                fields.retain(|_, _| left.checked_sub(1).inspect(|fewer| left = *fewer).is_some());
            }
        }
        _ => return false,
    }
    true
}

/// Cuts inside the largest member, if it takes more than `share` bytes.
fn cut_dominant<'a>(members: impl Iterator<Item = &'a mut Value>, share: usize, excess: usize) -> bool {
    let largest = members.map(|member| (bytes(member), member)).max_by_key(|(size, _)| *size);
    largest.is_some_and(|(size, member)| size > share.max(SHORT) && cut_largest(member, size, excess))
}
