//! How sure a judge must be, and how long the engine waits.

use std::time::Duration;

pub const TARGET: f64 = 0.70;
/// For a control whose name the step's words hold.
pub const NAMED_TARGET: f64 = 0.45;
pub const FIELD: f64 = 0.40;
/// For a suggestion, a value to read, a list or an item, and for `fits` beside any choice.
pub const LIKELY: f64 = 0.50;
/// A list under `LIKELY` is still taken with this much, if it is well ahead of the next.
pub const FAVOURITE_LIST: f64 = 0.30;
pub const FAVOURITE_LEAD: f64 = 3.0;
/// For pressing a control in the hope that it shows a field.
pub const REVEAL: f64 = 0.80;
pub const HOLDS: f64 = 0.75;
/// A condition this likely holds too, once the page has stood still for `STEADY_CHECKS` of it.
pub const HOLDS_STEADILY: f64 = 0.65;
pub const STEADY_CHECKS: u32 = 3;
pub const DONE: f64 = 0.75;
pub const DONE_UNTOUCHED: f64 = 0.85;
pub const BLOCKED: f64 = 0.70;
/// From here a model's word gates a press. Asking a person once too often costs far less than the other mistake.
pub const HAS_RISK: f64 = 0.50;
/// For a model's own choice of a gated control that the policy would let through.
pub const GATED_TARGET: f64 = 0.85;
/// A point in a screenshot is checked on a crop unless it is this sure.
pub const SEEN: f64 = 0.75;
/// For a step whose every action went through, on a page that shows nothing either way.
pub const DONE_UNSEEN: f64 = 0.85;
/// How often an LLM is asked to carry one goal on.
pub const MAX_STAGES: u32 = 20;

pub const TARGET_WAIT: Duration = Duration::from_secs(5);
pub const CONDITION_WAIT: Duration = Duration::from_secs(30);
/// What `verify` allows for a reaction that no timer or request announced.
pub const VERIFY_GRACE: Duration = Duration::from_millis(500);
/// For a restored page to show each thing that it showed before.
pub const RESTORE_WAIT: Duration = Duration::from_secs(3);
pub const NAVIGATION_WAIT: Duration = Duration::from_secs(30);
pub const DOWNLOAD_WAIT: Duration = Duration::from_secs(60);
/// Before an address is opened again, after the machine's network changed under its load.
pub const NETWORK_CHANGE_WAIT: Duration = Duration::from_secs(2);
/// For the requests of a gated press to be answered.
pub const GATED_ANSWER_WAIT: Duration = Duration::from_secs(30);
/// The same for any other press. After this its request is taken to have arrived.
pub const ANSWER_WAIT: Duration = Duration::from_secs(10);
/// How much longer a page that says it is loading gets.
pub const LOADING_WAIT: Duration = Duration::from_secs(15);
/// The share of a step's time for which an unanswered request outweighs a page that says it found nothing.
pub const SHARE_FOR_ANSWER: f32 = 0.7;
pub const WALL_WAIT: Duration = Duration::from_millis(1500);
/// Some challenges pass the browser by themselves.
pub const CHALLENGE_WAIT: Duration = Duration::from_secs(4);
/// For a widget to show what was just chosen in it.
pub const EFFECT_WAIT: Duration = Duration::from_secs(2);
/// For an icon's picture, before a step makes do with a control that fits less well.
pub const ICON_WAIT: Duration = Duration::from_secs(3);
/// For a named control, before a step points at icons to read their tooltips.
pub const TOOLTIPS_AFTER: Duration = Duration::from_secs(1);
/// How long a step is kept from its target before a layer is blamed.
pub const BLAME_AFTER: Duration = Duration::from_millis(700);
/// No wait goes longer without asking whether the task may go on.
pub const WAIT_SLICE: Duration = Duration::from_millis(300);
