//! A workflow that runs by the clock.

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::decode::{Faults, FieldError, child, decode_bounded};
use super::settings::is_time_zone;
use super::{Secret, Status, TaskId};

const MAX_CRON_BYTES: usize = 200;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"workflow": "invoices", "cron": "30 2 * * *", "timezone": "Europe/London"})))]
pub struct ScheduleRequest {
    /// `name`, for its latest version at each time, or `name@3`.
    pub workflow: String,
    /// Five fields: minute, hour, day of the month, month and day of the week.
    pub cron: String,
    /// An IANA zone, such as `Europe/London`.
    pub timezone: String,
    #[serde(default)]
    #[schema(nullable)]
    pub inputs: Map<String, Value>,
    /// Each is `{"stored": name}`.
    #[serde(default)]
    #[schema(value_type = Option<IndexMap<String, Secret>>)]
    pub secrets: Map<String, Value>,
    pub profile: Option<String>,
    /// Called when one of its tasks pauses or ends. Only its origin is shown again.
    pub webhook_url: Option<String>,
    #[serde(default = "crate::task::wire::yes")]
    pub enabled: bool,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Schedule {
    pub name: String,
    #[serde(flatten)]
    pub request: ScheduleRequest,
    /// Null while it is not enabled.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub next_at: Option<Timestamp>,
    pub last_task: Option<LastTask>,
    /// Why the last time that was due started no task.
    pub last_error: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct LastTask {
    #[schema(value_type = String)]
    pub id: TaskId,
    pub status: Status,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}

impl ScheduleRequest {
    pub fn parse(body: &Value) -> Result<Self, Vec<FieldError>> {
        let (request, mut faults): (Self, _) = (decode_bounded(body)?, Faults::default());
        if !is_time_zone(&request.timezone) {
            faults.add("/timezone", "must be an IANA zone, such as `Europe/London`");
        } else if let Err(why) = request.next_after(Timestamp::now()) {
            faults.add("/cron", why);
        }
        for (name, secret) in &request.secrets {
            faults.require(secret.get("stored").is_some(), &child("/secrets", name), "must be {\"stored\": name}");
        }
        faults.finish(request)
    }

    /// A fixed time that the clocks skip comes right after the gap, and one that they repeat comes once.
    pub fn next_after(&self, moment: Timestamp) -> Result<Timestamp, String> {
        let zone = TimeZone::get(&self.timezone).map_err(|_| "this machine has no database of time zones")?;
        let moment = Timestamp::from_second(moment.as_second()).unwrap_or(moment).to_zoned_datetime(zone);
        let next = self.pattern()?.find_next_occurrence(&moment, false);
        next.map(|next| next.timestamp()).map_err(|_| "names a time that never comes".into())
    }

    fn pattern(&self) -> Result<Cron, String> {
        if self.cron.len() > MAX_CRON_BYTES || self.cron.split_whitespace().count() != 5 {
            return Err("must have five fields, as in `30 2 * * 1-5`".into());
        }
        let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
        let parser = parser.fixed_time_rule(FixedTimeRule::NoWildcard).build();
        parser.parse(&self.cron).map_err(|error| format!("is not a cron pattern: {error}"))
    }

    /// The request for one of its tasks.
    pub fn run(&self) -> Value {
        let Self { workflow, inputs, secrets, profile, webhook_url, .. } = self;
        json!({"workflow": workflow, "inputs": inputs, "secrets": secrets, "profile": profile, "webhook_url": webhook_url})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times(cron: &str, from: &str) -> Vec<String> {
        let schedule =
            ScheduleRequest::parse(&json!({"workflow": "a", "cron": cron, "timezone": "Europe/London"})).unwrap();
        let all = std::iter::successors(from.parse().ok(), |last| schedule.next_after(*last).ok());
        all.skip(1).take(3).map(|time: Timestamp| time.strftime("%m-%d %R").to_string()).collect()
    }

    #[test]
    fn a_nightly_time_comes_once_on_the_nights_that_the_clocks_change() {
        assert_eq!(times("30 1 * * *", "2027-03-27T00:00Z"), ["03-27 01:30", "03-28 01:00", "03-29 00:30"]);
        assert_eq!(times("30 1 * * *", "2027-10-30T00:00Z"), ["10-30 00:30", "10-31 00:30", "11-01 01:30"]);
        assert_eq!(times("30 1,13 * * *", "2027-10-31T00:00Z"), ["10-31 00:30", "10-31 13:30", "11-01 01:30"]);
    }

    #[test]
    fn an_hourly_time_goes_on_through_the_repeated_hour() {
        assert_eq!(times("30 * * * *", "2027-10-31T00:00Z"), ["10-31 00:30", "10-31 01:30", "10-31 02:30"]);
    }

    #[test]
    fn a_pattern_that_cannot_be_kept_is_refused() {
        for cron in ["61 * * * *", "* * * * * *", "0 0 30 2 *", "@daily"] {
            let body = json!({"workflow": "a", "cron": cron, "timezone": "UTC"});
            assert_eq!(ScheduleRequest::parse(&body).unwrap_err()[0].pointer, "/cron", "{cron}");
        }
    }
}
