//! What a task must satisfy beyond its shape.

use serde_json::Value;
use url::Url;

use super::check_steps::{Author, StepCheck};
use super::decode::{Faults, child, decode_bounded};
use super::{BrowserSettings, FieldError, Limits, SecretMaterial, TaskSpec, compile_schema, hosts, plain};

const MAX_INPUTS: usize = 200;
const MAX_SECRETS: usize = 50;
const MAX_HOSTS: usize = 100;
const MAX_URL_BYTES: usize = 8192;
const MAX_METADATA_BYTES: usize = 16 * 1024;
const DAY: u32 = 86_400;

impl TaskSpec {
    /// Reads and checks the body of a new task.
    pub fn parse(body: &Value) -> Result<Self, Vec<FieldError>> {
        let spec: Self = decode_bounded(body)?;
        let mut faults = Faults::default();
        web_address(&mut faults, "/url", &spec.definition.url);
        spec.check_work(&mut faults);
        spec.check_values(&mut faults);
        host_patterns(&mut faults, "/policy/hosts", &spec.definition.policy.hosts);
        let amount = spec.definition.policy.max_amount.unwrap_or_default();
        faults.require(amount >= 0.0, "/policy/max_amount", "must not be negative");
        spec.definition.limits.gather(&mut faults);
        spec.definition.browser.gather(&mut faults);
        spec.check_extras(&mut faults);
        faults.finish(spec)
    }

    fn check_work(&self, faults: &mut Faults) {
        if let Some(goal) = &self.definition.goal {
            faults.require(goal.contains(char::is_alphanumeric), "/goal", "must say what to get done");
        }
        let mut check = StepCheck::new(self, Author::Caller, faults);
        match (&self.definition.steps, &self.definition.goal) {
            (Some(steps), _) => check.all("/steps", steps),
            (None, Some(goal)) => plain::goal(goal).into_iter().flatten().for_each(|step| check.action("/goal", &step)),
            (None, None) => faults.add("", "a task needs `goal` or `steps`"),
        }
    }

    fn check_values(&self, faults: &mut Faults) {
        faults.count("/inputs", self.invocation.inputs.len(), 0, MAX_INPUTS);
        self.invocation.inputs.keys().for_each(|name| faults.name(&child("/inputs", name), name));
        faults.count("/secrets", self.invocation.secrets.len(), 0, MAX_SECRETS);
        for (name, secret) in &self.invocation.secrets {
            let pointer = child("/secrets", name);
            faults.name(&pointer, name);
            faults.require(!self.invocation.inputs.contains_key(name), &pointer, format!("`{name}` is also an input"));
            host_patterns(faults, &child(&pointer, "hosts"), &secret.hosts);
            match &secret.material {
                SecretMaterial::Text(text) => faults.require(!text.trim().is_empty(), &pointer, "must not be empty"),
                SecretMaterial::Totp(seed) => {
                    faults.require(is_totp_seed(seed), &child(&pointer, "totp"), "must be 16 or more base32 digits");
                }
            }
        }
    }

    fn check_extras(&self, faults: &mut Faults) {
        if let Some(name) = &self.invocation.profile {
            faults.require(is_plain_name(name), "/profile", PLAIN_NAME_RULE);
        }
        if let Some(Err(message)) = self.definition.output_schema.as_ref().map(compile_schema) {
            faults.add("/output_schema", message);
        }
        if let Some(url) = &self.invocation.webhook_url {
            web_address(faults, "/webhook_url", url);
        }
        let bytes = serde_json::to_vec(&self.invocation.metadata).map_or(0, |json| json.len());
        faults.require(
            bytes <= MAX_METADATA_BYTES,
            "/metadata",
            format!("may take {MAX_METADATA_BYTES} bytes at most"),
        );
    }
}

