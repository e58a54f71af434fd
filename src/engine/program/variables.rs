//! Gives `${name}` its value. Text is expanded once, so what a page says is never searched for more names.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde_json::Value;

use super::failure::Failure;
use super::state::Program;
use crate::dom::Node;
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

pub fn material(secret: &Secret) -> &str {
    let (SecretMaterial::Text(text) | SecretMaterial::Totp(text)) = &secret.material;
    text
}

pub fn names_password(name: &str) -> bool {
    Phrase::Password.within(&name.replace('_', " ")).is_some() || name.to_lowercase().contains("password")
}

fn bounded(text: String) -> Result<String, Failure> {
    let rule = || format!("with its names filled in, the text is over the limit of {MAX_EXPANDED_BYTES} bytes");
    if text.len() > MAX_EXPANDED_BYTES { Err(Failure::refused(rule())) } else { Ok(text) }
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

    fn text_of(self, name: &str) -> Option<String> {
        let whole = || self.program.provided.get(name).and_then(Value::as_str).map(str::to_owned);
        self.root(name).and_then(|root| template::text_at(root, name)).or_else(whole)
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

    /// The step with its names filled in, but for what is typed or parsed first.
    pub fn fill_in(self, action: &Action) -> Result<Action, Unfilled> {
        let (mut action, mut missing) = (action.clone(), IndexSet::new());
        for (usage, text) in action.texts_mut() {
            for name in template::names(text).filter(|name| self.text_of(name).is_none()) {
                let failure = match (self.secret(name), self.root(name)) {
                    (Some(_), _) if usage == TextUse::Other => {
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
            if usage == TextUse::Other {
                *text = bounded(self.expand(text)).map_err(Unfilled::Failed)?;
            }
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
    let SecretMaterial::Totp(seed) = &secret.material else { return Ok(material(secret).into()) };
    let now = u64::try_from(jiff::Timestamp::now().as_second()).unwrap_or_default();
    let code =
        totp::code(seed, now).map_err(|fault| Failure::refused(format!("the secret {name} gives no code: {fault}")))?;
    masker.add(&code);
    Ok(code)
}
