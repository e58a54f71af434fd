//! Gives `${name}` its value. Text is expanded once, so what a page says is never searched for more names.

use serde_json::Value;

use super::halt::{Result, failed};
use super::run::Run;
use crate::dom::Node;
use crate::task::template::{self, TextUse};
use crate::task::{Action, AskedField, PauseKind, Secret, SecretMaterial, host_matches, same_site};
use crate::text::Phrase;
use crate::vault::totp;

/// What a step's text may come to, once a page's or a client's values are in it.
const MAX_EXPANDED_BYTES: usize = 200_000;

fn bounded(text: String) -> Result<String> {
    if text.len() > MAX_EXPANDED_BYTES {
        return failed(format!("with its names filled in, the text is over the limit of {MAX_EXPANDED_BYTES} bytes"));
    }
    Ok(text)
}

pub fn material(secret: &Secret) -> &str {
    let (SecretMaterial::Text(text) | SecretMaterial::Totp(text)) = &secret.material;
    text
}

pub fn names_password(name: &str) -> bool {
    Phrase::Password.within(&name.replace('_', " ")).is_some() || name.to_lowercase().contains("password")
}

/// Text for a field.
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

impl Run<'_> {
    pub fn secret(&self, name: &str) -> Option<&Secret> {
        self.spec.invocation.secrets.get(name).or_else(|| self.state.provided_secrets.get(name))
    }

    fn variable(&self, name: &str) -> Option<&Value> {
        let given = || self.state.provided.get(name).or_else(|| self.spec.invocation.inputs.get(name));
        self.state.position.variable(name).or_else(|| self.state.records.values.get(name)).or_else(given)
    }

    fn text_of(&self, name: &str) -> Option<String> {
        let whole = || self.state.provided.get(name).and_then(Value::as_str).map(str::to_owned);
        self.variable(template::root(name)).and_then(|root| template::text_at(root, name)).or_else(whole)
    }

    /// The words with every name filled in, but for secrets, which stay as they are written.
    pub fn expand(&self, words: &str) -> String {
        template::expand(words, |name| self.text_of(name).or_else(|| Some(format!("${{{name}}}")))).unwrap_or_default()
    }

    /// The step with its names filled in, but for what is typed or parsed first. It pauses for any that are missing.
    pub async fn expanded(&mut self, action: &Action) -> Result<Action> {
        let mut action = action.clone();
        let mut missing = Vec::<String>::new();
        for (usage, text) in action.texts_mut() {
            for name in template::names(text).filter(|name| self.text_of(name).is_none()) {
                match (self.secret(name), self.variable(template::root(name))) {
                    (Some(_), _) if matches!(usage, TextUse::Other) => {
                        return failed(format!("the secret {name} can only be typed by `enter`"));
                    }
                    (Some(_), _) => {}
                    (None, Some(_)) => return failed(format!("{} has no part ${{{name}}}", template::root(name))),
                    (None, None) => {
                        missing.extend((!missing.iter().any(|known| known == name)).then(|| name.to_owned()))
                    }
                }
            }
            if matches!(usage, TextUse::Other) {
                *text = bounded(self.expand(text))?;
            }
        }
        if missing.is_empty() {
            return Ok(action);
        }
        let message = format!("The step needs a value for {}", missing.join(", "));
        let field = |name: String| AskedField { label: name.replace('_', " "), secret: names_password(&name), name };
        Err(self.pause(message, PauseKind::Input { fields: missing.into_iter().map(field).collect() }, &[]).await)
    }

    /// The member of a list at this place, if the list is that long.
    pub fn member(&self, list: &str, at: usize) -> Result<Option<Value>> {
        match self.variable(template::root(list)).and_then(|root| template::value_at(root, list)) {
            Some(Value::Array(members)) => Ok(members.get(at).cloned()),
            Some(_) => failed(format!("{list} is not a list")),
            None => failed(format!("there is no input or record named {list}")),
        }
    }

    /// What to type into `field`. This is the only place where a secret is expanded.
    pub fn typed(&self, written: &str, field: Node) -> Result<Typed> {
        let mut secrets = Vec::new();
        for name in template::names(written) {
            if let Some(secret) = self.secret(name) {
                self.may_receive(name, secret, field)?;
                secrets.push((name, self.reveal(name, secret)?));
            }
        }
        let revealed = |name: &str| secrets.iter().find(|(known, _)| *known == name).map(|(_, text)| text.clone());
        match template::expand(written, |name| revealed(name).or_else(|| self.text_of(name))) {
            Ok(text) => Ok(Typed { text: bounded(text)?, written: written.into(), is_secret: !secrets.is_empty() }),
            Err(name) => failed(format!("nothing defines ${{{name}}}")),
        }
    }

    fn may_receive(&self, name: &str, secret: &Secret, field: Node) -> Result<()> {
        let host = field.host();
        let allowed = match &secret.hosts[..] {
            [] => !host.is_empty() && same_site(self.spec.definition.url.host_str().unwrap_or_default(), &host),
            patterns => patterns.iter().any(|pattern| host_matches(pattern, &host)),
        };
        if !allowed {
            return failed(format!("the secret {name} may not be typed on \"{host}\", which its `hosts` do not list"));
        }
        if names_password(name) && field.control().is_none_or(|control| control.kind() != "password") {
            return failed(format!(
                "the secret {name} goes only into a password field, and \"{}\" is not one",
                field.name()
            ));
        }
        Ok(())
    }

    fn reveal(&self, name: &str, secret: &Secret) -> Result<String> {
        let SecretMaterial::Totp(seed) = &secret.material else { return Ok(material(secret).into()) };
        let now = u64::try_from(jiff::Timestamp::now().as_second()).unwrap_or_default();
        let code =
            totp::code(seed, now).or_else(|fault| failed(format!("the secret {name} gives no code: {fault}")))?;
        self.masker.add(&code);
        Ok(code)
    }
}
