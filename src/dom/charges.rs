//! What a page shows of money around a control.

use std::sync::LazyLock;

use regex::Regex;

use super::snapshot::Node;
use super::surroundings::Surroundings;
use crate::text::{self, Phrase};

/// The end of a card's or an account's number, as in "•••• 4242". It needs no language.
static MASKED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:[•●∙·*＊]{2,}|[xX]{4,}|[•*…]|\.\.\.)[ -]?[0-9]{4}(?:[^0-9]|$)|[•●*]{4} ?[0-9]{2}")
        .expect("a built-in pattern is valid")
});
static LAST_DIGITS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[^0-9.,/])([0-9]{4})(?:[^0-9.,/]|[.,](?:\s|$)|$)").expect("a built-in pattern is valid")
});
/// How many words before or after those digits may say what they belong to.
const CARD_NAME_WORDS: usize = 3;

#[derive(Debug, Default, Clone, Copy)]
pub struct Money {
    pub amount: bool,
    /// An amount that is called a total, or the amount.
    pub total: bool,
    /// A field that holds an amount.
    pub typed: bool,
    /// A means of payment that the site holds.
    pub stored: bool,
    /// Card or bank details that have been filled in.
    pub card: bool,
    /// A statement that money will be taken.
    pub charge: bool,
    /// That statement says that it is taken at once.
    pub at_once: bool,
    /// A statement that none is taken yet, or that it already was.
    pub denied: bool,
}

impl Money {
    /// In a control's own scope, and in all that speaks of it.
    pub fn around(node: Node, around: &Surroundings) -> (Self, Self) {
        (
            Self::of(&around.own, around.own_nodes(), node.language()),
            Self::of(&around.all, around.nodes(), node.language()),
        )
    }

    fn of<'a>(shown: &str, nodes: impl Iterator<Item = Node<'a>>, language: &str) -> Self {
        let (mut money, mut shown) = (Self::default(), shown.to_owned());
        for (node, control) in nodes.filter_map(Node::with_control) {
            let Some(value) = control.value().filter(|value| !value.is_empty()) else { continue };
            money.card |= is_filled_card(node);
            let is_sum = || {
                control.is_text_box() && text::amounts(value, language).iter().any(|sum| sum.span.len() == value.len())
            };
            let has_sign =
                || !text::amounts(&format!("{}1", control.name.trim_end_matches([')', ' '])), language).is_empty();
            money.typed |=
                value.contains(char::is_numeric) && (Phrase::Amount.is_in(&control.name) || has_sign() || is_sum());
            if !control.is_text_box() {
                shown.extend(["\n", value]);
            }
        }
        let mut above = "";
        for line in shown.lines() {
            let is_figure = line.contains(char::is_numeric);
            let is_priced = !text::amounts(line, language).is_empty() || is_figure && Phrase::Tokens.is_in(line);
            let is_called = |phrase: Phrase| phrase.is_in(line) || phrase.is_in(above);
            money.amount |= is_priced;
            money.total |= is_priced && is_called(Phrase::Total) || is_figure && is_called(Phrase::Amount);
            money.stored |= shows_last_digits(line) || Phrase::StoredPayment.is_in(line);
            let (charges, denies) = (Phrase::Charge.is_in(line), Phrase::NoCharge.is_in(line));
            money.denied |= denies;
            money.charge |= charges && !denies;
            money.at_once |= charges && !denies && Phrase::AtOnce.is_in(line);
            above = if is_priced { "" } else { line };
        }
        Self { amount: money.amount || money.total || money.typed, ..money }
    }

    /// Whether all that a charge needs is there: an amount, and the means to take it or the word that it is taken.
    pub fn is_ready(self) -> bool {
        self.card || self.amount && (self.stored || self.charge)
    }
}

fn shows_last_digits(line: &str) -> bool {
    let is_named = |digits: regex::Match| {
        let before: Vec<&str> = line[..digits.start()].split_whitespace().collect();
        let after: Vec<&str> = line[digits.end()..].split_whitespace().take(CARD_NAME_WORDS - 1).collect();
        let near = [&before[before.len().saturating_sub(CARD_NAME_WORDS)..], &after].concat();
        Phrase::CardName.is_in(&near.join(" "))
    };
    MASKED.is_match(line) || LAST_DIGITS.captures_iter(line).filter_map(|found| found.get(1)).any(is_named)
}

fn is_filled_card(node: Node) -> bool {
    node.control().is_some_and(|control| {
        control.field.as_ref().is_some_and(|field| {
            let is_card =
                || field.autocomplete.contains("cc-") || control.names().any(|name| Phrase::CardField.is_in(name));
            // A list of months holds a value before anyone has touched it.
            !field.value.is_empty() && control.is_text_box() && is_card()
        })
    })
}

pub fn holds_card(scope: Node) -> bool {
    scope.subtree().any(is_filled_card)
}
