//! The one place where secrets, and the tokens in addresses, are taken out of text.

use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use serde_json::{Map, Value};

use super::echo::{self, Spelling};
use super::layers::Layer;
use super::tokens;

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Secrets,
    SecretsAndTokens,
}

/// Knows one task's secrets. Clones share them, so one learnt during a pause is hidden everywhere.
#[derive(Clone, Default)]
pub struct Masker(Arc<RwLock<Known>>);

#[derive(Default)]
struct Known {
    secrets: Vec<String>,
    spellings: Vec<Spelling>,
}

impl Masker {
    /// What stands where a secret was.
    pub const MARK: &str = "[secret]";

    pub fn add(&self, secret: &str) {
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if !secret.trim().is_empty() && !known.secrets.iter().any(|other| other == secret) {
            known.secrets.push(secret.to_owned());
            known.spellings.extend(Spelling::all_of(secret));
        }
    }

    /// Every secret added so far, for a checkpoint.
    pub fn secrets(&self) -> Vec<String> {
        self.known().secrets.clone()
    }

    /// How many secrets it knows. It never forgets one.
    pub fn len(&self) -> usize {
        self.known().secrets.len()
    }

    pub fn is_empty(&self) -> bool {
        self.known().secrets.is_empty()
    }

    /// Whether `text` holds one of the task's secrets. A token in an address is not one.
    pub fn holds_secret(&self, text: &str) -> bool {
        !self.find(text, Scope::Secrets).is_empty()
    }

    /// For whatever is shown, logged or sent to a model. Masking twice is the same as masking once.
    pub fn mask(&self, text: &str) -> String {
        self.mask_text(text, Scope::SecretsAndTokens)
    }

    /// Masks every string and key inside `value`. A number that holds a secret becomes a masked string.
    pub fn mask_json(&self, value: &mut Value) {
        self.mask_value(value, Scope::SecretsAndTokens);
    }

    /// For what a task was asked to read or copy, in which an address must still work.
    pub fn mask_secrets(&self, text: &str) -> String {
        self.mask_text(text, Scope::Secrets)
    }

    pub fn mask_secrets_json(&self, value: &mut Value) {
        self.mask_value(value, Scope::Secrets);
    }

    fn mask_text(&self, text: &str, scope: Scope) -> String {
        let mut masked = String::with_capacity(text.len());
        let mut done = 0;
        for part in self.find(text, scope) {
            if part.start >= done {
                masked.push_str(&text[done..part.start]);
                masked.push_str(Self::MARK);
            }
            done = done.max(part.end);
        }
        masked + &text[done..]
    }

    fn mask_value(&self, value: &mut Value, scope: Scope) {
        match value {
            Value::String(text) => *text = self.mask_text(text, scope),
            Value::Number(number) if self.holds_secret(&number.to_string()) => *value = Self::MARK.into(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_value(item, scope)),
            Value::Object(fields) => *fields = self.mask_fields(std::mem::take(fields), scope),
            _ => {}
        }
    }

    fn mask_fields(&self, fields: Map<String, Value>, scope: Scope) -> Map<String, Value> {
        let mut masked = Map::new();
        for (key, mut field) in fields {
            let mut key = self.mask_text(&key, scope);
            // Two keys may now look alike, and neither's value should be lost.
            while masked.contains_key(&key) {
                key.push('_');
            }
            self.mask_value(&mut field, scope);
            masked.insert(key, field);
        }
        masked
    }

    /// Where secrets are, in order of their start.
    fn find(&self, text: &str, scope: Scope) -> Vec<Range<usize>> {
        let spellings = &self.known().spellings;
        let seeks_tokens = scope == Scope::SecretsAndTokens && tokens::may_hold_address(text);
        if spellings.is_empty() && !seeks_tokens {
            return Vec::new();
        }
        let marks: Vec<usize> = text.match_indices(Self::MARK).map(|(at, _)| at).collect();
        let inside_mark = |part: &Range<usize>| {
            let earlier = &marks[..marks.partition_point(|&at| at <= part.start)];
            earlier.last().is_some_and(|at| part.end <= at + Self::MARK.len())
        };
        let mut found = Vec::new();
        for layer in Layer::all_of(text) {
            let secrets = if spellings.is_empty() { Vec::new() } else { echo::find(&layer.text, spellings) };
            let tokens = if seeks_tokens { tokens::find(&layer.text) } else { Vec::new() };
            found.extend(secrets.into_iter().chain(tokens).map(|part| layer.origin(part)));
        }
        found.retain(|part| !inside_mark(part));
        found.sort_by_key(|part| part.start);
        found
    }

    fn known(&self) -> RwLockReadGuard<'_, Known> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use data_encoding::BASE64;
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn knowing(secrets: &[&str]) -> Masker {
        let masker = Masker::default();
        secrets.iter().for_each(|secret| masker.add(secret));
        masker
    }