impl Limits {
    fn gather(&self, faults: &mut Faults) {
        faults.range("/limits/decisions", self.decisions, 1, 100_000);
        faults.range("/limits/actions", self.actions, 0, 100_000);
        faults.range("/limits/seconds", self.seconds, 1, DAY);
        faults.range("/limits/rescues", self.rescues, 0, 100);
        faults.range("/limits/pause_seconds", self.pause_seconds, 1, 30 * DAY);
        faults.range("/limits/queue_seconds", self.queue_seconds, 1, 30 * DAY);
        faults.range("/limits/usd", self.usd, 0.0, 1000.0);
    }
}

impl BrowserSettings {
    fn gather(&self, faults: &mut Faults) {
        faults.range("/browser/viewport/width", self.viewport.width, 280, 3840);
        faults.range("/browser/viewport/height", self.viewport.height, 280, 2160);
        faults.range("/browser/viewport/scale", self.viewport.scale, 1.0, 3.0);
        if let Some(tag) = &self.locale {
            faults.require(is_language_tag(tag), "/browser/locale", "must be a language tag, such as `en-GB`");
        }
        if let Some(zone) = &self.timezone {
            faults.require(is_time_zone(zone), "/browser/timezone", "must be an IANA zone, such as `Europe/London`");
        }
        if let Some(place) = self.geolocation {
            faults.range("/browser/geolocation/latitude", place.latitude, -90.0, 90.0);
            faults.range("/browser/geolocation/longitude", place.longitude, -180.0, 180.0);
        }
        if let Some(proxy) = &self.proxy {
            let bare = proxy.scheme() == "http" && proxy.path() == "/" && proxy.query().is_none();
            faults.require(bare, "/browser/proxy", "must be like `http://user:password@host:3128`");
        }
    }
}

pub const PLAIN_NAME_RULE: &str = "must have 1 to 64 letters, digits, dots, dashes or underscores";

/// Whether `name` can name a profile or a tenant.
pub fn is_plain_name(name: &str) -> bool {
    let plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    plain && (1..=64).contains(&name.len())
}

pub(super) fn web_address(faults: &mut Faults, pointer: &str, url: &Url) {
    faults.require(matches!(url.scheme(), "http" | "https"), pointer, "must be an http or https address");
    faults.require(url.as_str().len() <= MAX_URL_BYTES, pointer, format!("may take {MAX_URL_BYTES} bytes at most"));
}

fn host_patterns(faults: &mut Faults, pointer: &str, patterns: &[String]) {
    faults.count(pointer, patterns.len(), 0, MAX_HOSTS);
    for (index, pattern) in patterns.iter().enumerate() {
        let rule = "must be a host or `*.suffix`, with no scheme, port or path";
        faults.require(hosts::is_pattern(pattern), &child(pointer, index), rule);
    }
}

/// Authenticator apps show seeds in either case, in groups and sometimes padded.
fn is_totp_seed(seed: &str) -> bool {
    let digits: Vec<char> = seed.trim_end_matches('=').chars().filter(|digit| !matches!(digit, ' ' | '-')).collect();
    digits.len() >= 16 && digits.iter().all(|digit| digit.is_ascii_alphabetic() || ('2'..='7').contains(digit))
}

fn is_language_tag(tag: &str) -> bool {
    let mut parts = tag.split('-');
    let language = parts.next().unwrap_or_default();
    tag.len() <= 35
        && (2..=3).contains(&language.len())
        && language.bytes().all(|byte| byte.is_ascii_alphabetic())
        && parts.all(|part| (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

/// Where the system has no zone database, only the form is checked, and Chrome has the last word.
fn is_time_zone(zone: &str) -> bool {
    let zones = jiff::tz::db();
    if zones.is_definitively_empty() {
        return !zone.is_empty()
            && zone.chars().all(|letter| letter.is_ascii_alphanumeric() || "/_+-".contains(letter));
    }
    zones.get(zone).is_ok_and(|found| found.iana_name() == Some(zone))
}
