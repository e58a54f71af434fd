//! The plain grammar: instructions in words that need no model. `docs/grammar.md` describes it.
//!
//! It reads text before `${name}` is expanded, so no value can change what a step does.

mod gestures;
mod targets;
mod tokens;
mod typing;

use targets::{bare, is_several, labelled, literal, one_target, recorded, skip, target, without_last};
use tokens::{Token, after, clauses, tokens, written};

use super::key::Key;
use super::steps::{Action, Choose, Condition, Edge, Read, Scroll, Target, ValueKind};
use super::template;
use crate::text;

/// The most words in one instruction, a quotation counting as one. Typing tries every split of them.
const MAX_WORDS: usize = 200;

type Rule = fn(&[Token]) -> Option<Vec<Action>>;

/// Each verb and how its object is read. The first that begins a clause decides it.
const VERBS: &[(&str, Rule)] = &[
    ("click", click),
    ("tap", click),
    ("double click", double_click),
    ("double-click", double_click),
    ("right click", right_click),
    ("right-click", right_click),
    ("press", press),
    ("hit", press),
    ("open", open),
    ("go to", open),
    ("navigate to", open),
    ("visit", open),
    ("go back", |rest| rest.is_empty().then(|| vec![Action::Back {}])),
    ("hover", |rest| Some(vec![Action::Hover(target(skip(rest, "over on"))?)])),
    ("type", |rest| typing::type_text(rest, true)),
    ("enter", |rest| typing::type_text(rest, false)),
    ("fill", typing::fill),
    ("search for", typing::search),
    ("choose", choose),
    ("select", choose),
    ("verify", verify),
    ("check that", verify),
    ("tick", |rest| Some(vec![Action::Check(checkbox(rest)?)])),
    ("check", check),
    ("untick", |rest| Some(vec![Action::Uncheck(checkbox(rest)?)])),
    ("uncheck", |rest| Some(vec![Action::Uncheck(checkbox(rest)?)])),
    ("read", read),
    ("wait for", wait),
    ("wait until", wait),
    ("scroll", scroll),
    ("drag", gestures::drag),
    ("upload", gestures::upload),
    ("attach", gestures::upload),
    ("download", gestures::download),
];

/// The typed steps that `words` stand for, if all of them are plain instructions.
pub fn step(words: &str) -> Option<Vec<Action>> {
    goal(words).ok()
}

/// The same, or the first part that is not a plain instruction.
pub fn goal(words: &str) -> Result<Vec<Action>, String> {
    let tokens = tokens(words);
    let mut actions = Vec::new();
    let verbs: Vec<_> = VERBS.iter().map(|(verb, _)| *verb).collect();
    for clause in clauses(&tokens, &verbs) {
        let parsed = VERBS
            .iter()
            .filter(|_| clause.len() <= MAX_WORDS)
            .find_map(|(verb, rule)| after(clause, verb).map(rule))
            .flatten();
        actions.extend(parsed.filter(|_| !says_more(clause)).ok_or_else(|| written(clause))?);
    }
    if actions.is_empty() { Err(words.trim().into()) } else { Ok(actions) }
}

/// Whether a clause holds a condition, a repetition or a second instruction ("and close the dialog").
/// Taking that for part of a name would do half the work and call it done.
fn says_more(clause: &[Token]) -> bool {
    let joins = |token: &Token| token.is("and") || token.ends_with_comma();
    clause.iter().skip(2).any(|token| token.is("if unless until whenever twice times"))
        || clause.windows(3).any(|run| joins(&run[0]) && run[2].is("the a an my me it them this that"))
}

/// The address that a word spells out, with a scheme if it had none.
pub(super) fn address(word: &str) -> Option<String> {
    if word.contains("://") || word.starts_with(['/', '#', '?']) || word.starts_with("./") || word.starts_with("../") {
        return Some(word.into());
    }
    let host = word.split('/').next().filter(|host| host.contains('.') && !host.contains('@'))?;
    psl::suffix(host.to_lowercase().as_bytes()).filter(psl::Suffix::is_known).map(|_| format!("https://{word}"))
}

fn click(rest: &[Token]) -> Option<Vec<Action>> {
    Some(vec![Action::Click(one_target(skip(rest, "on"))?)])
}

fn double_click(rest: &[Token]) -> Option<Vec<Action>> {
    Some(vec![Action::DoubleClick(one_target(skip(rest, "on"))?)])
}

fn right_click(rest: &[Token]) -> Option<Vec<Action>> {
    Some(vec![Action::RightClick(one_target(skip(rest, "on"))?)])
}

