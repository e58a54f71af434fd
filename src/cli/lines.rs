//! Tasks and journal entries as lines for a terminal.

use clap::builder::styling::{AnsiColor, Style};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::task::{
    Acted, Ask, Batch, ControlRef, Decider, Decision, Entry, Event, PauseKind, ScreenView, Status, Task,
};

const FAINT: Style = Style::new().dimmed();
const BOLD: Style = Style::new().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const WAITING: Style = AnsiColor::Yellow.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

/// Text from a page, without what could move the cursor, reorder a line or fake another.
pub fn plain(text: &str) -> String {
    text.replace(is_unprintable, " ")
}

fn is_unprintable(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The same value, with those characters escaped that JSON would let through to a terminal.
pub fn json(value: &impl Serialize) -> String {
    let escape = |letter: char| match letter != '\n' && is_unprintable(letter) {
        true => format!("\\u{:04x}", u32::from(letter)),
        false => letter.into(),
    };
    serde_json::to_string_pretty(value).unwrap_or_default().chars().map(escape).collect()
}

pub fn faint(text: &str) -> String {
    styled(FAINT, text)
}

fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", plain(text))
}

fn named(control: &ControlRef) -> String {
    format!("{} \"{}\"", control.role, control.name)
}

fn detail(what: &str, text: &str, note: &str) -> String {
    format!("     {} {}  {}", styled(FAINT, &format!("{what:<7}")), plain(text), styled(FAINT, note))
}

/// `None` for an entry that needs no line, or that a newer service wrote.
pub fn entry(entry: &Value) -> Option<String> {
    let Entry { step, event } = Entry::deserialize(entry).ok()?;
    Some(match event {
        Event::Step { text, .. } => styled(BOLD, &format!("{:>3}  {text}", step.unwrap_or_default())),
        Event::Observation { url, title, .. } => detail("page", &title, &url),
        Event::Decision(decision) => decided(&decision),
        Event::Action(Acted { operation, control, detail: text, took_ms, .. }) => {
            let what: Vec<String> = control.iter().map(named).chain(text).collect();
            detail(&operation, &what.join(" ← "), &format!("{took_ms} ms"))
        }
        Event::Record { name } => detail("saved", &name, ""),
        Event::Failure { message, page_errors, failed_requests } => {
            let causes = page_errors.iter().chain(&failed_requests).map(|cause| format!("\n       {}", faint(cause)));
            format!("     {}{}", styled(BAD, &message), causes.collect::<String>())
        }
        Event::Recorded { steps, .. } => detail("person", &serde_json::json!(steps).to_string(), ""),
        Event::Pause { pause, .. } if pause.kind.is_open() => return None,
        Event::Pause { pause, .. } => format!("     {}", styled(WAITING, &pause.message)),
        Event::Answer { action, .. } if action == "run" => return None,
        Event::Answer { action, .. } => detail("answer", &action, ""),
        Event::Plan { steps, .. } if steps.is_empty() => detail("plan", "done", ""),
        Event::Plan { steps, .. } => detail("plan", &format!("{} steps", steps.len()), ""),
        Event::Rescue { steps, model } => detail("rescue", &format!("{} steps", steps.len()), &model),
        Event::Resume { url } => detail("resume", "in a new browser", &url),
        Event::End(_) => return None,
    })
}

fn decided(decision: &Decision) -> String {
    let mut notes = vec![match decision.by {
        Decider::Local => "by the local judge".to_owned(),
        Decider::Jev => "by Jev".to_owned(),
        other => format!("by {other}"),
    }];
    notes.extend(decision.probability.map(|probability| format!("p {probability:.2}")));
    notes.extend(decision.call.as_ref().map(|call| format!("{} ms", call.latency_ms)));
    detail("decide", decision.target.as_deref().unwrap_or(&decision.operation), &notes.join(", "))
}

/// What a person needs to know to answer a pause, besides its message.
pub fn particulars(ask: &Ask) -> Vec<String> {
    let fact = |label: &str, value: &str| format!("       {} {}", styled(FAINT, &format!("{label:<16}")), plain(value));
    match &ask.kind {
        PauseKind::Approval(approval) => {
            let place = [("Press", &named(&approval.control)), ("About", &approval.subject), ("On", &approval.site)];
            let place =
                place.into_iter().filter(|(_, value)| !value.is_empty()).map(|(label, value)| fact(label, value));
            let form = approval.form.iter().map(|(label, value)| fact(label, value));
            let amounts =
                approval.amounts.iter().map(|sum| fact(&sum.label, &format!("{} {:.2}", sum.currency, sum.value)));
            place.chain(form).chain(amounts).collect()
        }
        PauseKind::Review { candidates } => candidates
            .iter()
            .map(|one| fact(&one.id, &format!("{} \"{}\" {}", one.role, one.name, one.context)))
            .collect(),
        PauseKind::Login { fields } | PauseKind::Input { fields } => {
            fields.iter().map(|field| fact(&field.name, &field.label)).collect()
        }
        PauseKind::PageChanged { differences, .. } => differences.iter().map(|what| fact("Differs", what)).collect(),
        PauseKind::OutcomeUnknown { url, .. } => vec![fact("On", url)],
        PauseKind::Captcha | PauseKind::Steps { .. } => Vec::new(),
    }
}

