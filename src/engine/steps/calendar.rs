//! Chooses a day in a date strip or a calendar, turning its months if need be.

use std::sync::Arc;

use jiff::civil::Date;

use crate::engine::gesture::Gesture;
use crate::engine::halt::{Halt, Result, failed, insist};
use crate::engine::press::{Press, Purpose};
use crate::engine::run::Run;
use crate::sight::{Control, Found, Node, Patience, Screen};
use crate::task::Decider;
use crate::text::{self, Phrase};

/// How many other texts, such as a price or a week's number, may lie between two days.
const MAX_GAP: usize = 3;
/// How far before the first day a month's caption may be: the weekdays and the end of the month before lie between.
const CAPTION_REACH: usize = 30;

/// One month, as a calendar draws it.
struct Month<'a> {
    year: Option<i16>,
    month: i8,
    days: Vec<Node<'a>>,
}

/// Everything that can be read and reached, in page order, with the values of fields among the texts.
fn tokens(screen: &Screen) -> Vec<(Node<'_>, &str)> {
    let values = screen.usable().filter_map(|(node, control)| Some((node, control.value()?)));
    let mut tokens: Vec<_> = screen.runs().filter(|(node, _)| !node.behind).collect();
    for (field, value) in values.take(200) {
        tokens.insert(
            tokens.iter().position(|(node, _)| node.index > field.index).unwrap_or(tokens.len()),
            (field, value),
        );
    }
    tokens
}

/// Finds calendars by what they all have: the numbers from 1 to 28 or more in order, under a month's name.
fn months(screen: &Screen) -> Vec<Month<'_>> {
    let tokens = tokens(screen);
    let is_day =
        |at: usize, day: usize| tokens.get(at).is_some_and(|(_, words)| words.len() <= 2 && words.parse() == Ok(day));
    let (mut months, mut start) = (Vec::new(), 0);
    while let Some(first) = (start..tokens.len()).find(|at| is_day(*at, 1)) {
        let later = |&(at, day): &(usize, usize)| {
            (at + 1..=at + 1 + MAX_GAP).find(|next| is_day(*next, day + 1)).map(|next| (next, day + 1))
        };
        // A week's number can be 1 too, just before the first day.
        let days: Vec<_> = std::iter::successors(Some((first, 1)), later).map(|(at, _)| at).collect();
        start = first + 1;
        if days.len() < 28 || (first + 1..days[1]).any(|at| is_day(at, 1)) {
            continue;
        }
        let before = || tokens[first.saturating_sub(CAPTION_REACH)..first].iter().rev().map(|(_, words)| *words);
        let caption =
            before().find_map(|words| text::month_caption(words).filter(|(year, _)| year.is_some())).or_else(|| {
                let year = before().find_map(|words| words.parse().ok().filter(|year| (1000..3000).contains(year)));
                let named = before().filter(|words| words.len() > 3).chain(before()).find_map(text::month_number);
                Some((year, named?))
            });
        months.extend(caption.map(|(year, month)| Month {
            year,
            month,
            days: days.iter().map(|at| tokens[*at].0).collect(),
        }));
        start = days[days.len() - 1] + 1;
    }
    months
}

/// The control around a day's number, if it has one.
fn pressable(day: Node) -> Node {
    day.lineage().take(4).find(|node| node.control.is_some() && node.text().len() < 60).unwrap_or(day)
}

/// The nearest control around a month that turns it. Arrows that say nothing of years come first.
fn turner<'a>(month: &Month<'a>, phrase: Phrase) -> Option<Node<'a>> {
    let turns = |control: &Control| {
        !control.disabled && control.field.is_none() && control.names().any(|name| phrase.within(name).is_some())
    };
    let skips_years = |control: &Control| {
        control.names().any(|name| {
            text::contains_words(name, "year")
                || name.contains(['«', '»'])
                || name.contains("<<")
                || name.contains(">>")
        })
    };
    let nearest = month.days[0].ancestors().take(12).map(|outer| {
        outer.controls().filter(|(_, control)| turns(control)).min_by_key(|(_, control)| skips_years(control))
    });
    nearest.flatten().next().map(|(node, _)| node)
}

impl Run<'_> {
    /// The controls whose own words are this date, as in a strip or a calendar that labels its days.
    pub fn days_named<'s>(&self, screen: &'s Screen, date: Date) -> Vec<Node<'s>> {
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
        let is_new = opened.after.newness(&opened.before);
        if !months(&opened.after).iter().any(|month| is_new(month.days[0])) {
            return Ok(false);
        }
        self.choose_day(date).await.map(|()| true)
    }

    pub fn has_calendar(&self, screen: &Screen) -> bool {
        !months(screen).is_empty()
    }

    pub async fn choose_day(&mut self, date: Date) -> Result<()> {
        insist!(self, self.approach_day(date))
    }

    async fn approach_day(&mut self, date: Date) -> Result<()> {
        let screen = self.look(Patience::Brief).await?;
        let mut months = months(&screen);
        crate::engine::matching::prefer(&mut months, |month| month.days[0].ancestors().any(|outer| outer.floats));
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
    async fn turn(&mut self, screen: &Arc<Screen>, month: &Month<'_>, date: Date, away: i32) -> Result<()> {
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
        let shown = |screen: &Screen| months(screen).iter().map(|month| (month.year, month.month)).collect::<Vec<_>>();
        let has_turned = |screen: &Screen| shown(screen) != shown(&effect.before);
        if self.await_effect(crate::engine::thresholds::EFFECT_WAIT, has_turned).await?.is_none() {
            return failed(format!("the calendar goes no further towards {date}"));
        }
        self.effort.renew();
        Ok(())
    }
}
