//! What steps must satisfy beyond their shape. Callers and models pass the same checks, and models a few more.

use serde_json::Value;

use super::check_spec::web_address;
use super::decode::{Faults, child, decode_bounded};
use super::{Action, Condition, FieldError, Key, Step, Target, TaskSpec, TextUse};
use super::{plain, template};

/// Nested steps count too.
const MAX_STEPS: usize = 500;
const MAX_NESTING: usize = 8;
/// The most slots, options, columns or parts of a condition in one step.
const MAX_MEMBERS: usize = 100;
/// Each may stand for a long value, so their number bounds what a step can grow to.
const MAX_PLACEHOLDERS: usize = 200;
const MAX_TIMEOUT_SECONDS: f64 = 600.0;

/// Reads and checks a list of steps that a model wrote for `spec`. Pointers are into that list.
pub fn parse_steps(list: &Value, spec: &TaskSpec) -> Result<Vec<Step>, Vec<FieldError>> {
    let steps: Vec<Step> = decode_bounded(list)?;
    let mut faults = Faults::default();
    StepCheck::new(spec, Author::Model, &mut faults).all("", &steps);
    faults.finish(steps)
}

#[derive(PartialEq)]
pub(super) enum Author {
    Caller,
    /// It has read a page, so it may be repeating what that page told it.
    Model,
}

pub(super) struct StepCheck<'a> {
    spec: &'a TaskSpec,
    author: Author,
    faults: &'a mut Faults,
    seen: usize,
    /// The `as` names of the loops around the step in hand.
    members: Vec<String>,
}

impl<'a> StepCheck<'a> {
    pub fn new(spec: &'a TaskSpec, author: Author, faults: &'a mut Faults) -> Self {
        Self { spec, author, faults, seen: 0, members: Vec::new() }
    }

    pub fn all(&mut self, pointer: &str, steps: &[Step]) {
        self.faults.require(!steps.is_empty(), pointer, "must not be empty");
        self.list(pointer, steps, 1);
        let rule = format!("may hold at most {MAX_STEPS} steps, nested ones included");
        self.faults.require(self.seen <= MAX_STEPS, pointer, rule);
    }

    fn list(&mut self, pointer: &str, steps: &[Step], depth: usize) {
        if depth > MAX_NESTING && !steps.is_empty() {
            return self.faults.add(pointer, format!("steps may nest {MAX_NESTING} deep at most"));
        }
        for (index, step) in steps.iter().enumerate() {
            self.seen += 1;
            if self.seen > MAX_STEPS {
                return;
            }
            let at = child(pointer, index);
            if let Some(seconds) = step.timeout {
                self.faults.range(&child(&at, "timeout"), seconds, 0.0, MAX_TIMEOUT_SECONDS);
            }
            // Words may have been written bare, with no key to point at.
            let at = if matches!(step.action, Action::Do(_)) { at } else { child(&at, step.action.keyword()) };
            self.action(&at, &step.action);
            let outer = self.members.len();
            if let Action::ForEach(each) = &step.action {
                self.members.push(each.item.clone());
            }
            for (key, steps) in step.action.branches() {
                self.list(&child(&at, key), steps, depth + 1);
            }
            self.members.truncate(outer);
        }
    }

    pub fn action(&mut self, at: &str, action: &Action) {
        if let Action::Do(words) = action
            && let Some(actions) = plain::step(words)
        {
            return actions.iter().for_each(|action| self.action(at, action));
        }
        self.texts(at, action);
        self.parts(at, action);
        if let Some(name) = action.record_name() {
            self.new_name(at, name);
        }
    }

    fn texts(&mut self, at: &str, action: &Action) {
        let uses: usize = action.clone().texts_mut().iter().map(|(_, text)| template::names(text).count()).sum();
        self.faults.require(
            uses <= MAX_PLACEHOLDERS,
            at,
            format!("may use `${{name}}` {MAX_PLACEHOLDERS} times at most"),
        );
        for (used, text) in action.clone().texts_mut().into_iter().filter(|(used, _)| *used != TextUse::Typed) {
            self.faults.require(!text.trim().is_empty(), at, "must not hold blank text");
            for name in template::names(text)
                .map(template::root)
                .filter(|name| self.spec.invocation.secrets.contains_key(*name))
            {
                let hint = if used == TextUse::Instruction { ", or of a plain step that types" } else { "" };
                self.faults.add(at, format!("the secret `{name}` is valid only as the text of `enter`{hint}"));
            }
        }
        for target in action.clone().targets_mut() {
            self.target(at, target);
        }
    }