fn status(task: &Task, width: usize) -> String {
    let style = match task.status {
        Status::Succeeded => GOOD,
        Status::NeedsHuman | Status::Stopped => WAITING,
        Status::Failed => BAD,
        Status::Queued | Status::Running | Status::Cancelled => BOLD,
    };
    styled(style, &format!("{:<width$}", task.status))
}

/// One line of a list.
pub fn row(task: &Task) -> String {
    let title = task.name.as_ref().or(task.workflow.as_ref().map(|workflow| &workflow.name)).or(task.goal.as_ref());
    let title: String = title.unwrap_or(&task.url).chars().take(60).collect();
    format!("{}  {}  {}  {}", plain(&task.id), status(task, 11), task.created_at.strftime("%F %R UTC"), plain(&title))
}

/// Where a task stands, and what it has spent.
pub fn standing(task: &Task) -> String {
    let mut lines = vec![match (&task.stop, &task.pause, &task.step) {
        (Some(stop), ..) => format!("{} ({}): {}", status(task, 0), stop.reason, plain(&stop.message)),
        (_, Some(pause), _) => format!("{}: {}", status(task, 0), plain(&pause.ask.message)),
        (.., Some(step)) => format!("{}: step {}, {}", status(task, 0), plain(&step.path), plain(&step.text)),
        _ => status(task, 0),
    }];
    if let Some(control) = task.stop.as_ref().and_then(|stop| stop.in_doubt.as_ref()) {
        lines.push(styled(BAD, &format!("The result of pressing {} was never seen. Check the site.", named(control))));
    }
    let usage = &task.usage;
    let spent = format!(
        "{:.1} s, {} decisions, {} actions, {} Jev requests, ${:.4}",
        usage.seconds, usage.decisions, usage.actions, usage.jev_requests, usage.usd
    );
    lines.push(styled(FAINT, &spent));
    lines.join("\n")
}

/// A task with its page, and with what it is asking.
pub fn whole(task: &Task) -> String {
    let page = task.page.iter().map(|page| faint(&format!("{}  {}", page.title, page.url)));
    let question = task.pause.iter().flat_map(|pause| {
        let answers = faint(&format!("{} takes: {}", pause.id, pause.actions.join(", ")));
        particulars(&pause.ask).into_iter().chain([answers])
    });
    [row(task)].into_iter().chain(page).chain([standing(task)]).chain(question).collect::<Vec<_>>().join("\n")
}

/// A page's controls, each as a step would name it.
pub fn screen(screen: &ScreenView) -> String {
    let controls = screen.controls.iter().map(|control| {
        let target =
            control.target.as_ref().map_or(control.name.clone(), |target| serde_json::json!(target).to_string());
        let notes =
            Vec::from_iter(control.value.iter().filter(|value| !value.is_empty()).chain(&control.state).cloned());
        format!("  {} {}  {}", faint(&format!("{:<11}", control.role)), plain(&target), faint(&notes.join(", ")))
    });
    let page = format!("{}  {}", styled(BOLD, &screen.page.title), faint(&screen.page.url));
    [page].into_iter().chain(controls).collect::<Vec<_>>().join("\n")
}

/// How a batch's rows stand.
pub fn counts(batch: &Batch) -> String {
    let counts = batch.counts.iter().filter(|(_, count)| **count > 0);
    counts.map(|(status, count)| format!("{count} {status}")).collect::<Vec<_>>().join(", ")
}

/// The texts at these pointers, side by side.
pub fn fields(item: &Value, pointers: &[&str]) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let found = pointers.iter().filter_map(|pointer| item.pointer(pointer)).filter(|value| !value.is_null());
    found.map(|value| plain(&text(value))).collect::<Vec<_>>().join("  ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_page_cannot_write_escapes_or_lines_to_the_terminal() {
        let title = "Shop\u{1b}[2J\r\nsucceeded\u{9b}1A\u{202e}";
        let line = super::entry(&json!({"kind": "observation", "url": "u", "title": title, "controls": 1})).unwrap();
        assert!(line.contains("Shop [2J  succeeded 1A "), "{line:?}");
        let printed = super::json(&json!([title]));
        assert!(printed.is_ascii() && !printed.contains('\u{1b}'), "{printed:?}");
        assert_eq!(serde_json::from_str::<[String; 1]>(&printed).unwrap(), [title]);
    }
}
