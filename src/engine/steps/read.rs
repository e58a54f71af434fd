//! `read`: one value, from a field, from beside its label, or from wherever the judge points.

use std::sync::Arc;

use serde_json::Value;

use crate::dom::labels::{LabelMatch, labelled};
use crate::dom::lines::lines;
use crate::dom::matching::{Grade, Use, prefer};
use crate::dom::scopes::{context, groups, is_peripheral, is_section, within};
use crate::dom::values::Shown;
use crate::dom::{Node, Role, Snapshot, describe};
use crate::engine::ground::Want;
use crate::engine::halt::{Halt, Result, failed};
use crate::engine::judging::{NONE, Reuse, plain_choice};
use crate::engine::run::Run;
use crate::engine::thresholds::LIKELY;
use crate::models::{Choice, Question, Request};
use crate::page::Patience;
use crate::task::{Decider, Read, Target, ValueKind};
use crate::text::{self, Phrase, Unreadable};

const MAX_SOURCES: usize = 1000;

/// The chosen items of each list that has any, as one text.
fn chosen_items(screen: &Snapshot) -> Vec<Shown<'_>> {
    let chosen = screen.nodes().filter(|node| {
        node.is_chosen()
            && node.shown_role() != Role::Tab
            && !is_peripheral(*node)
            && !node.ancestors().any(Node::is_chosen)
    });
    let mut groups = Vec::<Vec<Node>>::new();
    for node in chosen {
        let section = |node: Node<'_>| node.ancestors().find(|outer| is_section(*outer)).map(|outer| outer.index);
        match groups.iter_mut().find(|group| group[0].looks_like(node) && section(group[0]) == section(node)) {
            Some(group) => group.push(node),
            None => groups.push(vec![node]),
        }
    }
    let joined = |group: Vec<Node<'_>>| {
        group
            .iter()
            .map(|node| if node.text().is_empty() { node.name() } else { node.line() })
            .collect::<Vec<_>>()
            .join(", ")
    };
    groups.into_iter().map(|group| Shown { node: group[0], text: joined(group) }).collect()
}