    fn parts(&mut self, at: &str, action: &Action) {
        let faults = &mut *self.faults;
        match action {
            Action::Open(address) => self.open(at, address),
            Action::Enter(slots) => faults.count(at, slots.len(), 1, MAX_MEMBERS),
            Action::Choose(choose) => faults.count(&child(at, "option"), choose.options.len(), 1, MAX_MEMBERS),
            Action::Press(chord) if template::names(chord).next().is_none() => {
                Key::parse(chord).err().into_iter().for_each(|message| faults.add(at, message));
            }
            Action::Upload(upload) if self.author == Author::Model => {
                let given = serde_json::json!([
                    self.spec.definition.goal,
                    self.spec.invocation.inputs,
                    self.spec.definition.steps
                ])
                .to_string();
                let input = |name| self.spec.invocation.inputs.contains_key(template::root(name));
                let named = template::sole_name(&upload.file).map_or(given.contains(&upload.file), input);
                faults.require(named, &child(at, "file"), "must be a file that the task names");
            }
            Action::Pick(pick) => {
                faults.count(&child(at, "having"), pick.having.len(), 0, MAX_MEMBERS);
                faults.count(&child(at, "without"), pick.without.len(), 0, MAX_MEMBERS);
            }
            Action::Extract(extract) => {
                let fields = child(at, "fields");
                faults.count(&fields, extract.fields.len(), 1, MAX_MEMBERS);
                faults.require(extract.fields.keys().all(|name| !name.trim().is_empty()), &fields, "a name is blank");
                faults.range(&child(at, "pages"), extract.pages, 1, 200);
                faults.range(&child(at, "limit"), extract.limit.unwrap_or(1), 1, 10_000);
            }
            Action::Verify(condition) | Action::WaitFor(condition) => self.condition(at, condition),
            Action::If(branch) => {
                faults.require(branch.then.len() + branch.otherwise.len() > 0, at, "needs steps in `then` or `else`");
                self.condition(&child(at, "condition"), &branch.condition);
            }
            Action::RepeatUntil(repeat) => {
                faults.require(!repeat.steps.is_empty(), &child(at, "steps"), "must not be empty");
                faults.range(&child(at, "max"), repeat.max, 1, 1000);
                self.condition(&child(at, "condition"), &repeat.condition);
            }
            Action::ForEach(each) => {
                faults.require(!each.steps.is_empty(), &child(at, "steps"), "must not be empty");
                let list = child(at, "in");
                let root = template::root(&each.list);
                faults.name(&list, root);
                let input = self.spec.invocation.inputs.get(root).filter(|value| !template::is_empty(value));
                let is_list = |value: &Value| value.is_array() || template::is_empty(value);
                let usable = input.is_none_or(|input| template::value_at(input, &each.list).is_some_and(is_list))
                    && !self.spec.invocation.secrets.contains_key(root);
                faults.require(usable, &list, format!("`{}` is not a list", each.list));
                self.new_name(&child(at, "as"), &each.item);
            }
            _ => {}
        }
    }

    fn target(&mut self, at: &str, target: &Target) {
        let said = target.name.is_some() || target.role.is_some() || target.within.is_some();
        self.faults.require(said, at, "a target needs `name`, `role` or `in`");
        self.faults.require(target.nth != Some(0), at, "`nth` counts from 1");
    }

    fn condition(&mut self, at: &str, condition: &Condition) {
        let (key, parts) = match condition {
            Condition::Not(inner) => return self.condition(&child(at, "not"), inner),
            Condition::All(parts) => ("all", parts),
            Condition::Any(parts) => ("any", parts),
            _ => return,
        };
        let at = child(at, key);
        self.faults.count(&at, parts.len(), 1, MAX_MEMBERS);
        parts.iter().enumerate().for_each(|(index, part)| self.condition(&child(&at, index), part));
    }

    /// An input that is declared empty is only a placeholder, which a step may fill.
    fn new_name(&mut self, at: &str, name: &str) {
        self.faults.name(at, name);
        let holder = if self.spec.invocation.secrets.contains_key(name) {
            "a secret"
        } else if self.spec.invocation.inputs.get(name).is_some_and(|value| !template::is_empty(value)) {
            "an input"
        } else if self.members.iter().any(|member| member == name) {
            "a loop's member"
        } else {
            return;
        };
        self.faults.add(at, format!("`{name}` is already the name of {holder}"));
    }

    fn open(&mut self, at: &str, address: &str) {
        // Two different fillings show whether a value could move the address to another host.
        let resolve = |filling: &str| {
            let filled = template::expand(address, |_| Some(filling.into())).unwrap_or_default();
            self.spec.definition.url.join(&filled).ok()
        };
        let (url, moved) = (resolve("1"), resolve("//2.invalid/"));
        let Some(url) = url else {
            return self.faults.add(at, "is not an address");
        };
        web_address(self.faults, at, &url);
        if self.author == Author::Model {
            let fixed = moved.is_some_and(|moved| moved.host() == url.host());
            self.faults.require(fixed, at, "the host must be written out; to follow a link, click it");
            let is_own = self.spec.definition.is_own_site(url.host_str().unwrap_or_default());
            self.faults.require(is_own, at, "may open only the task's own sites");
        }
    }
}
