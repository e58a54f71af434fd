//! `choose`: an option by its label, whether it is in a native select, behind a widget or already on show.

use std::sync::Arc;

use crate::dom::changes::newness;
use crate::dom::fields::{iso_date, iso_time};
use crate::dom::matching::{self, Grade, Use, prefer};
use crate::dom::{Control, Field, Fingerprint, Found, Node, Role, Snapshot, describe};
use crate::engine::gate::Scrutiny;
use crate::engine::gesture::Gesture;
use crate::engine::ground::Want;
use crate::engine::halt::{Halt, Result, failed, insist};
use crate::engine::judging::{NONE, Reuse, Selection, plain_choice};
use crate::engine::press::{Press, Purpose};
use crate::engine::run::{Remedy, Run};
use crate::engine::thresholds::{EFFECT_WAIT, TARGET};
use crate::models::{Choice, Question, Request};
use crate::page::{Patience, ScrollTo};
use crate::task::{Choose, Decider, Target};
use crate::text::{self, Fit};

fn is_widget(control: &Control) -> bool {
    control.field.is_some() || control.expanded.is_some() || control.operates_page
}

fn is_time(label: &str, wanted: &str) -> bool {
    iso_time(wanted).is_some_and(|time| text::time(label) == Some(time))
}

fn nearest_labels<'a>(wanted: &str, labels: impl IntoIterator<Item = &'a str>) -> String {
    let nearest = text::nearest(wanted, labels, 5);
    if nearest.is_empty() { String::new() } else { format!("; the nearest are \"{}\"", nearest.join("\", \"")) }
}

