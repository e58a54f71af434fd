//! Gives `${name}` its value. Text is expanded once, so what a page says is never searched for more names.

use std::borrow::Cow;
use std::collections::HashMap;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::failure::Failure;
use super::state::Program;
use crate::dom::Node;
use crate::task::expression::{Expression, Scope};
use crate::task::{Action, Invocation, Secret, SecretMaterial, TaskSpec, TextUse, host_matches, same_site, template};
use crate::text::Phrase;
use crate::vault::{Masker, totp};

/// What a step's text may come to, once a page's or a client's values are in it.
const MAX_EXPANDED_BYTES: usize = 200_000;

#[derive(Clone, Copy)]
pub struct Variables<'a> {
    pub spec: &'a TaskSpec,
    pub program: &'a Program,
}

/// Why a step's names cannot be filled in.
#[derive(Debug, PartialEq)]
pub enum Unfilled {
    /// Nothing defines these, though a person could.
    Missing(Vec<String>),
    Failed(Failure),
}

/// Text for a field.
#[derive(Clone)]
pub struct Typed {
    pub text: String,
    /// As the step wrote it, which is all that the journal shows.
    pub written: String,
    pub is_secret: bool,
}

impl Typed {
    pub fn plain(text: &str) -> Self {
        Self { text: text.into(), written: text.into(), is_secret: false }
    }
}

pub fn names_password(name: &str) -> bool {
    Phrase::Password.within(&name.replace('_', " ")).is_some() || name.to_lowercase().contains("password")
}

fn bounded(text: String) -> Result<String, Failure> {
    let rule = || format!("with its names filled in, the text is over the limit of {MAX_EXPANDED_BYTES} bytes");
    if text.len() > MAX_EXPANDED_BYTES { Err(Failure::refused(rule())) } else { Ok(text) }
}

/// It can end neither a name nor a string of the selector that it is put in.
fn css_escaped(value: &str) -> String {
    let escape =
        |letter: char| if letter.is_alphanumeric() { letter.into() } else { format!("\\{:06x}", u32::from(letter)) };
    value.chars().map(escape).collect()
}

