//! What this process counts, for Prometheus.

use prometheus::core::Collector;
use prometheus::{
    Counter, Gauge, GaugeVec, Histogram, HistogramOpts, HistogramVec, IntCounterVec, IntGauge, Opts, Registry, Result,
    TextEncoder,
};

use crate::store::fleet::FleetStats;
use crate::store::health::Fault;

const SECONDS: [f64; 13] = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0];

pub struct Metrics {
    registry: Registry,
    pub request_seconds: HistogramVec,
    pub slots: IntGauge,
    pub slots_busy: IntGauge,
    pub paused_browsers: IntGauge,
    pub runs: IntCounterVec,
    pub pauses: IntCounterVec,
    pub decisions: IntCounterVec,
    pub step_seconds: Histogram,
    pub jev_seconds: Histogram,
    pub cost: Counter,
    pub webhooks: IntCounterVec,
}

fn add<C: Collector + Clone + 'static>(registry: &Registry, collector: Result<C>) -> Result<C> {
    let collector = collector?;
    registry.register(Box::new(collector.clone())).map(|()| collector)
}

impl Metrics {
    pub fn new() -> Result<Self> {
        let registry = Registry::new_custom(Some("errand".into()), None)?;
        let gauge = |name, help| add(&registry, IntGauge::new(name, help));
        let counter = |name, help, label| add(&registry, IntCounterVec::new(Opts::new(name, help), &[label]));
        let timed = |name, help| HistogramOpts::new(name, help).buckets(SECONDS.to_vec());
        let requests =
            timed("http_request_seconds", "Time to answer an HTTP request, with any wait that it asked for.");
        Ok(Self {
            request_seconds: add(&registry, HistogramVec::new(requests, &["method", "route", "status"]))?,
            slots: gauge("slots", "Tasks that this worker can run at once.")?,
            slots_busy: gauge("slots_busy", "Tasks that this worker is running.")?,
            paused_browsers: gauge("paused_browsers", "Browsers that this worker keeps for paused tasks.")?,
            runs: counter(
                "runs_total",
                "Tasks that this worker let go of, by stop reason or interruption.",
                "outcome",
            )?,
            pauses: counter("pauses_total", "Pauses opened.", "kind")?,
            decisions: counter("decisions_total", "Decisions, by who made them.", "by")?,
            step_seconds: add(&registry, Histogram::with_opts(timed("step_seconds", "Time of a step, less pauses.")))?,
            jev_seconds: add(&registry, Histogram::with_opts(timed("jev_seconds", "Jev's latency for a decision.")))?,
            cost: add(&registry, Counter::new("model_usd_total", "Spent on models, in US dollars."))?,
            webhooks: counter("webhook_attempts_total", "Attempts to deliver a webhook.", "outcome")?,
            registry,
        })
    }

    /// The fleet's gauges are left out when the database cannot say, rather than shown stale.
    pub fn render(&self, stats: Option<&FleetStats>, fault: Option<Fault>) -> Result<String> {
        let fleet = Registry::new_custom(Some("errand".into()), None)?;
        let gauge = |name, help, value| add(&fleet, Gauge::new(name, help)).map(|gauge| gauge.set(value));
        gauge("database_up", "Whether the database answered.", f64::from(stats.is_some()))?;
        gauge(Fault::Full.code(), "Whether the database's disk is full.", f64::from(fault == Some(Fault::Full)))?;
        gauge(Fault::ReadOnly.code(), "Whether the database is read-only.", f64::from(fault == Some(Fault::ReadOnly)))?;
        if let Some(stats) = stats {
            gauge("queue_depth", "Queued tasks, over the whole fleet.", stats.queued as f64)?;
            gauge("queue_age_seconds", "The longest that a queued task has waited.", stats.queue_seconds)?;
            gauge("fleet_workers", "Workers heard from in the last 30 s.", stats.workers as f64)?;
            gauge("fleet_slots", "Slots of those workers.", stats.slots as f64)?;
            gauge("webhooks_pending", "Webhooks that are still to be delivered.", stats.webhooks_due as f64)?;
            let tasks = add(&fleet, GaugeVec::new(Opts::new("tasks", "Tasks that have not ended."), &["status"]))?;
            for (status, count) in [("queued", stats.queued), ("running", stats.running), ("needs_human", stats.paused)]
            {
                tasks.with_label_values(&[status]).set(count as f64);
            }
        }
        TextEncoder::new().encode_to_string(&[fleet.gather(), self.registry.gather()].concat())
    }
}