impl Run<'_> {
    pub async fn choose(&mut self, Choose { what, options }: &Choose) -> Result<()> {
        let screen = self.look(Patience::Brief).await?;
        let Some(option) = options.get(self.state.position.parts_done()) else { return Ok(()) };
        let named = what.as_ref().and_then(|what| self.matches(&screen, &Want::new("choose", Use::Choose, what)));
        let is_named_widget = named.is_some_and(|named| named.nodes[0].control().is_some_and(is_widget));
        if !is_named_widget && let Some(shown) = self.shown_option(&screen, what.as_ref(), option) {
            self.settle_on(Decider::Code, "choose", shown)?;
            let scrutiny = if self.state.position.is_written() { Scrutiny::Unjudged } else { Scrutiny::Words };
            self.set_state(Press { scrutiny, ..Press::click(Found::new(&screen, shown), Purpose::Middle) }, true)
                .await?;
            return self.next_option();
        }
        if let Some(date) = iso_date(option).filter(|_| !is_named_widget && self.has_calendar(&screen)) {
            self.choose_day(date).await?;
            return self.next_option();
        }
        let options = &options[self.state.position.parts_done()..];
        if let Some(what) = what {
            let widget = self.ground(&Want::new("choose", Use::Choose, what)).await?.found;
            return self.choose_in(&widget, options).await;
        }
        let offers = |control: &Control| {
            control.field.as_ref().is_some_and(|field| self.label_among(field, option, "").is_some())
        };
        if let [(select, _)] = screen.usable().filter(|(_, control)| offers(control)).collect::<Vec<_>>()[..] {
            return self.choose_in(&Found::new(&screen, select), options).await;
        }
        let grounded = self.ground(&Want::new("choose", Use::Toggle, &Target::named(option))).await?;
        self.set_state(grounded.into_press(Purpose::Middle), true).await?;
        self.next_option()
    }

    fn next_option(&mut self) -> Result<()> {
        self.state.position.finish_part();
        self.keep_place();
        self.effort.renew();
        Err(Halt::Again)
    }

    /// The one radio, button or day with this label in the group that `what` names.
    fn shown_option<'s>(&self, screen: &'s Snapshot, what: Option<&Target>, label: &str) -> Option<Node<'s>> {
        let within = what.and_then(|what| what.name.clone());
        let mut nodes = match iso_date(label) {
            Some(date) => {
                let days = self.days_named(screen, date);
                let grouped = within.map(|words| crate::dom::scopes::within(screen, &words, &days)).unwrap_or_default();
                if grouped.is_empty() { days } else { grouped }
            }
            None if what.is_some() && within.is_none() => return None,
            None => {
                let found = matching::find(screen, &Target { within, ..Target::named(label) }, Use::Toggle, |node| {
                    !node.behind
                })?;
                if found.grade > Grade::Text { found.nodes } else { return None }
            }
        };
        if let Some(words) = what.and_then(|what| what.within.as_ref()) {
            nodes = crate::dom::scopes::within(screen, words, &nodes);
        }
        prefer(&mut nodes, |node| node.controls().nth(1).is_none());
        (nodes.len() == 1).then(|| nodes[0])
    }

    pub async fn choose_in(&mut self, widget: &Found, labels: &[String]) -> Result<()> {
        let Some((node, control)) = widget.node().with_control() else {
            return failed(format!("\"{}\" has no options", widget.node().name()));
        };
        match control.field.as_deref() {
            Some(field) if field.kind == "select" => return self.select_natively(widget, field, labels).await,
            Some(field) if !control.is_text_box() && field.kind != "custom" || control.role == Role::Slider => {
                return Box::pin(self.write(
                    widget,
                    &crate::engine::variables::Typed::plain(&labels[0]),
                    Patience::Brief,
                ))
                .await
                .map(drop);
            }
            _ => {}
        }
        let (closed, handle, print) = (widget.snapshot.clone(), node.handle(), Fingerprint::of(node));
        for label in labels {
            insist!(
                self,
                self.choose_from_popup(
                    &closed,
                    |screen| screen.find(&handle).or_else(|| print.find_loosely(screen)).map(|node| node.index),
                    label
                )
            )?;
            self.effort.renew();
        }
        // A list that takes several options stays open.
        let screen = self.look(Patience::Brief).await?;
        let is_new = newness(&screen, &closed);
        let floats = |node: Node| {
            node.role == Role::ListBox && is_new(node) && node.lineage().any(|outer| outer.floats && is_new(outer))
        };
        let is_expanded =
            screen.find(&handle).and_then(Node::control).is_some_and(|control| control.expanded == Some(true));
        if is_expanded || labels.len() > 1 && screen.nodes().any(floats) {
            self.act(None, Gesture::Key("Escape".into(), 1), Some("Escape".into()), Patience::Brief).await?;
        }
        Ok(())
    }

    /// The one label that fits best, if there is just one.
    fn label_among<'f>(&self, field: &'f Field, wanted: &str, language: &str) -> Option<&'f str> {
        let date = iso_date(wanted);
        let fit = |label: &str| {
            // "06:30" is in "06:30 PM", and is another time.
            let is_other_time = iso_time(wanted).is_some() && text::time(label).is_some() && !is_time(label, wanted);
            text::fit(wanted, label).filter(|_| !is_other_time).or_else(|| {
                let is_date = date.is_some_and(|date| text::date_matches(label, date, language, self.today()));
                (is_date || is_time(label, wanted)).then_some(Fit::Loose)
            })
        };
        let fitting: Vec<_> = field
            .options
            .iter()
            .filter(|option| !option.disabled)
            .filter_map(|option| Some((fit(&option.label)?, option.label.as_str())))
            .collect();
        let (best, label) = fitting.iter().max_by_key(|(fit, _)| *fit).copied()?;
        fitting.iter().all(|(fit, other)| *fit < best || *other == label).then_some(label)
    }

    async fn select_natively(&mut self, select: &Found, field: &Field, wanted: &[String]) -> Result<()> {
        let (node, mut labels) = (select.node(), Vec::new());
        let title = describe::title(node);
        if wanted.len() > 1 && !field.multiple {
            return failed(format!("{title} takes only one option"));
        }
        if node.control().is_some_and(|control| control.disabled) {
            return Err(self.not_yet(format!("{title} is disabled")).await);
        }
        for label in wanted {
            let known = self.label_among(field, label, node.language()).map(String::from);
            let Some(label) = (if known.is_some() { known } else { self.judge_label(select, field, label).await? })
            else {
                let hint = nearest_labels(label, field.options.iter().map(|option| option.label.as_str()));
                return Err(self.not_yet(format!("{title} has no option \"{label}\"{hint}")).await);
            };
            labels.push(label);
        }
        let is_set = |field: &Field| {
            field.options.iter().filter(|option| option.selected).all(|option| labels.contains(&option.label))
                && labels
                    .iter()
                    .all(|label| field.options.iter().any(|option| option.selected && option.label == *label))
        };
        if is_set(field) {
            return Ok(());
        }
        let effect =
            self.act(Some(select), Gesture::Select(labels.clone()), Some(labels.join(", ")), Patience::Brief).await?;
        // A menu that acts on a choice may go back to its first line, but then something else has changed.
        let is_refused = effect.is_nothing()
            && effect
                .after
                .find(&node.handle())
                .and_then(|node| node.control()?.field.as_deref())
                .is_some_and(|field| !is_set(field));
        if is_refused { failed(format!("{title} did not keep \"{}\"", labels.join(", "))) } else { Ok(()) }
    }

    async fn judge_label(&mut self, select: &Found, field: &Field, wanted: &str) -> Result<Option<String>> {
        let open = field.options.iter().enumerate().filter(|(_, option)| !option.disabled && !option.label.is_empty());
        let mut choices: Vec<_> = open
            .map(|(at, option)| Choice {
                name: option.label.clone(),
                ..plain_choice(&format!("o{at}"), option.label.as_str())
            })
            .collect();
        if choices.is_empty() || self.masker.holds_secret(wanted) {
            return Ok(None);
        }
        choices.push(plain_choice(NONE, "None of these"));
        let ask = format!("Which option of \"{}\" means \"{wanted}\"?", select.node().name());
        let questions = vec![Question::choice("target", ask, choices).about(wanted)];
        let answers = self
            .consult(Request { state: self.shared_state(&select.snapshot), questions, image: None }, Reuse::SameOptions)
            .await?;
        let chosen = answers.choice("target").filter(|chosen| chosen.probability >= TARGET);
        let label = chosen
            .and_then(|chosen| field.options.get(chosen.id.strip_prefix('o')?.parse::<usize>().ok()?))
            .map(|option| option.label.clone());
        self.note_judgement("choose", label.clone(), chosen.map(|chosen| chosen.probability), &answers)?;
        Ok(label)
    }

    /// One attempt at one option: press it if it shows, else do the next thing that may bring it up.
    async fn choose_from_popup(
        &mut self,
        closed: &Arc<Snapshot>,
        find: impl Fn(&Snapshot) -> Option<usize>,
        label: &str,
    ) -> Result<()> {
        let screen = self.look(Patience::Brief).await?;
        let widget = find(&screen).map(|index| screen.node(index));
        let is_new = newness(&screen, closed);
        let is_row = |node: Node| {
            !node.behind
                && widget.is_none_or(|widget| !node.contains(widget))
                && (is_new(node) || node.shown_role() == Role::Option)
        };
        let shows = |node: Node| is_row(node) && !node.text().is_empty();
        let is_opened = self.effort.has_tried(&Remedy::Open)
            || widget.and_then(Node::control).is_some_and(|control| control.expanded == Some(true));
        let is_outside = |node: Node| widget.is_none_or(|widget| !widget.contains(node));
        let is_open = screen.nodes().filter(|node| shows(*node)).any(|node| match node.shown_role() {
            Role::Option => is_opened || is_new(node) && is_outside(node),
            _ => is_opened && is_outside(node),
        });
        if !is_open && let Some(widget) = widget.filter(|_| self.effort.first(Remedy::Open)) {
            self.press(Press::click(Found::new(&screen, widget), Purpose::Widget)).await?;
            return Err(Halt::Again);
        }
        let days = iso_date(label).map(|date| self.days_named(&screen, date)).unwrap_or_default();
        if let Some(date) = iso_date(label).filter(|_| self.has_calendar(&screen)) {
            return self.choose_day(date).await;
        }
        let labelled = matching::find(&screen, &Target::named(label), Use::Toggle, is_row);
        let times = screen
            .usable()
            .filter(|(node, control)| is_row(*node) && is_time(&control.name, label))
            .map(|(node, _)| node);
        let mut rows =
            labelled.as_ref().map_or_else(|| days.into_iter().chain(times).collect(), |found| found.nodes.clone());
        prefer(&mut rows, |node| node.shown_role() == Role::Option);
        let is_whole = labelled.is_none_or(|found| found.grade >= Grade::Piece || found.grade == Grade::Text);
        let searches = screen.focused().filter(|(_, control)| {
            control.is_text_box() && control.field.as_ref().is_some_and(|field| !field.read_only)
        });
        if let Some((search, _)) =
            searches.filter(|_| (rows.is_empty() || !is_whole) && self.effort.first(Remedy::Search))
        {
            self.act(
                Some(&Found::new(&screen, search)),
                Gesture::Fill(label.into()),
                Some(label.into()),
                Patience::Typing,
            )
            .await?;
            return Err(Halt::Again);
        }
        let (row, scrutiny) = match rows[..] {
            [only, ..] if rows.len() == 1 || is_whole => {
                self.settle_on(Decider::Code, "choose", only)?;
                (only, Scrutiny::Words)
            }
            _ => self.seek_row(&screen, &is_row, label).await?,
        };
        let before = screen.clone();
        if !row.shows_chosen() {
            self.press(Press { scrutiny, ..Press::click(Found::new(&screen, row), Purpose::Widget) }).await?;
            let has_reacted = |now: &Snapshot| {
                now.find(&row.handle()).is_none_or(Node::shows_chosen)
                    || now.text() != before.text()
                    || find(now).map(|at| now.node(at).name()) != widget.map(Node::name)
                    || find(now).and_then(|at| now.node(at).control()?.value())
                        != widget.and_then(|node| node.control()?.value())
            };
            if self.await_effect(EFFECT_WAIT, has_reacted).await?.is_none() {
                return failed(format!("pressing \"{}\" did not choose it", row.name()));
            }
        }
        Ok(())
    }

    /// No row has the label: it may be further down a list that draws only what is in view, or go by other words.
    async fn seek_row<'s>(
        &mut self,
        screen: &'s Arc<Snapshot>,
        is_row: &impl Fn(Node) -> bool,
        label: &str,
    ) -> Result<(Node<'s>, Scrutiny)> {
        let nodes: Vec<_> = screen
            .usable()
            .filter(|(node, control)| is_row(*node) && control.field.is_none() && !control.disabled)
            .map(|(node, _)| node)
            .collect();
        let scroller = nodes.last().and_then(|row| row.ancestors().take(5).find(|outer| outer.scrolls));
        if let Some(scroller) = scroller.filter(|list| self.effort.first(Remedy::Scroll(list.text().into()))) {
            self.act(Some(&Found::new(screen, scroller)), Gesture::Scroll(ScrollTo::Down), None, Patience::Brief)
                .await?;
            return Err(Halt::Again);
        }
        let names: Vec<_> = nodes.iter().map(|node| node.name()).collect();
        if !self.is_loading() && !self.masker.holds_secret(label) {
            let selection = Selection {
                operation: "choose",
                step: format!("choose {label}"),
                about: label.into(),
                ask: "Which option does the step mean?",
                nodes,
                sure: TARGET,
                presses: true,
            };
            if let Some((nodes, scrutiny)) = self.select(screen, selection).await? {
                return Ok((nodes[0], scrutiny));
            }
        }
        Err(self
            .not_yet(format!("no option is \"{label}\"{}", nearest_labels(label, names.iter().map(String::as_str))))
            .await)
    }
}
