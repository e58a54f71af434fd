//! What a `pick` asks of a row, and the order in which it wants those that pass.

use jiff::civil::Date;

use super::find::lists;
use super::items::{Figures, words_of};
use super::model::{List, Row};
use crate::dom::{Control, Snapshot};
use crate::task::Pick;
use crate::text::{self, Filter, Measure, Quantity, Ranking, Unreadable};

pub struct Criteria<'p> {
    step: &'p Pick,
    pub by: &'p str,
    pub ranking: Ranking,
    /// The conditions that code can compute, with their words.
    filters: Vec<(Filter, String)>,
    /// Those that it cannot.
    pub judged: Vec<String>,
    today: Date,
}

/// A row that passes, by its place in its list, with what it is ranked by.
pub type Passing = (usize, Option<Quantity>);

impl<'p> Criteria<'p> {
    pub fn of(step: &'p Pick, today: Date) -> Self {
        let by = step.by.as_deref().unwrap_or("first");
        let ranking = Ranking::parse(by);
        let (mut filters, mut judged) = (Vec::new(), Vec::new());
        let first_that = if let Ranking::FirstThat(condition) = &ranking { Some(condition) } else { None };
        for condition in step.filter.iter().chain(first_that) {
            match Filter::parse(condition) {
                Some(filter) => filters.push((filter, condition.clone())),
                None => judged.push(condition.clone()),
            }
        }
        Self { step, by, ranking, filters, judged, today }
    }

    /// Ranks in code what would be left to the judge, if a table on the page has the column that `by` names.
    pub fn rank_by_column(&mut self, snapshot: &Snapshot) {
        let Some((highest, _)) = text::extreme_of(self.by).filter(|_| matches!(self.ranking, Ranking::Judged(_)))
        else {
            return;
        };
        if lists(snapshot, &[]).iter().any(|list| self.figures(list, self.by, &[Measure::Figure]).is_ok()) {
            self.ranking = Ranking::By { measure: Measure::Figure, highest };
        }
    }

    /// Whether the first row that passes is the one, whatever follows it.
    pub fn takes_the_first(&self) -> bool {
        matches!(self.ranking, Ranking::First | Ranking::FirstThat(_))
    }

    /// How well a list serves: 2 if a row shows all that is asked, and 1 if one that is not drawn yet may.
    pub fn score(&self, list: &List, needs_control: bool) -> usize {
        let figures = self.measure().map(|measure| (measure, self.figures(list, self.by, &[measure])));
        let is_measured = |row: &&Row| match &figures {
            Some((measure, Ok(figures))) => {
                measure.of(&figures.text(row), row.node().language(), self.today) != Err(Unreadable::Missing)
            }
            Some((_, Err(Unreadable::Missing))) => false,
            _ => true,
        };
        let is_wide = super::window::Scroller::across(list).is_some();
        let mut able =
            list.rows.iter().filter(|row| is_wide || self.can_press(row, needs_control) && is_measured(row)).peekable();
        usize::from(able.peek().is_some()) + usize::from(able.any(|row| self.shows(row)))
    }

    /// Whether the page has a control of the name that the step presses. If not, a judge may know it by other words.
    pub fn names_control(&self, snapshot: &Snapshot) -> bool {
        self.step.press.is_some() && snapshot.usable().any(|(_, control)| self.is_pressed(control))
    }

    fn can_press(&self, row: &Row, needs_control: bool) -> bool {
        row.node().control().is_none_or(|control| !control.disabled)
            && (!needs_control || row.controls().any(|(_, control)| !control.disabled && self.is_pressed(control)))
    }

    fn is_pressed(&self, control: &Control) -> bool {
        let name = self.step.press.as_ref().and_then(|target| target.name.as_deref());
        name.is_none_or(|name| control.names().any(|own| text::fit(name, own).is_some()))
    }

    fn shows(&self, row: &Row) -> bool {
        if self.step.having.is_empty() && self.step.without.is_empty() {
            return true;
        }
        let words = words_of(row);
        // "Not in stock" does not say "in stock".
        let says = |wanted: &String| {
            text::contains_words(&words, wanted)
                && text::stance_in(&text::Wanted::new(wanted), &words, row.node().language())
                    != Some(text::Stance::Denied)
        };
        self.step.having.iter().all(says) && !self.step.without.iter().any(says)
    }

    fn measure(&self) -> Option<Measure> {
        if let Ranking::By { measure, .. } = self.ranking { Some(measure) } else { None }
    }

    fn figures(&self, list: &List, words: &str, measures: &[Measure]) -> Result<Figures, Unreadable> {
        Figures::of(list, words, measures, &self.step.from, self.today)
    }

    /// Those of the rows at these places that pass. One that lacks a figure does not, and one with two readings is an error.
    pub fn passing(
        &self,
        list: &List,
        places: impl Iterator<Item = usize>,
        needs_control: bool,
    ) -> Result<Vec<Passing>, Unreadable> {
        let filters =
            self.filters.iter().map(|(filter, words)| Ok((filter, self.figures(list, words, &filter.measures())?)));
        let filters = filters.collect::<Result<Vec<_>, _>>()?;
        let ranked =
            self.measure().map(|measure| Ok((measure, self.figures(list, self.by, &[measure])?))).transpose()?;
        let read = |row: &Row| {
            let language = row.node().language();
            for (filter, figures) in &filters {
                filter.holds(&figures.text(row), language, self.today)?.then_some(()).ok_or(Unreadable::Missing)?;
            }
            ranked
                .as_ref()
                .map(|(measure, figures)| measure.quantity(&figures.text(row), language, self.today))
                .transpose()
        };
        let able = places.filter(|at| self.can_press(&list.rows[*at], needs_control) && self.shows(&list.rows[*at]));
        able.map(|at| Ok((at, read(&list.rows[at])?))).filter(|read| *read != Err(Unreadable::Missing)).collect()
    }

    /// Puts the items in the order in which they are wanted. Equals keep the page's order.
    pub fn order<T>(&self, items: Vec<T>, quantity: impl Fn(&T) -> Option<Quantity>) -> Result<Vec<T>, Unreadable> {
        let Ranking::By { highest, .. } = self.ranking else {
            return Ok(if self.ranking == Ranking::Last { items.into_iter().rev().collect() } else { items });
        };
        let values = text::comparable(&Vec::from_iter(items.iter().filter_map(quantity)))?;
        let mut ranked: Vec<_> = values.into_iter().zip(items).collect();
        ranked.sort_by(|(one, _), (other, _)| if highest { other.total_cmp(one) } else { one.total_cmp(other) });
        Ok(ranked.into_iter().map(|(_, item)| item).collect())
    }
}
