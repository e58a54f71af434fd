//! Instructions that move something: a control across the page, or a file into or out of it.

use super::targets::{bare, labelled, one_target, recorded, skip};
use super::tokens::Token;
use crate::task::steps::{Action, Download, Drag, Offset, Upload};
use crate::task::template;

const PIXELS: &str = "px pixels pixel";
const DIRECTIONS: [(&str, f64, f64); 4] =
    [("left", -1.0, 0.0), ("right", 1.0, 0.0), ("up", 0.0, -1.0), ("down", 0.0, 1.0)];

/// "X onto Y", "X 40 pixels to the left" or "X left by 40 pixels".
pub fn drag(rest: &[Token]) -> Option<Vec<Action>> {
    if let Some((at, by)) = (1..rest.len()).find_map(|at| Some((at, offset(&rest[at..])?))) {
        return Some(vec![Action::Drag(Drag { what: one_target(&rest[..at])?, to: None, by: Some(by) })]);
    }
    let (what, to) = split(rest, "to onto into")?;
    // "To the left" and "to the top" name no control.
    let is_direction =
        bare(to)[0].is("left right top bottom end start") && bare(to)[0].text().starts_with(char::is_lowercase);
    let to = one_target(to).filter(|_| !is_direction)?;
    Some(vec![Action::Drag(Drag { what: one_target(what)?, to: Some(to), by: None })])
}

fn offset(tokens: &[Token]) -> Option<Offset> {
    let words: Vec<_> = tokens.iter().filter(|token| !token.is("by to the")).collect();
    let (count, direction) = match words[..] {
        [count, unit, direction] | [direction, count, unit] if unit.is(PIXELS) => (count.text(), direction),
        [count, direction] | [direction, count] if count.text().ends_with("px") => {
            (count.text().strip_suffix("px")?, direction)
        }
        _ => return None,
    };
    let (count, (_, x, y)) = (f64::from(count.parse::<u16>().ok()?), DIRECTIONS.iter().find(|it| direction.is(it.0))?);
    Some(Offset { x: x * count, y: y * count })
}

/// "${a} and ${b} to Y". Any other words describe a file rather than give one.
pub fn upload(rest: &[Token]) -> Option<Vec<Action>> {
    let at = rest.iter().position(|token| token.is("to into in as"))?;
    let file = |token: &Token| template::sole_name(token.text()).map(|_| token.text().to_owned());
    let files: Vec<_> = rest[..at].iter().filter(|token| !token.is("and")).map(file).collect::<Option<_>>()?;
    let to = labelled(&rest[at + 1..], "field input box").filter(|_| !files.is_empty())?;
    Some(vec![Action::Upload(Upload { to, files })])
}

/// Only a quoted or a kinded name is a control's: "download the latest invoice" may take several steps.
pub fn download(rest: &[Token]) -> Option<Vec<Action>> {
    let (what, into) = recorded(skip(rest, "from with"))?;
    let is_control = what.role.is_some() || rest.iter().take(3).any(|token| token.quoted == what.name.as_deref());
    is_control.then(|| vec![Action::Download(Download { what, into })])
}

/// The words on each side of the one of `joints`. With two of them, either could be part of a name.
fn split<'t, 'a>(tokens: &'t [Token<'a>], joints: &str) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    let is_joint = |at: &usize| tokens[*at].is(joints) && tokens[*at].text().starts_with(char::is_lowercase);
    let mut places = (1..tokens.len().saturating_sub(1)).filter(is_joint);
    let at = places.next().filter(|_| places.next().is_none())?;
    Some((&tokens[..at], &tokens[at + 1..]))
}
