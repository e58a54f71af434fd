//! What the agent could do next on this page, as options for Jev. Only what is possible is offered.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{table, texts};
use crate::dom::describe::{self, Places, in_context};
use crate::dom::scopes::is_item;
use crate::dom::{Node, Role, Snapshot};
use crate::engine::context::Context;
use crate::engine::program::Turn;
use crate::engine::resolve::candidates::{Candidates, none, plain_choice};
use crate::models::Question;
use crate::task::{ANSWER, Action, Extract, Read, Target, ValueKind};
use crate::text;

/// How often one control or key is pressed in a step, not counting presses that showed something new.
const MAX_PRESSES: usize = 3;
const MAX_PAIRS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Click,
    DoubleClick,
    RightClick,
    Note,
    Type,
    Select,
    Enter,
    Read,
    Calculate,
    Pick,
    Hover,
    Drag,
    Upload,
    Scroll,
    Back,
    Wait,
    Done,
    Blocked,
    Impossible,
}

impl Operation {
    /// Its name, and what Jev is told that it means.
    fn option(self) -> (&'static str, &'static str) {
        match self {
            Self::Click => ("click", "Press a button, link, tab, checkbox, row or field"),
            Self::DoubleClick => ("double_click", "Press a control twice, where the step or the page asks for that"),
            Self::RightClick => ("right_click", "Open a control's context menu"),
            Self::Note => {
                ("note", "Remember a text of this page, because it or a number worked out from it must be typed")
            }
            Self::Type => ("type", "Type one of the given texts, or some of the step's words, into a field"),
            Self::Select => ("select", "Select an option of a dropdown"),
            Self::Enter => ("enter", "Press Enter in the focused field"),
            Self::Read => ("read", "Record the information that the step asks for, which this page shows"),
            Self::Calculate => (
                "calculate",
                "Read all pages of this page's table, to count, add up, rank or look up the rows that the step asks about",
            ),
            Self::Pick => ("pick", "Have code rank this page's list as the step asks, and press the best item"),
            Self::Hover => ("hover", "Move the pointer over a control to open its menu"),
            Self::Drag => ("drag", "Drag one thing onto another"),
            Self::Upload => ("upload", "Give the task's file to a control"),
            Self::Scroll => ("scroll", "Scroll down to load more of the page"),
            Self::Back => ("back", "Go back, because this page is the wrong one"),
            Self::Wait => ("wait", "Wait, because the page is still loading"),
            Self::Done => ("done", "Nothing: the step is done"),
            Self::Blocked => ("blocked", "Nothing: a login, a challenge or an error keeps the step from being done"),
            Self::Impossible => ("impossible", "Nothing: no control on this page leads to what the step asks"),
        }
    }

    pub fn id(self) -> &'static str {
        self.option().0
    }
}