    #[test]
    fn hides_every_kind_of_echo() {
        let masker = knowing(&["Tür <&> \"42\"/😀"]);
        let echoes = [
            "Tür <&> \"42\"/😀",
            "TÜR <&> \"42\"/😀",
            "Tür\n  <&>\t\"42\"/😀",
            "T%C3%BCr+%3c%26%3E%20%2242%22/%F0%9F%98%80",
            "T%25C3%25BCr%2B%253C%2526%253E%2B%252242%2522%252F%25F0%259F%2598%2580",
            "T&#252;r &lt;&amp;&gt; &quot;42&#x22;/😀",
            r#"T\u00fcr <&> \"42\"\/\ud83d\ude00"#,
            &BASE64.encode("Tür <&> \"42\"/😀".as_bytes()),
        ];
        for echo in echoes {
            assert_eq!(masker.mask(&format!("a=({echo})")), "a=([secret])", "{echo}");
        }
    }

    #[test]
    fn hides_a_secret_inside_longer_base64() {
        let masker = knowing(&["correct horse"]);
        for user in ["a", "ab", "abc"] {
            let header = BASE64.encode(format!("{user}:correct horse!").as_bytes());
            assert!(masker.mask(&header).replace(Masker::MARK, "").len() <= 12, "{header}");
        }
    }

    #[test]
    fn hides_a_number_however_it_is_grouped() {
        for secret in ["4242424242424242", "4242 4242 4242 4242"] {
            let masked = knowing(&[secret]).mask("4242 4242 4242 4242, 4242-4242-4242-4242, 4242424242424242.");
            assert_eq!(masked, "[secret], [secret], [secret].");
        }
    }

    #[test]
    fn hides_a_secret_however_it_is_punctuated() {
        let echoes = [
            ("4155550132", "415) 555–0132"),
            ("12345678909", "123.456.789-09"),
            ("123.456.789-09", "12345678909"),
            ("QWHT-7KDM-PLXA", "qwht7kdmplxa"),
            ("QWHT-7KDM-PLXA", "QWHT · 7KDM · PLXA"),
            ("ABCDEF", "ABC%2FDEF"),
            ("1984-03-07", "1984/03/07"),
        ];
        for (secret, echo) in echoes {
            assert_eq!(knowing(&[secret]).mask(&format!("Sent to ({echo}.")), "Sent to ([secret].", "{echo}");
        }
    }

    #[test]
    fn setting_punctuation_aside_spoils_no_ordinary_text() {
        let text = "Welcome back. Prices: 14.82, 91.30. Rooms 482 ........ 913";
        assert_eq!(knowing(&["Welcome!", "482913"]).mask(text), text);
    }

    #[test]
    fn leaves_nothing_of_secrets_that_overlap() {
        let masker = knowing(&["hunter", "hunter-gatherer", "gatherers"]);
        assert_eq!(masker.mask("the hunter-gatherers came"), "the [secret] came");
    }

    #[test]
    fn hides_a_beginning_that_was_cut_off() {
        let masker = knowing(&["swordfish & chips"]);
        assert_eq!(masker.mask("You typed swordf…"), "You typed [secret]…");
        assert_eq!(masker.mask("?p=swordfish%2…"), "?p=[secret]%2…");
        assert_eq!(masker.mask("A sword and more news…"), "A sword and more news…");
    }

    #[test]
    fn a_short_secret_is_hidden_only_as_a_whole_word() {
        let masked = knowing(&["123"]).mask("CVC 123, cvc%3D123, order 91234, pages 1 2 3");
        assert_eq!(masked, "CVC [secret], cvc%3D[secret], order 91234, pages 1 2 3");
    }

    #[test]
    fn masking_twice_changes_nothing_more() {
        let masker = knowing(&["secret"]);
        assert_eq!(masker.mask(&masker.mask("my secret")), "my [secret]");
        assert!(!masker.holds_secret("my [secret]"));
    }

    #[test]
    fn hides_keys_and_numbers_and_keeps_every_value() {
        let mut value = json!({"alpha1": [482913, 7], "bravo2": {"note": "is alpha1"}});
        knowing(&["alpha1", "bravo2", "482913"]).mask_json(&mut value);
        assert_eq!(value, json!({"[secret]": ["[secret]", 7], "[secret]_": {"note": "is [secret]"}}));
    }

    proptest! {
        #![proptest_config(crate::property::seeded(500))]

        #[test]
        fn any_secret_under_any_mix_of_url_encoding_is_found(
            secret in r#"[abXY0123 +\-%&;#\\"/<éßİ漢😀…]{8,15}"#,
            kept in any::<[bool; 15]>(),
        ) {
            let encode = |(letter, is_kept): (char, bool)| match letter != '%' && is_kept {
                true => letter.to_string(),
                false => letter.to_string().bytes().map(|byte| format!("%{byte:02x}")).collect(),
            };
            let echo: String = secret.chars().zip(kept).map(encode).collect();
            for text in [&secret, &echo] {
                prop_assert_eq!(knowing(&[&secret]).mask(&format!("({text})")), "([secret])");
            }
        }
    }
}
