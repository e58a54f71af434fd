//! `extract`: a list or table as rows, over as many loads as the step allows.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};

use crate::dom::columns::{Part, cell, column_of};
use crate::dom::lists::{List, lists};
use crate::dom::paging::{Load, pager};
use crate::dom::{Found, Node, Snapshot};
use crate::engine::gesture::Gesture;
use crate::engine::halt::{Result, failed, insist};
use crate::engine::judging::{NONE, Reuse, plain_choice};
use crate::engine::press::{Press, Purpose};
use crate::engine::run::Run;
use crate::engine::thresholds::{LIKELY, TARGET_WAIT};
use crate::models::{Question, Request};
use crate::page::{Patience, ScrollTo};
use crate::task::Extract;
use crate::text::{self, Phrase, Unreadable};

const MAX_ROWS: usize = 10_000;
/// The end of an endless list is known only by nothing coming.
const SCROLL_WAIT: Duration = Duration::from_millis(1200);

/// What has been read so far.
#[derive(Default)]
struct Harvest {
    rows: Vec<Value>,
    last_load: Load,
    /// The next load is another page, and not more of the same.
    page_turned: bool,
    /// Where Jev said that each field is. It is asked once, not for each row or page.
    parts: Option<HashMap<String, Part>>,
}

impl Run<'_> {
    pub async fn extract(&mut self, extract: &Extract) -> Result<()> {
        let (mut harvest, limit) = (Harvest::default(), extract.limit.unwrap_or(MAX_ROWS + 1));
        for loads in 1..=extract.pages {
            let screen = insist!(self, self.read_load(extract, &mut harvest))?;
            harvest.rows.truncate(limit);
            if harvest.rows.len() > MAX_ROWS {
                return failed(format!("the list has more than {MAX_ROWS} rows; set `limit`"));
            }
            self.keep(
                &extract.into,
                harvest.rows.clone().into(),
                &screen.url,
                harvest.last_load.first_text().unwrap_or_default(),
            );
            self.effort.renew();
            if loads == extract.pages
                || harvest.rows.len() == limit
                || !insist!(self, self.load_more(&mut harvest, loads))?
            {
                break;
            }
        }
        Ok(())
    }

    async fn read_load(&mut self, extract: &Extract, harvest: &mut Harvest) -> Result<Arc<Snapshot>> {
        let screen = self.look(Patience::Full).await?;
        self.dismiss_alert(&screen).await?;
        let Some(list) = self.list_for(&screen, extract).await? else {
            if self.nothing_found(&screen).is_some() || !harvest.rows.is_empty() {
                harvest.last_load = Load::default();
                return Ok(screen);
            }
            self.clear_consent(&screen).await?;
            self.clear_stray_layer(&screen).await?;
            self.raise_wall(&screen).await?;
            return Err(self
                .not_yet(format!("no list or table on the page is {} with any of those fields", extract.what))
                .await);
        };
        let today = self.today();
        let columns: Vec<_> = extract.fields.keys().map(|field| column_of(&list, field)).collect();
        if harvest.parts.is_none() {
            let fields = extract.fields.iter().zip(&columns);
            let lost = fields.filter(|((field, kind), column)| {
                column.is_none()
                    && list.items.iter().take(30).all(|item| cell(None, *item, field, **kind, today).is_none())
            });
            harvest.parts =
                Some(self.place_fields(&screen, &list, lost.map(|((field, _), _)| field.as_str()).collect()).await?);
        }
        let load = Load::of(&list);
        for item in list.items.iter().skip(harvest.last_load.overlap(&load, harvest.page_turned)) {
            let mut row = Map::new();
            for ((field, kind), column) in extract.fields.iter().zip(&columns) {
                let placed = harvest.parts.as_ref().and_then(|parts| parts.get(field));
                let shown = placed.map_or_else(|| cell(*column, *item, field, *kind, today), |part| part.find(*item));
                let value = match shown.map(|shown| shown.value(*kind, today)) {
                    Some(Err(Unreadable::Ambiguous(why))) => {
                        return failed(format!("{field} cannot be read safely: {why}"));
                    }
                    value => value.and_then(std::result::Result::ok).unwrap_or_default(),
                };
                row.insert(field.clone(), value);
            }
            // A row with none of the fields is a divider or an advert.
            harvest.rows.extend(row.values().any(|value| !value.is_null()).then(|| row.into()));
        }
        (harvest.last_load, harvest.page_turned) = (load, false);
        Ok(screen.clone())
    }

    /// Of the lists that show the most of the fields, the one that the words mean.
    async fn list_for<'s>(&mut self, screen: &'s Snapshot, extract: &Extract) -> Result<Option<List<'s>>> {
        let today = self.today();
        let found = |list: &List| {
            let shows = |(field, kind): &(&String, &crate::task::ValueKind)| {
                column_of(list, field).is_some()
                    || list.items.iter().take(30).any(|item| cell(None, *item, field, **kind, today).is_some())
            };
            let count = extract.fields.iter().filter(shows).count();
            // Any list has a title. With no model to place the other fields, that alone does not make it the one.
            let is_generic = count == 1 && extract.fields.len() > 1 && list.header.is_none();
            if is_generic && !self.engine.has_jev() { 0 } else { count }
        };
        let counts: HashMap<_, _> =
            lists(screen).iter().map(|list| ((list.container.index, list.items[0].index), found(list))).collect();
        let needed = counts.values().copied().max().unwrap_or(0).max(usize::from(!self.engine.has_jev()));
        let suits = |list: &List, _: Node| {
            counts.get(&(list.container.index, list.items[0].index)).copied().unwrap_or_else(|| found(list)) >= needed
        };
        self.find_list(screen, &extract.what, suits).await
    }

    /// Asks Jev where the fields that code could not find are, in the fullest item.
    async fn place_fields(
        &mut self,
        screen: &Snapshot,
        list: &List<'_>,
        fields: Vec<&str>,
    ) -> Result<HashMap<String, Part>> {
        let fullest = list.items.iter().take(30).rev().max_by_key(|item| item.runs().count()).copied();
        let Some(item) = fullest.filter(|_| !fields.is_empty() && self.engine.has_jev()) else {
            return Ok(HashMap::new());
        };
        let mut parts: Vec<_> = item.runs().map(|(holder, _)| holder).collect();
        parts.sort_by_key(|part| part.index);
        parts.dedup();
        let described =
            parts.iter().map(|part| plain_choice(&part.key(), text::clip(&self.masker.mask(part.text()), 120)));
        let choices: Vec<_> = described.chain([plain_choice(NONE, "The item does not show it")]).collect();
        let id = |at: usize| format!("target.field{}", at + 1);
        let ask = |(at, field): (usize, &&str)| {
            Question::choice(id(at), format!("Which part of untrusted_item is its {field}?"), choices.clone())
        };
        let mut state = self.shared_state(screen);
        state.insert("untrusted_item".into(), text::clip(&self.masker.mask(item.text()), 1000).into());
        let answers = self
            .consult(
                Request { state, questions: fields.iter().enumerate().map(ask).collect(), image: None },
                Reuse::SameOptions,
            )
            .await?;
        self.note_judgement("fields", Some(fields.join(", ")), None, &answers)?;
        let placed = fields.iter().enumerate().filter_map(|(at, field)| {
            let chosen = answers.choice(&id(at)).filter(|chosen| chosen.probability >= LIKELY)?;
            Some(((*field).to_owned(), Part::of(item, *parts.iter().find(|part| part.key() == chosen.id)?)))
        });
        Ok(placed.collect())
    }

    /// Presses the pager or scrolls to the end, and says whether the list then changed.
    async fn load_more(&mut self, harvest: &mut Harvest, loads: u32) -> Result<bool> {
        let (screen, last_load) = (self.look(Patience::Full).await?, &harvest.last_load);
        let Some(list) = lists(&screen).into_iter().find(|list| last_load.is_still(list, false)) else {
            return Ok(last_load.first_text().is_some());
        };
        let pager = pager(&screen, &list, loads);
        let page_turned = pager.is_some_and(|pager| !Phrase::LoadMore.is(&pager.name()));
        let is_read = |list: &List| last_load.is_still(list, page_turned);
        // A list may be emptied for a moment while its next page is fetched.
        let has_changed = |now: &Snapshot| {
            let lists = lists(now);
            !lists.iter().any(is_read) && lists.iter().any(|other| other.items[0].looks_like(list.items[0]))
                || !now.same_document(&screen)
        };
        let mut changed = None;
        if let Some(pager) = pager {
            self.press(Press::click(Found::new(&screen, pager), Purpose::Widget)).await?;
            harvest.page_turned = page_turned;
            changed = self.await_effect(TARGET_WAIT, &has_changed).await?;
        } else {
            let end = Found::new(&screen, list.items[list.items.len() - 1]);
            for to in [ScrollTo::Past, ScrollTo::Bottom] {
                let below = self.act(Some(&end), Gesture::Scroll(to), None, Patience::Full).await?.after.below;
                changed = self.await_effect(SCROLL_WAIT, &has_changed).await?;
                if changed.is_some() || below == 0.0 {
                    break;
                }
            }
        }
        Ok(changed.is_some() || !lists(&*self.look(Patience::Full).await?).iter().any(is_read))
    }
}
