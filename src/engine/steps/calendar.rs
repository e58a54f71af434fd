//! Chooses a day in a date strip or a calendar, turning its months if need be.

use std::sync::Arc;

use jiff::civil::Date;

use crate::dom::calendar::{Month, months, pressable, turner};
use crate::dom::changes::newness;
use crate::dom::{Control, Found, Node, Snapshot, matching};
use crate::engine::gesture::Gesture;
use crate::engine::halt::{Halt, Result, failed, insist};
use crate::engine::press::{Press, Purpose};
use crate::engine::run::Run;
use crate::page::Patience;
use crate::task::Decider;
use crate::text::{self, Phrase};

impl Run<'_> {
    /// The controls whose own words are this date, as in a strip or a calendar that labels its days.
    pub fn days_named<'s>(&self, screen: &'s Snapshot, date: Date) -> Vec<Node<'s>> {
        let (today, day) = (self.today(), date.day().to_string());
        let is_date = |node: Node, name: &str| {
            name.len() < 100 && name.contains(&day) && text::date_matches(name, date, node.language(), today)
        };
        let named = screen
            .usable()
            .filter(|(node, control)| control.field.is_none() && control.names().any(|name| is_date(*node, name)));
        named.map(|(node, _)| node).collect()
    }

    /// Opens whatever a field shows when it is pressed, and if that is a calendar chooses the day in it.
    pub async fn try_calendar(&mut self, field: &Found, date: Date) -> Result<bool> {
        let opened = self.press(Press::click(field.clone(), Purpose::Widget)).await?;
        let is_new = newness(&opened.after, &opened.before);
        if !months(&opened.after).iter().any(|month| is_new(month.days[0])) {
            return Ok(false);
        }
        self.choose_day(date).await.map(|()| true)
    }

    pub fn has_calendar(&self, screen: &Snapshot) -> bool {
        !months(screen).is_empty()
    }

    pub async fn choose_day(&mut self, date: Date) -> Result<()> {
        insist!(self, self.approach_day(date))
    }

    async fn approach_day(&mut self, date: Date) -> Result<()> {
        let screen = self.look(Patience::Brief).await?;
        let mut months = months(&screen);
        matching::prefer(&mut months, |month| month.days[0].ancestors().any(|outer| outer.floats));
        let this_year = self.today().year();
        let away = |month: &Month| {
            i32::from(date.year() - month.year.unwrap_or(this_year)) * 12 + i32::from(date.month() - month.month)
        };
        let Some(nearest) = months.iter().min_by_key(|month| away(month).abs()) else {
            return Err(self.not_yet(format!("no calendar or date strip offers {date}")).await);
        };
        if away(nearest) != 0 {
            return Err(self.turn(&screen, nearest, date, away(nearest)).await.err().unwrap_or(Halt::Again));
        }
        let day = nearest.days.get(usize::from(date.day().unsigned_abs()) - 1).copied().map(pressable);
        let Some(day) = day.filter(|day| day.control().is_none_or(|control| !control.disabled)) else {
            return failed(format!("the calendar does not offer {date}"));
        };
        self.settle_on(Decider::Code, "choose", day)?;
        let was_chosen = day.shows_chosen();
        if self.press(Press::click(Found::new(&screen, day), Purpose::Widget)).await?.is_nothing()
            && !was_chosen
            && day.control.is_none()
        {
            return failed(format!("the calendar does not offer {date}"));
        }
        Ok(())
    }

    /// Moves the calendar towards the date: by its list of years if it has one, else by a month.
    async fn turn(&mut self, screen: &Arc<Snapshot>, month: &Month<'_>, date: Date, away: i32) -> Result<()> {
        let year = date.year().to_string();
        let lists_year = |control: &Control| {
            control
                .field
                .as_ref()
                .is_some_and(|field| field.value != year && field.options.iter().any(|option| option.label == year))
        };
        let years = month.days[0]
            .ancestors()
            .take(8)
            .find_map(|outer| outer.controls().find(|(_, control)| lists_year(control)));
        let effect = match (years, turner(month, if away > 0 { Phrase::NextMonth } else { Phrase::PreviousMonth })) {
            (Some((list, _)), _) => {
                self.act(
                    Some(&Found::new(screen, list)),
                    Gesture::Select(vec![year.clone()]),
                    Some(year),
                    Patience::Brief,
                )
                .await?
            }
            (None, Some(arrow)) => self.press(Press::click(Found::new(screen, arrow), Purpose::Widget)).await?,
            (None, None) => return failed(format!("the calendar has no way to reach {date}")),
        };
        let shown =
            |screen: &Snapshot| months(screen).iter().map(|month| (month.year, month.month)).collect::<Vec<_>>();
        let has_turned = |screen: &Snapshot| shown(screen) != shown(&effect.before);
        if self.await_effect(crate::engine::thresholds::EFFECT_WAIT, has_turned).await?.is_none() {
            return failed(format!("the calendar goes no further towards {date}"));
        }
        self.effort.renew();
        Ok(())
    }
}
