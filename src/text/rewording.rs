//! Whether a step's words are a plain rewording of a name: every word of each is accounted for.

use super::difference::{Difference, Named, Wanted, changing_words, hints};
use super::meaning::{singular, unified};
use super::prose::clip;
use super::terms::Terms;
use super::vocabulary::list;

/// No longer a text is a rewording, or the context of one.
const LONGEST_NAME: usize = 400;

/// What it took to account for every word, the most first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rewording {
    /// What such a control is usually for: "submit the form" is "Save", and "book title" is "Title".
    ByCustom,
    /// The headings around it: "save the billing address" is "Save" under "Billing address".
    ByContext,
    /// Words that add nothing: "Send" is "Send message".
    ByFiller,
    /// Only synonyms, small words and another order: "open the basket" is "Cart".
    Plain,
}

/// The words of substance, with synonyms made one.
fn substance(terms: &Terms) -> Vec<String> {
    let mut idle = terms.marked(&["small words"]);
    // "Plan A" is not "Plan".
    if let Some(last) = idle.last_mut() {
        *last = false;
    }
    unified(&terms.words_without(&idle))
}

fn is_in(name: &str, word: &str) -> bool {
    list(name).whole(word).is_some()
}

/// `context` is the names of the groups around the name, parted by " · ".
pub fn rewording(wanted: &Wanted, name: &str, context: &str) -> Option<Rewording> {
    match wanted.difference(name, Named::Action) {
        Difference::Same => return Some(Rewording::Plain),
        Difference::Harmless => return Some(Rewording::ByFiller),
        Difference::Unknown if name.len().max(wanted.words.len()) <= LONGEST_NAME => {}
        Difference::Unknown | Difference::Conflicting => return None,
    }
    let terms = Terms::of(name);
    let changing = |terms: &Terms| changing_words(terms).into_iter().filter(|changes| *changes).count();
    let units = |terms: &Terms| (0..terms.len()).filter_map(|at| terms.unit(at)).collect::<Vec<_>>();
    if changing(&terms) != changing(&wanted.terms)
        || units(&wanted.terms).iter().any(|unit| !units(&terms).contains(unit))
    {
        return None;
    }
    let (asked, said) = (substance(&wanted.terms), substance(&terms));
    // "Order" may be "Orders", but "Delete invoice" is not "Delete invoices".
    let is_one_noun = said.len() == 1 || said.len() == 2 && is_in("ways in", &said[0]);
    let meets = |one: &String, other: &String| one == other || is_one_noun && singular(one) == singular(other);
    let without = |these: &[String], those: &[String]| -> Vec<String> {
        these.iter().filter(|word| !those.iter().any(|other| meets(word, other))).cloned().collect()
    };
    let mut lacking = without(&asked, &said);
    let is_shared = lacking.len() < asked.len();
    let (mut added, unhinted) = (without(&said, &asked), unified(&terms.words_without(&hints(&terms))));
    added.retain(|word| unhinted.contains(word));
    // A verb says how to use the control only at the start, and a role only at the end: "Copy link" is no "Copy".
    let last = asked.len().saturating_sub(1);
    let is_grave = said.iter().any(|word| is_in("grave verbs", word));
    lacking.retain(|word| {
        !(asked.iter().take(2).any(|early| early == word)
            && is_in("interface verbs", word)
            && is_in("interface verbs", &asked[0])
            || asked[last] == *word && is_in("role nouns", word) && !(is_grave && word != "button" && word != "icon"))
    });
    let has_own_verb = |words: &[String]| words.first().is_some_and(|first| is_in("plain verbs", first));
    let is_plain = lacking.is_empty() && added.is_empty();
    let mut fillers = (lacking.clone(), added.clone());
    for words in [&mut fillers.0, &mut fillers.1] {
        words.retain(|word| {
            !(has_own_verb(&said) && is_in("plain objects", word) || word == "form" || word == "changes")
        });
    }
    fillers.1.retain(|word| !(said[0] == *word && is_in("ways in", word)));
    // Each may have a plain object, but not a different one.
    let is_one_sided = lacking.is_empty() || added.is_empty() || lacking.last().is_some_and(|word| word == "form");
    if !is_shared {
        let is_submit = asked.iter().any(|word| word == "form") && fillers.0 == ["submit"];
        return (is_submit && matches!(&fillers.1[..], [verb] if is_in("sends a form", verb)))
            .then_some(Rewording::ByCustom);
    }
    let (lacking, added) = if is_one_sided { fillers } else { (lacking, added) };
    let groups: Vec<Vec<String>> = clip(context, LONGEST_NAME).split(" · ").map(topic).collect();
    let is_around = |word: &String| groups.iter().any(|group| group.contains(&singular(word)));
    let is_topic = |group: &Vec<String>| added.iter().map(|word| singular(word)).eq(group.iter().cloned());
    match (&lacking[..], &added[..]) {
        ([], []) => Some(if is_plain { Rewording::Plain } else { Rewording::ByFiller }),
        (_, []) if lacking.iter().all(is_around) => Some(Rewording::ByContext),
        ([], _) if !is_grave && groups.iter().any(is_topic) => Some(Rewording::ByContext),
        ([thing], []) => {
            let is_thing = thing.chars().all(char::is_alphabetic)
                && !["owners", "opposites", "plain verbs", "grave verbs"].iter().any(|name| is_in(name, thing));
            (is_thing && matches!(&said[..], [own] if is_in("attributes", own))).then_some(Rewording::ByCustom)
        }
        _ => None,
    }
}

/// What a heading is about: "project", for "New project" or "Project settings".
fn topic(heading: &str) -> Vec<String> {
    let words = substance(&Terms::of(heading));
    words
        .iter()
        .filter(|word| !is_in("plain objects", word) && !is_in("plain verbs", word))
        .map(|word| singular(word))
        .collect()
}