impl<'a> Variables<'a> {
    fn secret(self, name: &str) -> Option<&'a Secret> {
        self.spec.invocation.secrets.get(name).or_else(|| self.program.provided_secrets.get(name))
    }

    fn root(self, name: &str) -> Option<&'a Value> {
        let (Program { position, records, provided, .. }, root) = (self.program, template::root(name));
        let given = || provided.get(root).or_else(|| self.spec.invocation.inputs.get(root));
        position.variable(root).or_else(|| records.values.get(root)).or_else(given)
    }

    /// As `root`, or else what the engine itself gives that name.
    fn root_or_own(self, name: &str) -> Option<Cow<'a, Value>> {
        let own = || match template::root(name) {
            template::LOOP => Some(json!({"index": self.program.position.round_numbers().last()?})),
            template::TODAY => Some(json!(self.spec.definition.browser.today())),
            _ => None,
        };
        self.root(name).map(Cow::Borrowed).or_else(|| own().map(Cow::Owned))
    }

    pub fn text_of(self, name: &str) -> Option<String> {
        let whole = || self.program.provided.get(name).and_then(Value::as_str).map(str::to_owned);
        self.root_or_own(name).and_then(|root| template::text_at(&root, name)).or_else(whole)
    }

    /// A cell of `collect`: the value itself if the text is one name, else the text with its names filled in.
    pub fn kept(self, text: &str) -> Result<Value, Failure> {
        let value =
            template::sole_name(text).and_then(|name| template::value_at(&*self.root_or_own(name)?, name).cloned());
        value.map_or_else(|| bounded(self.expand(text)).map(Value::from), Ok)
    }

    /// The values that an expression names. An input that turned out to be a password is masked, as records are.
    pub fn scope(self, expression: &Expression, masker: &Masker) -> Scope {
        let mut scope = Scope::default();
        for (name, mut value) in expression.names().filter_map(|name| Some((name, self.root_or_own(name)?))) {
            if !masker.is_empty() {
                masker.mask_secrets_json(value.to_mut());
            }
            scope.set(name, &value);
        }
        scope
    }

    pub fn evaluate<T>(
        self,
        text: &str,
        masker: &Masker,
        evaluate: fn(&Expression, &Scope) -> Result<T, String>,
    ) -> Result<T, Failure> {
        let value =
            Expression::parse(text).and_then(|expression| evaluate(&expression, &self.scope(&expression, masker)));
        value.map_err(|why| Failure::of_expression(text, &why))
    }

    /// The name of every secret, and of every input and record that is a text or a number.
    pub fn typeable(self) -> impl Iterator<Item = &'a String> {
        let (Program { records, provided, provided_secrets, .. }, given) = (self.program, &self.spec.invocation);
        let values = given.inputs.iter().chain(provided).chain(&records.values);
        let scalars = values.filter(|(_, value)| value.is_string() || value.is_number()).map(|(name, _)| name);
        scalars.chain(given.secrets.keys()).chain(provided_secrets.keys())
    }

    /// The words with every name filled in, but for secrets, which stay as they are written.
    pub fn expand(self, words: &str) -> String {
        template::expand(words, |name| self.text_of(name).or_else(|| Some(format!("${{{name}}}")))).unwrap_or_default()
    }

    /// The step with its names filled in and its expressions decided, but for what is typed, kept or parsed first.
    pub fn fill_in(self, action: &Action, masker: &Masker) -> Result<Action, Unfilled> {
        let (mut action, mut missing) = (action.clone(), IndexSet::new());
        for (expression, holds) in action.verdicts_mut() {
            *holds = Some(self.evaluate(expression, masker, Expression::holds).map_err(Unfilled::Failed)?);
        }
        for (usage, text) in action.texts_mut() {
            for name in template::names(text).filter(|name| self.text_of(name).is_none()) {
                let failure = match (self.secret(name), self.root_or_own(name)) {
                    (Some(_), _) if !matches!(usage, TextUse::Typed | TextUse::Instruction) => {
                        Failure::refused(format!("the secret {name} can only be typed by `enter`"))
                    }
                    (Some(_), _) => continue,
                    (None, Some(_)) => Failure::not_found(format!("{} has no part ${{{name}}}", template::root(name))),
                    (None, None) => {
                        missing.insert(name.to_owned());
                        continue;
                    }
                };
                return Err(Unfilled::Failed(failure));
            }
            let filled = match usage {
                TextUse::Selector if template::sole_name(text).is_none() => {
                    template::expand(text, |name| self.text_of(name).as_deref().map(css_escaped)).unwrap_or_default()
                }
                TextUse::Selector | TextUse::Other => self.expand(text),
                TextUse::Typed | TextUse::Instruction | TextUse::Kept => continue,
            };
            *text = bounded(filled).map_err(Unfilled::Failed)?;
        }
        if missing.is_empty() { Ok(action) } else { Err(Unfilled::Missing(missing.into_iter().collect())) }
    }

    pub fn list(self, name: &str) -> Result<&'a [Value], Failure> {
        match self.root(name).and_then(|root| template::value_at(root, name)) {
            Some(Value::Array(members)) => Ok(members),
            Some(_) => Err(Failure::not_found(format!("{name} is not a list"))),
            None => Err(Failure::not_found(format!("there is no input or record named {name}"))),
        }
    }

    /// What to type into `field`. This is the only place where a secret is expanded.
    pub fn typed(self, written: &str, field: Node, masker: &Masker) -> Result<Typed, Failure> {
        let mut secrets = HashMap::new();
        for (name, secret) in template::names(written).filter_map(|name| Some((name, self.secret(name)?))) {
            self.may_receive(name, secret, field)?;
            secrets.insert(name, reveal(name, secret, masker)?);
        }
        match template::expand(written, |name| secrets.get(name).cloned().or_else(|| self.text_of(name))) {
            Ok(text) => Ok(Typed { text: bounded(text)?, written: written.into(), is_secret: !secrets.is_empty() }),
            Err(name) => Err(Failure::not_found(format!("nothing defines ${{{name}}}"))),
        }
    }

    /// A user name and a password for HTTP authentication, if the task has just one of each that may go to `host`.
    pub fn login_for(self, host: &str) -> Option<(String, String)> {
        let Invocation { inputs, secrets, .. } = &self.spec.invocation;
        let secrets = secrets.iter().filter_map(|(name, secret)| match &secret.material {
            SecretMaterial::Text(text) if self.may_go_to(secret, host) => Some((name, text.clone())),
            _ => None,
        });
        let inputs = inputs.keys().filter_map(|name| Some((name, self.text_of(name)?)));
        let names_user = |name: &str| name == "user" || Phrase::UserField.is(&name.replace('_', " "));
        let users: Vec<_> = secrets.clone().chain(inputs).filter(|(name, _)| names_user(name)).collect();
        let passwords: Vec<_> = secrets.filter(|(name, _)| names_password(name)).collect();
        let ([(_, user)], [(_, password)]) = (&users[..], &passwords[..]) else { return None };
        Some((user.clone(), password.clone()))
    }

    fn may_go_to(self, secret: &Secret, host: &str) -> bool {
        match &secret.hosts[..] {
            [] => !host.is_empty() && same_site(self.spec.definition.url.host_str().unwrap_or_default(), host),
            patterns => patterns.iter().any(|pattern| host_matches(pattern, host)),
        }
    }

    fn may_receive(self, name: &str, secret: &Secret, field: Node) -> Result<(), Failure> {
        let host = field.host();
        if !self.may_go_to(secret, &host) {
            return Err(Failure::refused(format!(
                "the secret {name} may not be typed on \"{host}\", which its `hosts` do not list"
            )));
        }
        if names_password(name) && field.control().is_none_or(|control| control.kind() != "password") {
            let field = field.name();
            return Err(Failure::refused(format!(
                "the secret {name} goes only into a password field, and \"{field}\" is not one"
            )));
        }
        Ok(())
    }
}

fn reveal(name: &str, secret: &Secret, masker: &Masker) -> Result<String, Failure> {
    let seed = match &secret.material {
        SecretMaterial::Text(text) => return Ok(text.clone()),
        SecretMaterial::Totp(seed) => seed,
    };
    let now = u64::try_from(jiff::Timestamp::now().as_second()).unwrap_or_default();
    let code =
        totp::code(seed, now).map_err(|fault| Failure::refused(format!("the secret {name} gives no code: {fault}")))?;
    masker.add(&code);
    Ok(code)
}
