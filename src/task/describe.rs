//! Steps in words, for statuses, the journal and models. Typed text is left out.

use std::fmt::{self, Display, Formatter};

use super::{Action, Condition, Edge, Step, Target};

fn joined(parts: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(separator)
}

/// `words` and the value, or nothing.
fn clause(words: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!(" {words} {value}")).unwrap_or_default()
}

impl Action {
    /// The step's key on the wire.
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Do(_) => "do",
            Self::Open(_) => "open",
            Self::Back {} => "back",
            Self::Click(_) => "click",
            Self::Hover(_) => "hover",
            Self::Enter(_) => "enter",
            Self::Choose(_) => "choose",
            Self::Check(_) => "check",
            Self::Uncheck(_) => "uncheck",
            Self::Press(_) => "press",
            Self::Scroll(_) => "scroll",
            Self::Drag(_) => "drag",
            Self::Upload(_) => "upload",
            Self::Download(_) => "download",
            Self::Pick(_) => "pick",
            Self::Read(_) => "read",
            Self::Extract(_) => "extract",
            Self::Verify(_) => "verify",
            Self::WaitFor(_) => "wait_for",
            Self::If(_) => "if",
            Self::RepeatUntil(_) => "repeat_until",
            Self::ForEach(_) => "for_each",
            Self::StopBefore(_) => "stop_before",
        }
    }
}

impl Display for Step {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        self.action.fmt(formatter)
    }
}

impl Display for Action {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let object = match self {
            Self::Do(words) => return formatter.write_str(words),
            Self::Back {} => return formatter.write_str("go back"),
            Self::Open(text) | Self::Press(text) => text.clone(),
            Self::Click(target) | Self::Hover(target) | Self::StopBefore(target) => target.to_string(),
            Self::Check(target) | Self::Uncheck(target) => target.to_string(),
            Self::Enter(slots) => joined(slots.iter().map(|slot| &slot.field), ", "),
            Self::Choose(choose) => joined(&choose.options, ", ") + &clause("in", choose.what.as_ref()),
            Self::Scroll(scroll) => {
                let edge = if scroll.to == Edge::Top { "top" } else { "bottom" };
                format!("to the {edge}{}", clause("of", scroll.within.as_ref()))
            }
            Self::Drag(drag) => format!("{} to {}", drag.what, drag.to),
            Self::Upload(upload) => format!("a file to {}", upload.to),
            Self::Download(download) => download.what.to_string(),
            Self::Pick(pick) => {
                let texts = |texts: &[String]| (!texts.is_empty()).then(|| texts.join(", "));
                let clauses = [
                    clause("having", texts(&pick.having)),
                    clause("without", texts(&pick.without)),
                    clause("where", pick.filter.as_ref()),
                    clause("by", pick.by.as_ref()),
                    clause("and press", pick.press.as_ref()),
                ];
                format!("from {}{}", pick.from, clauses.concat())
            }
            Self::Read(read) => read.what.to_string(),
            Self::Extract(extract) => extract.what.clone(),
            Self::Verify(condition) | Self::WaitFor(condition) => condition.to_string(),
            Self::If(branch) => branch.condition.to_string(),
            Self::RepeatUntil(repeat) => repeat.condition.to_string(),
            Self::ForEach(each) => format!("{} in {}", each.item, each.list),
        };
        write!(formatter, "{} {object}", self.keyword().replace('_', " "))
    }
}

impl Display for Target {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let what = match (&self.name, &self.role) {
            (Some(name), Some(role)) => format!("the {name} {role}"),
            (Some(name), None) => name.clone(),
            (None, role) => format!("the {}", role.as_deref().unwrap_or("control")),
        };
        write!(formatter, "{what}{}{}", clause("number", self.nth), clause("in", self.within.as_ref()))
    }
}

impl Display for Condition {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match self {
            Self::Judged(words) => formatter.write_str(words),
            Self::Text(text) => write!(formatter, "the text \"{text}\""),
            Self::Url(part) => write!(formatter, "an address with \"{part}\""),
            Self::Control(target) => write!(formatter, "the control \"{target}\""),
            Self::Not(inner) => write!(formatter, "not {inner}"),
            Self::All(parts) => write!(formatter, "({})", joined(parts, " and ")),
            Self::Any(parts) => write!(formatter, "({})", joined(parts, " or ")),
        }
    }
}
