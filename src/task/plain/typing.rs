//! Instructions that type: which words are the text, and which the field.

use super::targets::{bare, labelled, literal, skip};
use super::tokens::{Token, written};
use crate::task::steps::{Action, Slot, Target};
use crate::task::template;

const BOXES: &str = "field box input textbox textarea bar";

/// "X in Y". `only_types` is false for a verb with other meanings, which then needs X to be data or Y a box.
pub fn type_text(rest: &[Token], only_types: bool) -> Option<Vec<Action>> {
    let words = skip(rest, "in");
    let names_box = |field: &[Token]| field.iter().skip(1).any(|word| word.is(BOXES)) || field.iter().all(is_quoted);
    let splits = (1..words.len().saturating_sub(1)).filter(|at| words[*at].is("in into"));
    let splits = splits.filter_map(|at| Some((at, text(&words[..at])?, field(&words[at + 1..])?)));
    let best = splits.max_by_key(|(at, ..)| {
        let (value, place) = (&words[..*at], &words[at + 1..]);
        (is_whole_value(value), names_box(place), words[*at].is("into"), place[0].is("the"))
    });
    match best {
        Some((at, text, field)) => {
            (only_types || is_data(&words[..at]) || names_box(&words[at + 1..])).then(|| vec![enter(field, text)])
        }
        None if is_whole_value(words) || (words.len() == 1 && (only_types || is_data(words))) => {
            Some(vec![enter(Target::named("text field"), text(words)?)])
        }
        None => None,
    }
}

/// "Y with X".
pub fn fill(rest: &[Token]) -> Option<Vec<Action>> {
    let words = skip(rest, "in out");
    let at = words.iter().position(|word| word.is("with"))?;
    let whole_form = words[..at].last()?.is("form");
    Some(vec![enter(field(&words[..at]).filter(|_| !whole_form)?, text(&words[at + 1..])?)])
}

pub fn search(rest: &[Token]) -> Option<Vec<Action>> {
    Some(vec![enter(Target::named("search field"), text(rest)?), Action::Press("Enter".into())])
}

fn enter(field: Target, text: String) -> Action {
    Action::Enter(vec![Slot { field, text, suggestion: true }])
}

fn is_quoted(token: &Token) -> bool {
    token.quoted.is_some()
}

/// One quotation or placeholder, perhaps after an article.
fn is_whole_value(tokens: &[Token]) -> bool {
    matches!(bare(tokens), [one] if is_quoted(one) || template::sole_name(one.text()).is_some())
}

fn is_data(tokens: &[Token]) -> bool {
    let text = written(tokens);
    is_whole_value(tokens) || text.contains("${") || text.contains(|letter: char| letter.is_numeric() || letter == '@')
}

/// Words such as "my address" describe a text rather than give it.
fn text(tokens: &[Token]) -> Option<String> {
    match tokens {
        _ if is_whole_value(tokens) => literal(bare(tokens)),
        [first, _, ..] if first.is("my your our") => None,
        _ => literal(tokens),
    }
}

fn field(tokens: &[Token]) -> Option<Target> {
    match bare(tokens) {
        [word] if word.is(BOXES) => Some(Target::named("text field")),
        [kind, word] if kind.is("text search date") && word.is(BOXES) => {
            Some(Target::named(format!("{} field", kind.text().to_lowercase())))
        }
        _ => labelled(tokens, BOXES),
    }
}
