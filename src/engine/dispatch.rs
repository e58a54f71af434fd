//! The one list of what carries out each step.

use std::any::Any;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::agent;
use super::attempt::{Attempt, Unfinished};
use super::context::Context;
use super::pause::Pause;
use super::program::{Failure, Unfilled, names_password};
use super::steps::{choose, compute, conditions, enter, extract, files, flow, keys, navigate, pick, pointer, read};
use super::thresholds::{CONDITION_WAIT, TARGET_WAIT, VERIFY_GRACE};
use crate::page::Patience;
use crate::task::{Action, AskedField, PauseKind, Step};

/// What a step keeps from one attempt to the next. It ends with the step, and with the browser.
#[derive(Default)]
pub struct State(Option<Box<dyn Any + Send + Sync>>);

impl State {
    fn of<T: Any + Send + Sync + Default>(&mut self) -> &mut T {
        self.0.take_if(|kept| !kept.is::<T>());
        self.0.get_or_insert_with(|| Box::new(T::default())).downcast_mut().expect("it was just made a T")
    }
}

pub async fn attempt(cx: &mut Context<'_, '_>, step: &Step, state: &mut State) -> Attempt {
    // A move's words come from the page, so they are never searched for names.
    let filled = if cx.position().is_move() {
        Ok(step.action.clone())
    } else {
        cx.variables().fill_in(&step.action, &cx.task.masker)
    };
    let mut action = filled.map_err(|unfilled| match unfilled {
        Unfilled::Failed(failure) => Unfinished::from(failure),
        Unfilled::Missing(names) => ask_for(names).into(),
    })?;
    let selectors: Vec<_> = action.targets_mut().into_iter().filter_map(|target| target.css.clone()).collect();
    cx.test_selectors(selectors.clone());
    if !selectors.is_empty()
        && let Some(selector) = &cx.look(Patience::Brief).await?.bad_selector
    {
        return Err(Failure::not_found(format!("\"{selector}\" is not a CSS selector")).into());
    }
    let attempt: BoxFuture<Attempt> = match &action {
        Action::Do(words) => agent::turn::attempt(cx, words, step.timeout, state.of()).boxed(),
        Action::Open(address) => navigate::open(cx, address, state.of()).boxed(),
        Action::Back {} => navigate::back(cx).boxed(),
        Action::Click(target) => pointer::click(cx, target).boxed(),
        Action::DoubleClick(target) => pointer::double_click(cx, target).boxed(),
        Action::RightClick(target) => pointer::right_click(cx, target).boxed(),
        Action::StopBefore(target) => pointer::stop_before(cx, target).boxed(),
        Action::Hover(target) => pointer::hover(cx, target).boxed(),
        Action::Check(target) => pointer::check(cx, target, true).boxed(),
        Action::Uncheck(target) => pointer::check(cx, target, false).boxed(),
        Action::Scroll(scroll) => pointer::scroll(cx, scroll).boxed(),
        Action::Drag(drag) => pointer::drag(cx, drag, state.of()).boxed(),
        Action::Press(chord) => keys::press(cx, chord).boxed(),
        Action::Enter(slots) => enter::enter(cx, slots, state.of()).boxed(),
        Action::Choose(options) => choose::choose(cx, options, state.of()).boxed(),
        Action::Upload(upload) => files::upload(cx, upload, state.of()).boxed(),
        Action::Download(download) => files::download(cx, download, state.of()).boxed(),
        Action::Save(save) => files::save(cx, save).boxed(),
        Action::Collect(row) => compute::collect(cx, row).boxed(),
        Action::Set(values) => compute::set(cx, values).boxed(),
        Action::Fail(fail) => compute::fail(fail).boxed(),
        Action::Try(guarded) => flow::attempt(cx, guarded).boxed(),
        Action::Pick(wanted) => pick::pick(cx, wanted, state.of()).boxed(),
        Action::Read(wanted) => read::read(cx, wanted).boxed(),
        Action::Extract(wanted) => extract::extract(cx, wanted, state.of()).boxed(),
        Action::Verify(condition) => conditions::expect(cx, condition, false, state.of()).boxed(),
        Action::WaitFor(condition) => conditions::expect(cx, condition, true, state.of()).boxed(),
        Action::If(branch) => flow::branch(cx, branch).boxed(),
        Action::RepeatUntil(repeat) => flow::repeat_until(cx, repeat).boxed(),
        Action::ForEach(each) => flow::for_each(cx, each).boxed(),
    };
    attempt.await
}

/// How long a step may wait for its target or its condition.
pub fn timeout_of(step: &Step) -> Duration {
    let given = step.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let of_check = if matches!(step.action, Action::WaitFor(_)) { CONDITION_WAIT } else { VERIFY_GRACE };
    given.unwrap_or(if step.action.is_check() { of_check } else { TARGET_WAIT })
}

fn ask_for(names: Vec<String>) -> Pause {
    let message = format!("The step needs a value for {}", names.join(", "));
    let field = |name: String| AskedField { label: name.replace('_', " "), secret: names_password(&name), name };
    Pause::new(&message, PauseKind::Input { fields: names.into_iter().map(field).collect() }, &[])
}