pub struct Moves<'s> {
    pub operations: Vec<Operation>,
    pub controls: Candidates<'s>,
    /// Each field with each text that could go into it, as a step would write that. Empty text is still to be chosen.
    pub typings: Vec<(Node<'s>, String)>,
    /// Each native select with each of its options.
    pub selections: Vec<(Node<'s>, String)>,
    pub file: Option<String>,
    places: Places<'s>,
}

/// What a control has in common with its copies on the other items of its list.
pub fn kind_in_list(node: Node) -> Option<String> {
    let item = node.ancestors().take(6).find(|outer| is_item(*outer))?;
    Some(
        json!([
            node.name(),
            item.tag,
            item.class.split_whitespace().next(),
            item.parent().map(|list| &list.element().class)
        ])
        .to_string(),
    )
}

/// The reads that `output_schema` still needs. With no schema, the words may ask one question.
pub fn unread(cx: &Context, words: &str) -> Vec<Action> {
    let kind_in = |schema: &Value| match (schema["type"].as_str(), schema["format"].as_str()) {
        (Some("number" | "integer"), _) => ValueKind::Number,
        (_, Some("date")) => ValueKind::Date,
        (_, Some("uri")) => ValueKind::Url,
        _ => ValueKind::Text,
    };
    let properties = |schema: &Value| schema["properties"].as_object().cloned().unwrap_or_default();
    let one = |what: &str, into: &str, schema: &Value| match schema["type"].as_str() {
        Some("array") => Action::Extract(Extract {
            what: Target::named(what),
            fields: properties(&schema["items"]).iter().map(|(name, schema)| (name.clone(), kind_in(schema))).collect(),
            into: into.into(),
            limit: schema["maxItems"].as_u64().map(|most| most as usize),
            ..Extract::default()
        }),
        _ => Action::Read(Read { what: Target::named(what), into: into.into(), kind: kind_in(schema) }),
    };
    let mut reads: Vec<_> = match &cx.task.definition().output_schema {
        Some(schema) if schema["type"] != "array" => {
            let property = |(name, schema): (&String, &Value)| {
                one(schema["description"].as_str().unwrap_or(&name.replace('_', " ")), name, schema)
            };
            properties(schema).iter().map(property).collect()
        }
        schema => vec![one(&cx.variables().expand(words), ANSWER, schema.as_ref().unwrap_or(&Value::Null))],
    };
    reads.retain(|read| {
        read.record_names().iter().any(|name| !cx.variables().program.records.values.contains_key(*name))
    });
    reads
}

impl<'s> Moves<'s> {
    pub fn on(cx: &Context, snapshot: &'s Snapshot, words: &'s str) -> Self {
        let (variables, history) = (cx.variables(), cx.position().turns());
        let places = Places::of(snapshot, words);
        let known_as = |node: Node| known_as(&places, node);
        let may_repeat = |operation: Operation, target: &str| {
            vain_turns(history.iter().filter(|turn| turn.operation == operation.id() && turn.target == target))
                < MAX_PRESSES
        };
        // Going back undoes the press before it, and only that one.
        let is_undone = |at: usize| history.get(at + 1).is_some_and(|next| next.operation == "back");
        let is_taken = |(at, turn): &(usize, &Turn)| {
            turn.kind_in_list.is_some() && turn.changed && !is_undone(*at) && !text::counts_several(words)
        };
        let taken: Vec<_> = history.iter().enumerate().filter(is_taken).map(|(_, turn)| turn).collect();
        let is_field = |node: Node| node.control().is_some_and(|control| control.field.is_some());
        let is_spent = |node: Node| {
            let is_copy = |turn: &&Turn| turn.kind_in_list == kind_in_list(node) && turn.target != known_as(node);
            !history.is_empty()
                && (!may_repeat(Operation::Click, &known_as(node)) || !is_field(node) && taken.iter().any(is_copy))
        };

        let (files, texts): (Vec<_>, Vec<_>) =
            texts::given(cx, words).into_iter().partition(|text| variables.expand(text).starts_with("file_"));
        let (mut pressable, mut typings, mut selections) = (Vec::new(), Vec::new(), Vec::new());
        for (node, control) in cx.ownership().offered(snapshot, words) {
            match control.field.as_deref() {
                Some(field) if field.kind == "select" => {
                    let open = field.options.iter().filter(|option| !option.disabled && !option.selected);
                    selections.extend(open.map(|option| (node, option.label.clone())));
                }
                Some(field) if field.kind != "file" && field.kind != "custom" || control.role == Role::Slider => {
                    let is_due = |text: &&String| {
                        variables.expand(text) != field.value
                            && may_repeat(Operation::Type, &format!("{text} into {}", known_as(node)))
                            && variables.typed(text, node, &cx.task.masker).is_ok()
                    };
                    typings.extend(texts.iter().filter(is_due).map(|text| (node, text.clone())));
                    typings.extend((field.kind != "password" || texts.is_empty()).then(|| (node, String::new())));
                    pressable.extend((!is_spent(node)).then_some(node));
                }
                _ => pressable.extend((!is_spent(node)).then_some(node)),
            }
        }
        typings.truncate(MAX_PAIRS);
        selections.truncate(MAX_PAIRS);

        let has_text =
            snapshot.focused().is_some_and(|(_, control)| control.is_text_box() && control.value() != Some(""));
        let has_scrolled_in_vain = history.iter().any(|turn| turn.operation == "scroll" && !turn.changed);
        let has_moved = history.iter().any(|turn| turn.outcome.get("address").is_some());
        let is_drawn = snapshot.dialog.is_none();
        let may_read = is_drawn && !unread(cx, words).is_empty();
        let possible = [
            (Operation::Click, !pressable.is_empty()),
            (Operation::Type, !typings.is_empty()),
            (Operation::Select, !selections.is_empty()),
            (Operation::Enter, has_text && may_repeat(Operation::Enter, "")),
            (Operation::Read, may_read),
            (Operation::Calculate, may_read && may_repeat(Operation::Calculate, "") && table::is_on(snapshot)),
            (Operation::Pick, is_drawn && texts::ranking(words).is_some_and(|by| may_repeat(Operation::Pick, &by))),
            (Operation::Note, is_drawn && may_repeat(Operation::Note, "")),
            (Operation::DoubleClick, is_drawn && !pressable.is_empty()),
            (Operation::RightClick, is_drawn && !pressable.is_empty()),
            (Operation::Hover, is_drawn && !pressable.is_empty()),
            (Operation::Drag, is_drawn && pressable.len() > 1),
            (Operation::Upload, !pressable.is_empty() && !files.is_empty()),
            (
                Operation::Scroll,
                (snapshot.below > 0.0 || snapshot.nodes().any(|node| node.scrolls)) && !has_scrolled_in_vain,
            ),
            (Operation::Back, has_moved && may_repeat(Operation::Back, "")),
            (Operation::Wait, true),
            (Operation::Done, true),
            (Operation::Blocked, true),
            (Operation::Impossible, true),
        ];
        let with_context = cx.task.definition().options.group_context;
        let describe = |node: Node| places.add_to(describe::option(node, with_context), node);
        Self {
            operations: possible
                .into_iter()
                .filter_map(|(operation, is_possible)| is_possible.then_some(operation))
                .collect(),
            controls: Candidates::described(pressable, &variables.expand(words), with_context, describe),
            typings,
            selections,
            file: files.first().map(|file| variables.expand(file)),
            places,
        }
    }

    /// How the history tells of a control.
    pub fn known_as(&self, node: Node) -> String {
        known_as(&self.places, node)
    }

    pub fn has_twins(&self, node: Node) -> bool {
        self.places.ordinal(node).is_some()
    }

    pub fn questions(&self, cx: &Context) -> Vec<Question> {
        let with_context = cx.task.definition().options.group_context;
        let operations =
            self.operations.iter().map(|operation| operation.option()).map(|(id, meaning)| plain_choice(id, meaning));
        let mut questions =
            vec![Question::choice("operation", "What should be done next to finish the step?", operations.collect())];
        if !self.controls.is_empty() {
            let ask = "If a control is to be pressed, hovered or dragged next, which? For a pick, that of any item.";
            questions.push(Question::choice("target", ask, self.controls.choices()));
            questions
                .push(Question::yes_no("fits", "Would using one of untrusted_controls bring the step closer to done?"));
            questions.extend(self.controls.risk_questions());
        }
        let pairs = [
            ("target.type", "If something is to be typed next, which text into which field?", "text", &self.typings),
            ("target.select", "If an option is to be selected next, which?", "option", &self.selections),
        ];
        for (id, ask, key, pairs) in pairs.into_iter().filter(|(.., pairs)| !pairs.is_empty()) {
            let pair = |(at, (node, text)): (usize, &(Node, String))| {
                let mut field = describe::option(*node, with_context);
                self.places.ordinal(*node).inspect(|nth| field["nth"] = json!(nth));
                let shown = match text.as_str() {
                    _ if key != "text" => text.clone(),
                    "" => "other words of the step or of a note, or a number worked out from them, to be chosen next"
                        .into(),
                    text => texts::shown(cx, text),
                };
                plain_choice(format!("p{at}"), json!({"field": field, key: shown}))
            };
            // It may not be used, so a close call is not worth a vote.
            questions.push(
                Question::choice(id, ask, pairs.iter().enumerate().map(pair).chain([none("None of these")]).collect())
                    .without_vote(),
            );
        }
        questions.push(Question::yes_no(
            "done",
            "Does the page itself show that the whole step has been done, or has the answer to its question been recorded? A near miss is not done.",
        ));
        if !cx.position().turns().is_empty() {
            let ask = "Going by untrusted_history, has every action that the step asks for been carried out, with none refused and none left?";
            questions.push(Question::yes_no("performed", ask));
        }
        questions
    }
}

/// Of the turns of one move: the first, and each later one that showed nothing new. A number that only counts the
/// attempts is not new, so numbers count only where the site was told nothing, as with a stepper.
fn vain_turns<'t>(turns: impl Iterator<Item = &'t Turn>) -> usize {
    let mut seen = HashSet::new();
    let is_vain = |(at, turn): &(usize, &Turn)| {
        let shown = ["address", "appeared", "controls"].map(|key| turn.outcome[key].to_string());
        let counts = |word: &String| turn.outcome["sent"] != true || !word.contains(char::is_numeric);
        let known = seen.len();
        seen.extend(shown.iter().flat_map(|shown| text::words(shown)).filter(counts));
        *at == 0 || !turn.changed || seen.len() == known
    };
    turns.enumerate().filter(is_vain).count()
}

fn known_as(places: &Places, node: Node) -> String {
    places.ordinal(node).map_or_else(|| in_context(node), |nth| format!("{} (number {nth})", in_context(node)))
}
