//! `choose`: an option by its label, whether it is in a native select, behind a widget or already on show.

use super::pointer::set_state;
use super::widget::{Remainder, choose_in, fill};
use crate::dom::calendar::months;
use crate::dom::fields::iso_date;
use crate::dom::markup::is_in_marked;
use crate::dom::matching::Use;
use crate::dom::options::{ends_of_range, is_range, option_among, selects_meant, shown_option};
use crate::dom::verdict::Verdict;
use crate::dom::{Control, Field, Found, Node};
use crate::engine::actor::input::Purpose;
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::Context;
use crate::engine::resolve::target::{Resolved, Want, locate, matches};
use crate::engine::safety::gate::RiskSource;
use crate::page::Patience;
use crate::task::{Choose, Decider, Target};

/// What is left to do, and whether that settles every option or only the one in hand.
#[derive(Default)]
pub struct Choosing(Option<(Remainder, bool)>);

pub async fn choose(cx: &mut Context<'_, '_>, step: &Choose, Choosing(underway): &mut Choosing) -> Attempt {
    if let Some((remainder, settles_all)) = underway {
        remainder.attempt(cx).await?;
        let settles_all = *settles_all;
        *underway = None;
        return if settles_all { Ok(()) } else { Err(cx.finish_part()) };
    }
    let (mut all, is_range) = (step.options.clone(), is_range(&step.options));
    if is_range {
        // A picker starts afresh on a day before its first.
        all.sort();
    }
    let Some(options @ [option, ..]) = all.get(cx.position().parts_done()..) else { return Ok(()) };
    let (snapshot, what) = (cx.look(Patience::Brief).await?, step.what.as_ref());
    let is_widget = |control: &Control| control.field.is_some() || control.expanded.is_some() || control.operates_page;
    let named = what.and_then(|what| matches(cx.ownership(), &snapshot, &Want::new("choose", Use::Choose, what)));
    let ends = what.filter(|_| is_range).map(|what| ends_of_range(&snapshot, what)).unwrap_or_default();
    if let Some(end) = ends.get(cx.position().parts_done()) {
        cx.task.journal.settle_on(Decider::Code, "choose", *end, "it is that end of the range")?;
        *underway = fill(cx, &Found::new(&snapshot, *end), option, false).await?.map(|remainder| (remainder, false));
        return Err(if underway.is_some() { Unfinished::Progress } else { cx.finish_part() });
    }
    let names_widget = named.is_some_and(|named| named.nodes[0].control().is_some_and(is_widget));
    if !cx.position().is_move() && !names_widget {
        if let Verdict::Sure(shown, evidence) = shown_option(&snapshot, what, option, cx.task.today())
            && what.is_none_or(|what| is_in_marked(shown, what))
        {
            cx.task.journal.settle_on(Decider::Code, "choose", shown, evidence)?;
            let source = if cx.position().is_written() { RiskSource::Unjudged } else { RiskSource::Words };
            set_state(cx, Resolved { found: Found::new(&snapshot, shown), source, point: None }, true, Purpose::Middle)
                .await?;
            return Err(cx.finish_part());
        }
        if let Some(date) = iso_date(option).filter(|_| !months(&snapshot).is_empty()) {
            *underway = Some((Remainder::Day(date), false));
            return Err(Unfinished::Progress);
        }
    }

    let offers =
        |node: Node, field: &Field| option_among(field, option, node.language(), cx.task.today()).sure().is_some();
    let selects = snapshot
        .usable()
        .filter(|(node, control)| !names_widget && control.field.as_deref().is_some_and(|field| offers(*node, field)));
    let mut selects: Vec<_> = selects.map(|(node, _)| node).collect();
    if let Some(what) = what {
        let words = what.name.as_deref().filter(|_| what.within.is_none() && !what.uses_markup());
        selects = words.map(|words| selects_meant(words, &selects)).unwrap_or_default();
        if let Some(nth) = what.nth {
            selects = selects.into_iter().skip(nth.saturating_sub(1)).take(1).collect();
        }
    }
    let widget = match (what, &selects[..]) {
        (_, [select]) => Found::new(&snapshot, *select),
        (Some(what), _) => locate(cx, &Want::new("choose", Use::Choose, what)).await?.found,
        (None, _) => {
            let resolved = locate(cx, &Want::new("choose", Use::Toggle, &Target::named(option))).await?;
            set_state(cx, resolved, true, Purpose::Middle).await?;
            return Err(cx.finish_part());
        }
    };
    *underway = choose_in(cx, &widget, options).await?.map(|remainder| (remainder, true));
    if underway.is_some() { Err(Unfinished::Progress) } else { Ok(()) }
}