fn press(rest: &[Token]) -> Option<Vec<Action>> {
    let (word, sure) = match bare(rest) {
        [word, key] if key.is("key") => (word, true),
        // Delete, Home and End are as likely to be buttons.
        [word] => (word, word.is("enter return tab escape esc space backspace pageup pagedown")),
        _ => return click(rest),
    };
    let chord = word.quoted.filter(|_| sure).unwrap_or(word.text());
    match Key::parse(chord) {
        Ok(key) if key.modifiers != 0 || (sure && key.key.len() == 1) => Some(vec![Action::Press(chord.into())]),
        Ok(key) if sure || key.key.starts_with("Arrow") => Some(vec![Action::Press(key.key)]),
        _ => click(rest),
    }
}

fn open(rest: &[Token]) -> Option<Vec<Action>> {
    let address = match rest {
        [Token { quoted: Some(text), .. }] => text.contains("://").then(|| (*text).into()),
        [word] => match template::sole_name(word.text()).map(str::to_lowercase) {
            Some(name) => (name.ends_with("url") || name.ends_with("link")).then(|| word.text().into()),
            None => address(word.text()),
        },
        _ => None,
    };
    address.map(|address| vec![Action::Open(address)]).or_else(|| click(rest))
}

fn choose(rest: &[Token]) -> Option<Vec<Action>> {
    let split = rest.iter().rposition(|token| token.is("from in for as")).filter(|at| (1..rest.len() - 1).contains(at));
    let (option, what) = match split {
        Some(at) => (&rest[..at], Some(labelled(&rest[at + 1..], "list menu dropdown field box")?)),
        None => (rest, None),
    };
    let quoted: Option<Vec<String>> =
        option.iter().filter(|token| !token.is("and")).map(|token| token.quoted.map(Into::into)).collect();
    let options = match quoted.filter(|labels| !labels.is_empty()) {
        Some(labels) => labels,
        // "2 adults" from a named list is a label. Alone, it and "the cheapest" need judgement.
        None if (what.is_none() && is_several(option)) || text::is_comparative(written(option)) => return None,
        None => vec![literal(without_last(bare(option), "option"))?],
    };
    Some(vec![Action::Choose(Choose { what, options })])
}

fn checkbox(rest: &[Token]) -> Option<Target> {
    labelled(rest, "box checkbox switch").filter(|_| !is_several(rest))
}

/// "Check" also means "look at", so it ticks only what is quoted or called a box.
fn check(rest: &[Token]) -> Option<Vec<Action>> {
    let is_box = bare(rest).first()?.quoted.is_some() || rest.last()?.is("box checkbox");
    Some(vec![Action::Check(checkbox(rest).filter(|_| is_box)?)])
}

fn read(rest: &[Token]) -> Option<Vec<Action>> {
    let (what, into) = recorded(rest)?;
    Some(vec![Action::Read(Read { what, into, kind: ValueKind::Text })])
}

fn condition(rest: &[Token]) -> Option<Condition> {
    let words = skip(rest, "that");
    let stated = match bare(words) {
        [page, says, stated @ ..] if page.is("page") && says.is("says shows contains has") => stated,
        _ => words,
    };
    if let [Token { quoted: Some(text), .. }, tail @ ..] = skip(bare(stated), "text") {
        let shown = Condition::Text((*text).into());
        if tail.iter().all(|word| word.is("to is be appear appears show shows shown visible displayed")) {
            return Some(shown);
        }
        if tail.iter().all(|word| word.is("to is be has disappear disappears disappeared gone")) && tail.len() < 4 {
            return Some(Condition::Not(shown.into()));
        }
    }
    (!words.is_empty()).then(|| Condition::Judged(written(words).into()))
}

fn verify(rest: &[Token]) -> Option<Vec<Action>> {
    Some(vec![Action::Verify(condition(rest)?)])
}

/// Steps wait for what a page shows, never for the clock.
fn wait(rest: &[Token]) -> Option<Vec<Action>> {
    let timed = rest.last()?.is("second seconds minute minutes ms moment while");
    Some(vec![Action::WaitFor(condition(rest).filter(|_| !timed)?)])
}

fn scroll(rest: &[Token]) -> Option<Vec<Action>> {
    let (edge, place) = bare(after(skip(rest, "up down"), "to").unwrap_or(rest)).split_first()?;
    let to =
        [("top up", Edge::Top), ("bottom down end", Edge::Bottom)].into_iter().find(|(words, _)| edge.is(words))?.1;
    let within = match place {
        [] => None,
        [word, place @ ..] if word.is("of in") => Some(target(place)?).filter(|it| *it != Target::named("page")),
        _ => return None,
    };
    Some(vec![Action::Scroll(Scroll { to, within })])
}

#[cfg(test)]
mod tests;