impl Run<'_> {
    pub async fn read(&mut self, Read { what, into, kind }: &Read) -> Result<()> {
        let screen = self.look(Patience::Full).await?;
        let (today, kind) = (self.today(), *kind);
        let mut sources = self.sources(&screen, what, kind);
        if let Some(words) = &what.within {
            sources.sort_by_key(|source| source.node.index);
            let inside = within(&screen, words, &sources.iter().map(|source| source.node).collect::<Vec<_>>());
            sources.retain(|source| inside.contains(&source.node));
        }
        if let Some(nth) = what.nth.filter(|_| what.role.is_none() && what.name.is_some()) {
            sources = sources.into_iter().skip(nth.saturating_sub(1)).take(1).collect();
        }
        // "Log in to see your balance" is not the balance.
        sources.retain(|source| {
            source.node.control.is_some()
                || source.text.len() > 200
                || Phrase::LoginWall.within(&source.text).is_none()
                || what.role.is_some()
        });
        prefer(&mut sources, |source| !source.node.behind);
        prefer(&mut sources, |source| !is_peripheral(source.node));
        let mut by = Some(Decider::Code);
        if let Some(chosen) = self.effort.chosen.as_ref().and_then(|(print, _)| print.find(&screen)) {
            sources.retain(|source| source.node == chosen);
            by = Some(Decider::Person);
        }
        let differ =
            |sources: &[Shown]| sources.iter().any(|source| source.value(kind, today) != sources[0].value(kind, today));
        if sources.is_empty() || differ(&sources) && self.engine.has_jev() {
            self.dismiss_alert(&screen).await?;
            if let Some(source) = self.judge_source(&screen, what, kind, &sources).await? {
                (sources, by) = (vec![source], None);
            }
        }
        if differ(&sources) {
            return Err(self
                .review(&what.to_string(), &sources.iter().map(|source| source.node).collect::<Vec<_>>())
                .await);
        }
        let Some(source) = sources.first() else {
            self.clear_consent(&screen).await?;
            self.raise_wall(&screen).await?;
            return Err(self.nothing_to_read(&screen, what, kind).await);
        };
        let value = match source.value(kind, today) {
            Ok(Value::String(text)) if self.is_placeholder(&text) => {
                return Err(self.not_yet(format!("{what} is still loading")).await);
            }
            Ok(value) => value,
            Err(Unreadable::Ambiguous(why)) => return failed(format!("{what} cannot be read safely: {why}")),
            Err(Unreadable::Missing) => return Err(self.nothing_to_read(&screen, what, kind).await),
        };
        if let Some(by) = by {
            self.settle_on(by, "read", source.node)?;
        }
        self.keep(into, value, &screen.url, &source.text);
        Ok(())
    }

    fn is_placeholder(&self, text: &str) -> bool {
        !self.effort.is_spent() && (Phrase::Loading.is(text) || matches!(text, "…" | "..."))
    }

    async fn nothing_to_read(&mut self, screen: &Snapshot, what: &Target, kind: ValueKind) -> Halt {
        let labels = screen
            .text()
            .lines()
            .take(2000)
            .map(|line| line.split(':').next().unwrap_or(line))
            .filter(|label| label.len() < 60);
        let nearest = text::nearest(what.name.as_deref().unwrap_or_default(), labels, 5);
        let hint = if nearest.is_empty() {
            String::new()
        } else {
            format!("; the nearest labels are \"{}\"", nearest.join("\", \""))
        };
        self.not_yet(format!("the page shows no {} for {what}{hint}", format!("{kind:?}").to_lowercase())).await
    }

    /// What code alone finds, all equally good.
    fn sources<'s>(&self, screen: &'s Snapshot, what: &Target, kind: ValueKind) -> Vec<Shown<'s>> {
        let unplaced = Target {
            within: None,
            nth: what.nth.filter(|_| what.role.is_some() || what.name.is_none()),
            ..what.clone()
        };
        let matches = |usage| self.matches(screen, &Want::new("read", usage, &unplaced));
        let shown = |nodes: Vec<Node<'s>>| {
            nodes
                .into_iter()
                .filter(|node| node.control().is_none_or(|control| control.kind() != "password"))
                .map(|node| match node.control().and_then(|control| control.value()) {
                    Some(value) => Shown { node, text: value.into() },
                    None => Shown::of(node),
                })
                .collect::<Vec<_>>()
        };
        let (Some(words), None, Some(root)) = (what.name.as_deref(), &what.role, screen.nodes().next()) else {
            return matches(Use::Point).map(|matches| shown(matches.nodes)).unwrap_or_default();
        };
        let fields = matches(Use::Fill);
        let links = matches(Use::Press).filter(|matches| {
            kind == ValueKind::Url && matches.nodes[0].control().is_some_and(|control| control.href.is_some())
        });
        let named_control = fields.iter().chain(&links).find(|matches| matches.grade >= Grade::Near);
        let held = named_control.map(|matches| shown(matches.nodes.clone()));
        if let Some(held) = held.as_ref().filter(|held| held.iter().any(|value| !value.text.is_empty())) {
            return held.clone();
        }
        let is_in_group =
            |node: Node| groups(node).first().is_some_and(|group| text::fit(words, group) > Some(text::Fit::Part));
        let ticked = screen.controls().filter(|(node, control)| control.checked == Some(true) && is_in_group(*node));
        if let ticked @ [(node, _), ..] = &ticked.collect::<Vec<_>>()[..] {
            let names: Vec<_> = ticked.iter().map(|(_, control)| control.name.as_str()).collect();
            return vec![Shown { node: *node, text: names.join(", ") }];
        }
        let today = self.today();
        let readable = |value: &Shown| value.value(kind, today) != Err(Unreadable::Missing);
        let found: Vec<_> = labelled(root, words)
            .into_iter()
            .filter_map(|found| Some((found.strength, found.values.into_iter().find(readable)?)))
            .collect();
        let best = found.iter().map(|(strength, _)| *strength).max();
        // An empty field is the answer, unless the page shows a value under the same label.
        if let Some(held) = held.filter(|_| best < Some(LabelMatch::Label)) {
            return held;
        }
        let is_weak = best < Some(LabelMatch::Loose);
        // A region or an output can be named with no label drawn.
        let named: Vec<_> = screen
            .nodes()
            .filter(|node| !node.label.is_empty() && text::fit(words, &node.label) > Some(text::Fit::Part))
            .map(Shown::of)
            .filter(readable)
            .collect();
        match fields.into_iter().chain(links).next() {
            _ if best < Some(LabelMatch::Label)
                && Phrase::Chosen.within(words).is_some()
                && !chosen_items(screen).is_empty() =>
            {
                let mut groups = chosen_items(screen);
                prefer(&mut groups, |group| {
                    text::likeness(
                        words,
                        &format!("{} {} {}", context(group.node), group.node.name(), group.node.class),
                    ) > 0.0
                });
                groups
            }
            _ if is_weak && !named.is_empty() => named,
            Some(matches) if is_weak => shown(matches.nodes),
            _ if best == Some(LabelMatch::Sentence) && self.engine.has_jev() => Vec::new(),
            _ => found.into_iter().filter(|(strength, _)| Some(*strength) == best).map(|(_, value)| value).collect(),
        }
    }

    /// Asks which of `among` holds the value, or with none of those, which line or field of the page does.
    async fn judge_source<'s>(
        &mut self,
        screen: &'s Arc<Snapshot>,
        what: &Target,
        kind: ValueKind,
        among: &[Shown<'s>],
    ) -> Result<Option<Shown<'s>>> {
        let mut offered: Vec<(String, Shown)> =
            among.iter().map(|source| (context(source.node), source.clone())).collect();
        if offered.is_empty() {
            let mut above = "";
            for line in lines(screen).filter(|line| !line.node().behind) {
                let own = line
                    .pieces()
                    .next()
                    .map(|(_, piece)| piece.end)
                    .filter(|end| *end < line.text.len() && line.text[*end..].contains(char::is_numeric));
                let cut = line.text.find(": ").map(|at| at + 1).or(own).filter(|at| *at <= 60);
                let (label, value) = cut.map_or((above, line.text), |at| line.text.split_at(at));
                offered.push((text::clip(label, 60), Shown { node: line.holder(), text: value.trim().into() }));
                above = line.text;
            }
            let fields =
                screen.usable().filter(|(_, control)| control.kind() != "password").filter_map(|(node, control)| {
                    Some((control.name.clone(), Shown { node, text: control.value()?.into() }))
                });
            offered.extend(
                fields.chain(
                    chosen_items(screen).into_iter().map(|group| ("the checked or selected items".into(), group)),
                ),
            );
        }
        let (today, about) = (self.today(), what.name.clone().unwrap_or_default());
        let inside = what.within.as_ref().map(|words| {
            within(screen, words, &screen.nodes().filter(|node| node.subtree().len() < 20).collect::<Vec<_>>())
        });
        offered.retain(|(label, source)| {
            !source.text.is_empty()
                && Phrase::LoginWall.within(label).or(Phrase::LoginWall.within(&source.text)).is_none()
                && source.value(kind, today) != Err(Unreadable::Missing)
                && inside.as_ref().is_none_or(|inside| inside.contains(&source.node))
        });
        offered.sort_by_cached_key(|(label, source)| {
            std::cmp::Reverse(
                ((text::likeness(&about, label) + text::likeness(&about, &text::clip(&source.text, 200)) / 2.0)
                    * 1000.0) as u32,
            )
        });
        offered.truncate(MAX_SOURCES);
        if offered.is_empty() {
            return Ok(None);
        }
        let choice = |(at, (label, source)): (usize, &(String, Shown))| {
            let description =
                serde_json::json!({"value": text::clip(&self.masker.mask(&source.text), 160), "after": label});
            Choice { name: label.clone(), ..plain_choice(&format!("t{at}"), description) }
        };
        let choices =
            offered.iter().enumerate().map(choice).chain([plain_choice(NONE, "The page does not show it")]).collect();
        let ask = format!("Which text is the value of this, and not merely its label: {what}");
        let request = Request {
            state: self.shared_state(screen),
            questions: vec![Question::choice("target", ask, choices).about(about)],
            image: None,
        };
        let answers = self.consult(request, Reuse::SameOptions).await?;
        let chosen = answers.choice("target").filter(|chosen| chosen.probability >= LIKELY);
        let source = chosen
            .and_then(|chosen| offered.get(chosen.id.strip_prefix('t')?.parse::<usize>().ok()?))
            .map(|(_, source)| source.clone());
        self.note_judgement(
            "read",
            source.as_ref().map(|source| describe::title(source.node)),
            chosen.map(|chosen| chosen.probability),
            &answers,
        )?;
        Ok(source)
    }
}
