//! Chooses a day in a calendar, turning its months if need be.

use std::sync::Arc;

use jiff::civil::Date;

use crate::dom::calendar::{Month, months, pressable, turner};
use crate::dom::changes::newness;
use crate::dom::{Control, Found, Snapshot};
use crate::engine::actor::input::{Input, Purpose};
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::Context;
use crate::engine::program::Failure;
use crate::engine::thresholds::EFFECT_WAIT;
use crate::page::{Gesture, Patience};
use crate::prefer::prefer;
use crate::task::Decider;
use crate::text::Phrase;

/// A month further off than this is typed, and not turned to.
const MAX_TURNS: i32 = 24;
/// The last empties a box that took none of the others.
const FORMATS: [&str; 5] = ["%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", ""];

/// Presses a field, and says whether that opened a calendar.
pub async fn opens_calendar(cx: &mut Context<'_, '_>, field: &Found) -> Attempt<bool> {
    let opened = cx.perform(Input::click(field.clone(), Purpose::Widget)).await?;
    let is_new = newness(&opened.after, &opened.before);
    Ok(months(&opened.after).iter().any(|month| is_new(month.days[0])))
}

/// Types into a calendar's box to turn it to a far month. The day is still pressed, so the box gets its own format.
pub async fn jump_near(cx: &mut Context<'_, '_>, field: &Found, date: Date) -> Attempt {
    let this_year = cx.task.today().year();
    let distance = |page: &Snapshot| months(page).iter().map(|month| months_to(date, month, this_year).abs()).min();
    let mut page = cx.look(Patience::Brief).await?;
    if distance(&page).is_none_or(|months| months <= MAX_TURNS) {
        return Ok(());
    }
    // This day cannot be read as a month. It is another than the wanted one, since a second press may unchoose a day.
    let other = date.with().day(if date.day() == 20 { 21 } else { 20 }).build().unwrap_or(date);
    for format in FORMATS {
        let text = other.strftime(format).to_string();
        page = cx.perform(Input::to(field.clone(), Gesture::Fill(text.clone())).shown_as(text)).await?.after;
        if distance(&page).is_none() && opens_calendar(cx, field).await? {
            page = cx.look(Patience::Brief).await?;
        }
        if distance(&page) == Some(0) {
            break;
        }
    }
    Ok(())
}

fn months_to(date: Date, month: &Month, this_year: i16) -> i32 {
    (i32::from(date.year()) - i32::from(month.year.unwrap_or(this_year))) * 12 + i32::from(date.month() - month.month)
}

pub async fn choose_day(cx: &mut Context<'_, '_>, date: Date) -> Attempt {
    let snapshot = cx.look(Patience::Brief).await?;
    let (mut shown, this_year) = (months(&snapshot), cx.task.today().year());
    prefer(&mut shown, |month| month.days[0].ancestors().any(|outer| outer.floats));
    let away = |month: &Month| months_to(date, month, this_year);
    let nearest = shown.iter().min_by_key(|month| away(month).abs());
    let nearest = nearest
        .ok_or_else(|| Unfinished::Wait(Failure::not_found(format!("no calendar or date strip offers {date}"))))?;
    if away(nearest) != 0 {
        turn(cx, &snapshot, nearest, date, away(nearest) > 0).await?;
        return Err(Unfinished::Progress);
    }
    let not_offered = || Failure::refused(format!("the calendar does not offer {date}"));
    let day = nearest.days.get(usize::from(date.day().unsigned_abs()) - 1).copied().map(pressable);
    let day = day.filter(|day| day.control().is_none_or(|control| !control.disabled)).ok_or_else(not_offered)?;
    cx.task.journal.settle_on(Decider::Code, "choose", day, "it is that day under that month's name")?;
    let effect = cx.perform(Input::click(Found::new(&snapshot, day), Purpose::Widget)).await?;
    if effect.is_nothing() && !day.shows_chosen() && day.control.is_none() { Err(not_offered().into()) } else { Ok(()) }
}

/// Moves the calendar towards the date: by its list of years if it has one, else by a month.
async fn turn(
    cx: &mut Context<'_, '_>,
    snapshot: &Arc<Snapshot>,
    month: &Month<'_>,
    date: Date,
    forward: bool,
) -> Attempt {
    let year = date.year().to_string();
    let lists_year = |control: &Control| {
        control
            .field
            .as_ref()
            .is_some_and(|field| field.value != year && field.options.iter().any(|option| option.label == year))
    };
    let years =
        month.days[0].ancestors().take(8).find_map(|outer| outer.controls().find(|(_, control)| lists_year(control)));
    let input = match (years, turner(month, if forward { Phrase::NextMonth } else { Phrase::PreviousMonth })) {
        (Some((list, _)), _) => {
            Input::to(Found::new(snapshot, list), Gesture::Select(vec![year.clone()])).shown_as(year)
        }
        (None, Some(arrow)) => Input::click(Found::new(snapshot, arrow), Purpose::Widget),
        (None, None) => return Err(Failure::not_found(format!("the calendar has no way to reach {date}")).into()),
    };
    cx.perform(input).await?;
    let captions =
        |snapshot: &Snapshot| months(snapshot).iter().map(|month| (month.year, month.month)).collect::<Vec<_>>();
    let turned = cx.await_effect(EFFECT_WAIT, |now| captions(now) != captions(snapshot)).await?;
    turned.map(drop).ok_or_else(|| Failure::refused(format!("the calendar goes no further towards {date}")).into())
}
