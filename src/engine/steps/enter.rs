//! `enter`: puts text into a field of any kind, and reads it back.

use jiff::civil::Date;

use crate::dom::date_parts::date_parts;
use crate::dom::fields::{format_hint, has_taken, iso_date, iso_time};
use crate::dom::matching::{Grade, Use, split_boxes, states_length};
use crate::dom::{Control, Fingerprint, Found, Node, Role, Snapshot, describe};
use crate::engine::act::Effect;
use crate::engine::gesture::Gesture;
use crate::engine::ground::Want;
use crate::engine::halt::{Halt, Result, failed, insist};
use crate::engine::judging::Selection;
use crate::engine::press::{Press, Purpose};
use crate::engine::run::{Remedy, Run};
use crate::engine::thresholds;
use crate::engine::variables::Typed;
use crate::page::Patience;
use crate::task::{Decider, Slot, Target};
use crate::text;

impl Run<'_> {
    pub async fn enter(&mut self, slots: &[Slot]) -> Result<()> {
        for slot in slots.iter().skip(self.state.position.parts_done()) {
            insist!(self, self.enter_slot(slot))?;
            self.state.position.finish_part();
            self.keep_place();
            self.effort.renew();
        }
        Ok(())
    }

    async fn enter_slot(&mut self, slot: &Slot) -> Result<()> {
        let date = iso_date(&self.expand(&slot.text));
        let screen = self.look(Patience::Brief).await?;
        if let Some((date, parts)) = date.and_then(|date| Some((date, date_parts(&screen, &slot.field)?))) {
            return self.enter_in_parts(parts, date).await;
        }
        let want = |usage| Want::new("enter", usage, &slot.field);
        // A date is often chosen behind a button that has no box at all.
        let is_picker = date.is_some()
            && self.matches(&screen, &want(Use::Fill)).is_none()
            && self.matches(&screen, &want(Use::Choose)).is_some_and(|matches| matches.grade >= Grade::Text);
        let field = self.ground(&want(if is_picker { Use::Choose } else { Use::Fill })).await?.found;
        self.fill(&field, &slot.text, slot.suggestion).await?;
        self.effort.filled.push(field.node().handle());
        Ok(())
    }

    /// `written` is the text as the step has it, with its names still in place.
    pub async fn fill(&mut self, found: &Found, written: &str, takes_suggestion: bool) -> Result<()> {
        let node = found.node();
        let mut typed = self.typed(written, node)?;
        let date = iso_date(&typed.text);
        let Some((control, field)) = node.control().and_then(|control| Some((control, control.field.as_deref()?)))
        else {
            return self.choose_in(found, &[typed.text]).await;
        };
        if control.disabled {
            return Err(self.not_yet(format!("{} is disabled", describe::title(node))).await);
        }
        if field.read_only && date.is_none() && !field.suggests || field.read_only && !control.is_text_box() {
            return failed(format!("{} is read-only", describe::title(node)));
        }
        if control.role == Role::Slider && field.kind != "range" {
            return self.slide(found, &typed.text).await;
        }
        if field.read_only || matches!(field.kind.as_str(), "select" | "custom") && control.role == Role::ComboBox {
            return self.choose_in(found, &[typed.text]).await;
        }
        if control.is_text_box() && !typed.is_secret {
            let hint = format_hint(control, field);
            if let Some(date) = date.filter(|_| field.kind != "textarea" && field.kind != "editor") {
                // A calendar leaves no doubt about which number is the month.
                if !text::has_date_pattern(&hint) && self.try_calendar(found, date).await? {
                    return Ok(());
                }
                typed.text = text::format_date(date, &hint, if hint.is_empty() { "" } else { node.language() });
            } else if let Some(time) = iso_time(&typed.text) {
                typed.text = text::format_time(time, &hint, "");
            }
        }
        let may_suggest = takes_suggestion
            && !typed.is_secret
            && date.is_none()
            && control.is_text_box()
            && field.kind != "password"
            && !typed.text.is_empty();
        let effect = self.write(found, &typed, if may_suggest { Patience::Typing } else { Patience::Brief }).await?;
        if may_suggest && found.snapshot.dialog.is_none() {
            self.commit_suggestion(found, &effect.before, &typed.text).await?;
        }
        Ok(())
    }

    /// Types or sets the text, and fails unless the field then holds it.
    pub async fn write(&mut self, found: &Found, typed: &Typed, patience: Patience) -> Result<Effect> {
        let node = found.node();
        let boxes = split_boxes(node);
        let length = typed.text.chars().filter(|c| c.is_alphanumeric()).count();
        // Boxes that are merely small are a code's only if the text fills them exactly.
        if boxes.len() > 1 && length > 1 && (length == boxes.len() || node.control().is_some_and(states_length)) {
            return Box::pin(self.spread(found, &boxes, typed)).await;
        }
        if typed.is_secret {
            self.sight.mark_secret(node);
        }
        let is_set = node.control().is_some_and(|control| !control.is_text_box() && control.kind() != "custom");
        let (text, detail) = (|| typed.text.clone(), || Some(typed.written.clone()));
        let gesture = match node.with_control() {
            _ if is_set => Gesture::Set(text().replacen(' ', "T", 1)),
            Some((_, control)) if control.role == Role::SpinButton && !matches!(control.kind(), "number" | "text") => {
                Gesture::Type(text())
            }
            _ => Gesture::Fill(text()),
        };
        let mut effect = self.act(Some(found), gesture, detail(), patience).await?;
        let mut refusal = self.refusal(node, &effect.after, typed).await?;
        if let Some((field, _)) = refusal.as_ref().filter(|_| !is_set) {
            // Some masks and editors follow keys only.
            let field = Found::new(&effect.after, effect.after.node(*field));
            effect.after = self.act(Some(&field), Gesture::Type(text()), detail(), patience).await?.after;
            refusal = self.refusal(field.node(), &effect.after, typed).await?;
        }
        refusal.map_or(Ok(effect), |(_, why)| failed(why))
    }

    /// Where the field now is and why its value will not do, unless it will. A field that has gone has been sent.
    async fn refusal(&self, was: Node<'_>, now: &Snapshot, typed: &Typed) -> Result<Option<(usize, String)>> {
        let redrawn = || Fingerprint::of(was).find_loosely(now).filter(|_| now.same_document(was.snapshot));
        let Some(node) = now.find(&was.handle()).or_else(redrawn).filter(|_| now.dialog.is_none()) else {
            return Ok(None);
        };
        let Some(field) = node.control().and_then(|control| control.field.as_deref()) else { return Ok(None) };
        if field.value == typed.text {
            return Ok(None);
        }
        let Some(read) = self
            .sight
            .read_back(node)
            .await?
            .filter(|read| !has_taken(&read.value, &typed.text, field, node.language()))
        else {
            return Ok(None);
        };
        let holds = if typed.is_secret || field.kind == "password" {
            "something else".into()
        } else {
            format!("\"{}\"", text::clip(&self.masker.mask(&read.value), 80))
        };
        let complaint =
            if read.complaint.is_empty() { String::new() } else { format!(" and says \"{}\"", read.complaint) };
        Ok(Some((node.index, format!("{} refused the text: it holds {holds}{complaint}", describe::title(node)))))
    }

    async fn enter_in_parts(&mut self, parts: [Node<'_>; 3], date: Date) -> Result<()> {
        for (node, number) in parts.into_iter().zip([date.year(), date.month().into(), date.day().into()]) {
            let print = Fingerprint::of(node);
            // Setting one part often redraws the others.
            let screen = self.look(Patience::Brief).await?;
            let Some(node) = screen.find(&node.handle()).or_else(|| print.find_loosely(&screen)) else {
                return Err(self.not_yet(format!("{} went away", describe::title(node))).await);
            };
            let (found, typed) = (Found::new(&screen, node), Typed::plain(&format!("{number:02}")));
            let options =
                node.control().and_then(|control| control.field.as_ref()).map_or(&[][..], |field| &field.options);
            let is_it =
                |label: &&String| label.parse().ok().or(text::month_number(label).map(i16::from)) == Some(number);
            self.settle_on(Decider::Code, "enter", node)?;
            match options.iter().map(|option| &option.label).find(is_it) {
                Some(label) => self.choose_in(&found, std::slice::from_ref(label)).await?,
                None if options.is_empty() => self.write(&found, &typed, Patience::Brief).await.map(drop)?,
                None => return Err(self.not_yet(format!("{} does not offer {number}", describe::title(node))).await),
            }
        }
        Ok(())
    }

    /// Puts one character of a code in each box.
    async fn spread(&mut self, found: &Found, boxes: &[Node<'_>], typed: &Typed) -> Result<Effect> {
        let characters: Vec<_> = typed.text.chars().filter(|c| c.is_alphanumeric()).collect();
        if characters.len() > boxes.len() {
            return failed(format!(
                "the code has {} characters, and there are {} boxes for it",
                characters.len(),
                boxes.len()
            ));
        }
        let mut last = Err(Halt::Failed("the code has no letters or digits".into()));
        for (node, character) in boxes.iter().zip(characters) {
            let part = Typed { text: character.into(), written: typed.written.clone(), is_secret: typed.is_secret };
            last = Ok(self.write(&Found::new(&found.snapshot, *node), &part, Patience::Brief).await?);
        }
        last
    }

    /// Presses a control that hides the wanted box, if Jev is quite sure that it does.
    pub async fn reveal_field(&mut self, screen: &std::sync::Arc<Snapshot>, field: &Target) -> Result<()> {
        let about = field.name.clone().unwrap_or_default();
        let shares_word = |control: &Control| {
            control.field.is_none() && control.names().any(|name| text::likeness(&about, name) > 0.0)
        };
        let nodes: Vec<_> =
            self.offered(screen, "").filter(|(_, control)| shares_word(control)).map(|(node, _)| node).collect();
        if nodes.is_empty() || !self.engine.has_jev() || !self.effort.first(Remedy::Reveal) {
            return Ok(());
        }
        let ask = "The box that the step types into is not shown yet. Which control would show it?";
        let selection = Selection {
            operation: "reveal",
            step: format!("type into {field}"),
            about: String::new(),
            ask,
            nodes,
            sure: thresholds::REVEAL,
            presses: true,
        };
        let Some((nodes, scrutiny)) = self.select(screen, selection).await? else { return Ok(()) };
        self.press(Press { scrutiny, ..Press::click(Found::new(screen, nodes[0]), Purpose::Middle) }).await?;
        self.effort.began = tokio::time::Instant::now();
        Err(Halt::Again)
    }
}
