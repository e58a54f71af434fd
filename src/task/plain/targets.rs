//! Words that name a control, or give a text.

use super::tokens::{Token, written};
use crate::task::steps::Target;
use crate::text;

/// Drops the first token if it is one of `words` and more follows.
pub fn skip<'t, 'a>(tokens: &'t [Token<'a>], words: &str) -> &'t [Token<'a>] {
    match tokens {
        [first, rest @ ..] if first.is(words) && !rest.is_empty() => rest,
        _ => tokens,
    }
}

/// Drops an article, unless its capital shows that it is part of a name.
pub fn bare<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    if tokens.first().is_some_and(|first| first.text().starts_with(char::is_lowercase)) {
        skip(tokens, "the a an")
    } else {
        tokens
    }
}

/// The words without their quotes. Anything beside a quotation is not plain.
pub fn literal(tokens: &[Token]) -> Option<String> {
    match tokens {
        [] => None,
        [Token { quoted: Some(text), .. }] => Some((*text).into()),
        _ => tokens.iter().all(|token| token.quoted.is_none()).then(|| written(tokens).into()),
    }
}

const ROLES: &str = "button link tab checkbox";
/// Words for kinds of control that pages build in too many ways to be held to a role.
const KINDS: &str = "field box input textbox textarea bar list menu dropdown option icon switch";

pub fn target(tokens: &[Token]) -> Option<Target> {
    let words = bare(tokens);
    let role = |token: &Token| token.is(ROLES).then(|| token.text().to_lowercase());
    let is_kind = |token: &Token| token.is(ROLES) || token.is(KINDS);
    let (name, role, rest) = match words {
        [kind, Token { quoted: Some(name), .. }, rest @ ..] | [Token { quoted: Some(name), .. }, kind, rest @ ..]
            if is_kind(kind) =>
        {
            ((*name).into(), role(kind), rest)
        }
        [Token { quoted: Some(name), .. }, rest @ ..] => ((*name).into(), None, rest),
        // Without an article the last word may be part of the name, as in "Copy link".
        [name @ .., kind] if words.len() < tokens.len() && !name.is_empty() && kind.is(ROLES) => {
            (literal(name)?, role(kind), &[][..])
        }
        _ => (literal(words)?, None, &[][..]),
    };
    let within = match rest {
        [] => None,
        [word, place @ ..] if word.is("in") => {
            Some(literal(without_last(bare(place), "section row dialog card form"))?)
        }
        _ => return None,
    };
    Some(Target { name: Some(name), role, within, ..Target::default() })
}

pub fn without_last<'t, 'a>(tokens: &'t [Token<'a>], words: &str) -> &'t [Token<'a>] {
    match tokens {
        [rest @ .., last] if last.is(words) && !rest.is_empty() => rest,
        _ => tokens,
    }
}

/// A target without a last word that only says what kind of thing it is.
pub fn labelled(tokens: &[Token], kinds: &str) -> Option<Target> {
    target(without_last(bare(tokens), kinds)).or_else(|| target(tokens))
}

/// Whether unquoted words ask for several things, which one typed step cannot do.
pub fn is_several(tokens: &[Token]) -> bool {
    tokens.len() > 1 && tokens[0].quoted.is_none() && text::counts_several(written(tokens))
}

pub fn one_target(tokens: &[Token]) -> Option<Target> {
    target(tokens).filter(|_| !is_several(tokens))
}

/// "X" or "X into NAME": a target, and the record for what it gives.
pub fn recorded(rest: &[Token]) -> Option<(Target, String)> {
    let (what, into) = match rest {
        [what @ .., word, name] if word.is("into") => (what, Some(name.quoted.unwrap_or(name.text()).to_owned())),
        _ => (rest, None),
    };
    let what = one_target(what)?;
    let made = || text::words(what.name.as_deref().unwrap_or_default()).join("_").replace(['.', '$', '{', '}'], "");
    let into = into.unwrap_or_else(|| made().chars().take(64).collect());
    (!into.is_empty()).then_some((what, into))
}
