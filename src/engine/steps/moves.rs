//! What an open-ended step could do next on this page, as options for Jev. Only what is possible is offered.

use serde_json::{Value, json};

use crate::dom::scopes::{context, is_item};
use crate::dom::{Node, Role, Snapshot, describe};
use crate::engine::checkpoint::Turn;
use crate::engine::judging::{NONE, Slate, plain_choice};
use crate::engine::run::Run;
use crate::models::{Choice, Question};
use crate::text;

/// How often one control or key is pressed in a step.
const MAX_PRESSES: usize = 3;
const MAX_TEXTS: usize = 40;
const MAX_PAIRS: usize = 1000;

pub struct Moves<'s> {
    pub operations: Vec<(&'static str, &'static str)>,
    pub controls: Slate<'s>,
    /// Each field with each text that could go into it, as a step would write that.
    pub typings: Vec<(Node<'s>, String)>,
    /// Each native select with each of its options.
    pub selections: Vec<(Node<'s>, String)>,
    pub file: Option<String>,
}

/// How a control is known in the history.
pub fn known_as(node: Node) -> String {
    match context(node) {
        context if context.is_empty() => describe::title(node),
        context => format!("{} in {context}", describe::title(node)),
    }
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

impl Moves<'_> {
    pub fn questions(&self, with_context: bool) -> Vec<Question> {
        let operations = self.operations.iter().map(|(id, meaning)| plain_choice(id, *meaning)).collect();
        let pairs = |pairs: &[(Node, String)], key: &str| -> Vec<Choice> {
            let pair = |(at, (node, text)): (usize, &(Node, String))| {
                plain_choice(&format!("p{at}"), json!({"field": describe::option(*node, with_context), key: text}))
            };
            pairs.iter().enumerate().map(pair).chain([plain_choice(NONE, "None of these")]).collect()
        };
        let mut questions =
            vec![Question::choice("operation", "What should be done next to finish the step?", operations)];
        // Only one of these is used, so a close call on any is not worth a vote before that is known.
        if !self.controls.is_empty() {
            questions.push(Question::choice(
                "target",
                "If a control is to be pressed, hovered or dragged next, which?",
                self.controls.choices(),
            ));
            questions
                .push(Question::yes_no("fits", "Would using one of untrusted_controls bring the step closer to done?"));
            questions.extend(self.controls.stake_questions());
        }
        if !self.typings.is_empty() {
            questions.push(
                Question::choice(
                    "target.type",
                    "If something is to be typed next, which text into which field?",
                    pairs(&self.typings, "text"),
                )
                .without_vote(),
            );
        }
        if !self.selections.is_empty() {
            questions.push(
                Question::choice(
                    "target.select",
                    "If an option is to be selected next, which?",
                    pairs(&self.selections, "option"),
                )
                .without_vote(),
            );
        }
        questions.push(Question::yes_no(
            "done",
            "Does the page itself show that the whole step has been done? A near miss is not done.",
        ));
        questions
    }
}

impl Run<'_> {
    /// All that may be typed: what the words quote, the inputs, the secrets and what was read.
    pub fn texts(&self, words: &str) -> Vec<String> {
        let quoted = text::quoted(words)
            .into_iter()
            .chain(self.spec.definition.goal.iter().flat_map(|goal| text::quoted(goal)))
            .map(String::from);
        let values = self.spec.invocation.inputs.iter().chain(&self.state.provided).chain(&self.state.records.values);
        let scalars =
            values.filter(|(_, value)| matches!(value, Value::String(_) | Value::Number(_))).map(|(name, _)| name);
        let names = scalars
            .chain(self.spec.invocation.secrets.keys())
            .chain(self.state.provided_secrets.keys())
            .map(|name| format!("${{{name}}}"));
        quoted.chain(names).collect::<indexmap::IndexSet<_>>().into_iter().take(MAX_TEXTS).collect()
    }

    pub fn moves<'s>(&self, screen: &'s Snapshot, words: &str) -> Moves<'s> {
        let history = &self.state.history;
        let times = |operation: &str, target: &str| {
            history.iter().filter(|turn| turn.operation == operation && turn.target == target).count()
        };
        // Going back undoes the press before it, and only that one.
        let is_undone = |at: usize| history.get(at + 1).is_some_and(|next| next.operation == "back");
        let taken: Vec<&Turn> = history
            .iter()
            .enumerate()
            .filter(|(at, turn)| {
                turn.kind_in_list.is_some() && turn.changed && !is_undone(*at) && !text::counts_several(words)
            })
            .map(|(_, turn)| turn)
            .collect();
        let is_spent = |node: Node| {
            let is_copy = |turn: &&Turn| turn.kind_in_list == kind_in_list(node) && turn.target != known_as(node);
            !history.is_empty() && (times("click", &known_as(node)) >= MAX_PRESSES || taken.iter().any(is_copy))
        };
        let offered: Vec<_> = self.offered(screen, words).collect();
        let (files, texts): (Vec<_>, Vec<_>) =
            self.texts(words).into_iter().partition(|text| self.expand(text).starts_with("file_"));
        let (mut pressable, mut typings, mut selections) = (Vec::new(), Vec::new(), Vec::new());
        for (node, control) in offered {
            match control.field.as_deref() {
                Some(field) if field.kind == "select" => selections.extend(
                    field
                        .options
                        .iter()
                        .filter(|option| !option.disabled && !option.selected)
                        .map(|option| (node, option.label.clone())),
                ),
                Some(field) if field.kind != "file" && field.kind != "custom" || control.role == Role::Slider => {
                    let is_due = |text: &&String| {
                        self.expand(text) != field.value
                            && times("type", &format!("{text} into {}", known_as(node))) < MAX_PRESSES
                            && self.typed(text, node).is_ok()
                    };
                    typings.extend(texts.iter().filter(is_due).map(|text| (node, text.clone())));
                    pressable.extend((field.read_only || field.suggests).then_some(node));
                }
                _ => pressable.extend((!is_spent(node)).then_some(node)),
            }
        }
        typings.truncate(MAX_PAIRS);
        selections.truncate(MAX_PAIRS);
        let has_text =
            screen.focused().is_some_and(|(_, control)| control.is_text_box() && control.value() != Some(""));
        let has_scrolled_in_vain = history.iter().any(|turn| turn.operation == "scroll" && !turn.changed);
        let has_moved = history.iter().any(|turn| turn.outcome.get("address").is_some());
        let possible = [
            ("click", "Press a button, link, tab, checkbox or row", !pressable.is_empty()),
            ("type", "Type one of the given texts into a field", !typings.is_empty()),
            ("select", "Select an option of a dropdown", !selections.is_empty()),
            ("enter", "Press Enter in the focused field", has_text && times("enter", "") < MAX_PRESSES),
            (
                "read",
                "Record the information that the step asks for, which this page shows",
                !self.unread(words).is_empty() && screen.dialog.is_none(),
            ),
            (
                "hover",
                "Move the pointer over a control to open its menu",
                !pressable.is_empty() && screen.dialog.is_none(),
            ),
            ("drag", "Drag one thing onto another", pressable.len() > 1 && screen.dialog.is_none()),
            ("upload", "Give the task's file to a control", !pressable.is_empty() && !files.is_empty()),
            (
                "scroll",
                "Scroll down to load more of the page",
                (screen.below > 0.0 || screen.nodes().any(|node| node.scrolls)) && !has_scrolled_in_vain,
            ),
            ("back", "Go back, because this page is the wrong one", has_moved && times("back", "") < MAX_PRESSES),
            ("wait", "Wait, because the page is still loading", true),
            ("done", "Nothing: the step is done", true),
            ("blocked", "Nothing: a login, a challenge or an error keeps the step from being done", true),
        ];
        Moves {
            operations: possible
                .into_iter()
                .filter(|(.., is_possible)| *is_possible)
                .map(|(id, meaning, _)| (id, meaning))
                .collect(),
            controls: Slate::new(pressable, &self.expand(words), self.spec.definition.options.group_context),
            typings,
            selections,
            file: files.first().map(|file| self.expand(file)),
        }
    }
}
