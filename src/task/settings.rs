//! How a task is to be run: its policy, limits, browser and options.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::decode::Faults;
use super::hosts;
use super::status::Usage;

const DAY: u32 = 86_400;

/// What the task may do without asking.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub irreversible: GatePolicy,
    pub payment: GatePolicy,
    pub unsure: UnsurePolicy,
    pub failure: FailurePolicy,
    /// An allowed payment still asks if it is higher than this, recurs, is in another currency or cannot be read.
    pub max_amount: Option<MaxAmount>,
    /// Where the task may navigate, as hosts or `*.suffix`. Empty means anywhere.
    pub hosts: Vec<String>,
}

impl Policy {
    pub(super) fn validate(&self, faults: &mut Faults) {
        hosts::validate_patterns(faults, "/policy/hosts", &self.hosts);
        let Some(limit) = &self.max_amount else { return };
        faults.require(limit.value() >= 0.0, "/policy/max_amount", "must not be negative");
        let is_code = |code: &str| code.len() == 3 && code.bytes().all(|letter| letter.is_ascii_alphabetic());
        faults.require(
            limit.currency().is_none_or(is_code),
            "/policy/max_amount/currency",
            "must be an ISO 4217 code, such as USD",
        );
    }
}

/// The most that one payment may be.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a number, or an object with `value` and `currency`")]
pub enum MaxAmount {
    /// In the one currency that the page shows.
    Bare(f64),
    In {
        value: f64,
        /// An ISO 4217 code, such as `USD`.
        currency: String,
    },
}

impl MaxAmount {
    pub fn value(&self) -> f64 {
        let (Self::Bare(value) | Self::In { value, .. }) = self;
        *value
    }

    pub fn currency(&self) -> Option<&str> {
        if let Self::In { currency, .. } = self { Some(currency) } else { None }
    }
}

/// What happens before a press with a consequence.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GatePolicy {
    #[default]
    Ask,
    Allow,
    Stop,
}

/// What happens when several controls fit and nothing tells them apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnsurePolicy {
    #[default]
    Ask,
    Fail,
}

/// What happens when a step fails, and nothing in the task deals with that.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FailurePolicy {
    #[default]
    Fail,
    /// A `steps` pause lets a person mend it in place.
    Ask,
}

/// The limits that the caller set. The others have their defaults, afresh in each round of the caller's loops.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GivenLimits {
    pub decisions: Option<u32>,
    pub actions: Option<u32>,
    pub seconds: Option<u32>,
    pub rescues: Option<u32>,
    pub pause_seconds: Option<u32>,
    pub queue_seconds: Option<u32>,
    pub usd: Option<f64>,
}

impl GivenLimits {
    pub fn or_defaults(&self) -> Limits {
        self.counted_from(&Usage::default())
    }

    /// With each default added to what had been spent when the round began.
    pub fn counted_from(&self, spent: &Usage) -> Limits {
        let default = Limits::default();
        Limits {
            decisions: self.decisions.unwrap_or(spent.decisions.saturating_add(default.decisions)),
            actions: self.actions.unwrap_or(spent.actions.saturating_add(default.actions)),
            seconds: self.seconds.unwrap_or((spent.seconds as u32).saturating_add(default.seconds)),
            rescues: self.rescues.unwrap_or(default.rescues),
            pause_seconds: self.pause_seconds.unwrap_or(default.pause_seconds),
            queue_seconds: self.queue_seconds.unwrap_or(default.queue_seconds),
            usd: self.usd.unwrap_or(spent.usd + default.usd),
        }
    }
}

/// The most that a task may spend. A default holds for each round of a loop, and a limit that is given for the whole.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Look-and-choose turns.
    pub decisions: u32,
    /// Inputs to the page.
    pub actions: u32,
    /// Running time. Paused time does not count.
    pub seconds: u32,
    /// Times that an LLM may write steps to get past a failed one.
    pub rescues: u32,
    /// How long a pause waits for its answer.
    pub pause_seconds: u32,
    /// How long the task waits for a worker.
    pub queue_seconds: u32,
    /// Model cost in US dollars.
    pub usd: f64,
}

impl Limits {
    pub(super) fn validate(&self, faults: &mut Faults) {
        faults.range("/limits/decisions", self.decisions, 1, 100_000);
        faults.range("/limits/actions", self.actions, 0, 100_000);
        faults.range("/limits/seconds", self.seconds, 1, DAY);
        faults.range("/limits/rescues", self.rescues, 0, 100);
        faults.range("/limits/pause_seconds", self.pause_seconds, 1, 30 * DAY);
        faults.range("/limits/queue_seconds", self.queue_seconds, 1, 30 * DAY);
        faults.range("/limits/usd", self.usd, 0.0, 1000.0);
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            decisions: 300,
            actions: 120,
            seconds: 600,
            rescues: 5,
            pause_seconds: 86_400,
            queue_seconds: 3600,
            usd: 0.5,
        }
    }
}

/// How the browser presents itself.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BrowserSettings {
    pub viewport: Viewport,
    /// A BCP 47 tag, such as `en-GB`.
    pub locale: Option<String>,
    /// An IANA zone, such as `Europe/London`.
    pub timezone: Option<String>,
    /// Given to the page only when a "use my location" control is pressed.
    pub geolocation: Option<Geolocation>,
    /// An HTTP proxy, with credentials if it needs them, chained behind the egress guard.
    pub proxy: Option<Url>,
}

impl BrowserSettings {
    /// The day where the browser is. With no `timezone`, Chrome keeps this machine's.
    pub fn today(&self) -> jiff::civil::Date {
        self.now().date()
    }

    pub fn now(&self) -> jiff::ZonedDateTime {
        let zone = self.timezone.as_deref().and_then(|name| TimeZone::get(name).ok());
        jiff::Timestamp::now().to_zoned_datetime(zone.unwrap_or_else(TimeZone::system))
    }

    pub(super) fn validate(&self, faults: &mut Faults) {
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
            if bare {
                faults.web_address("/browser/proxy", proxy);
            }
        }
    }
}

/// The window, in CSS pixels.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    /// Device pixels per CSS pixel.
    pub scale: f64,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { width: 1280, height: 800, scale: 1.0 }
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Geolocation {
    pub latitude: f64,
    pub longitude: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Use, and add to, the targets that earlier tasks learnt.
    pub memory: bool,
    /// Let a model see screenshots when no control fits a click.
    pub vision: bool,
    pub screenshots: Screenshots,
    /// End with the steps as `output`, having done nothing.
    pub plan_only: bool,
    /// Tell models which section, row or dialog each control is in.
    pub group_context: bool,
    /// When the steps run out, wait for more in a `steps` pause.
    pub keep_open: bool,
    /// Keep a HAR of the task's requests and the page's console log, masked.
    pub trace: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            memory: true,
            vision: false,
            screenshots: Screenshots::Pauses,
            plan_only: false,
            group_context: true,
            keep_open: false,
            trace: false,
        }
    }
}

/// When a screenshot is kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Screenshots {
    /// At each pause and at the end.
    Pauses,
    /// Also at every action.
    Steps,
    None,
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
pub(super) fn is_time_zone(zone: &str) -> bool {
    let zones = jiff::tz::db();
    if zones.is_definitively_empty() {
        return !zone.is_empty()
            && zone.chars().all(|letter| letter.is_ascii_alphanumeric() || "/_+-".contains(letter));
    }
    zones.get(zone).is_ok_and(|found| found.iana_name() == Some(zone))
}
