//! Questions at the terminal. Answers are lines of standard input, so a script can give them too.

use std::io::{IsTerminal, stdin};
use std::sync::LazyLock;

use anstream::{eprint, eprintln};
use nix::sys::termios::{FlushArg, LocalFlags, SetArg, Termios, tcflush, tcgetattr, tcsetattr};
use serde_json::{Map, Value, json};
use tokio::sync::{Mutex, mpsc};

use super::lines::plain;
use super::task_file;
use crate::task::{AskedField, Pause, PauseKind};

/// Read by a thread of its own, because the runtime would wait for a blocked read before letting the process exit.
static TYPED: LazyLock<Mutex<mpsc::Receiver<String>>> = LazyLock::new(|| {
    if stdin().is_terminal() {
        let _ = tcflush(stdin(), FlushArg::TCIFLUSH);
    }
    let (send, lines) = mpsc::channel(64);
    std::thread::spawn(move || stdin().lines().map_while(Result::ok).try_for_each(|line| send.blocking_send(line)));
    Mutex::new(lines)
});

/// `None` when input has ended.
pub async fn ask(question: &str, hidden: bool) -> Option<String> {
    let _quiet = hidden.then(EchoOff::begin);
    let mut typed = TYPED.lock().await;
    // What a person typed before seeing this question is no answer to it, least of all to an approval.
    while stdin().is_terminal() && typed.try_recv().is_ok() {}
    eprint!("     {} ", plain(question));
    let line = typed.recv().await;
    if line.is_none() || !stdin().is_terminal() {
        eprintln!();
    }
    line
}

/// Gives the terminal back as it was, even if the question is abandoned.
struct EchoOff(Termios);

impl EchoOff {
    fn begin() -> Option<Self> {
        let before = tcgetattr(stdin()).ok()?;
        let mut quiet = before.clone();
        quiet.local_flags.remove(LocalFlags::ECHO);
        quiet.local_flags.insert(LocalFlags::ECHONL);
        tcsetattr(stdin(), SetArg::TCSANOW, &quiet).ok().map(|()| Self(before))
    }
}

impl Drop for EchoOff {
    fn drop(&mut self) {
        let _ = tcsetattr(stdin(), SetArg::TCSANOW, &self.0);
    }
}

/// The body of an answer, or `None` if nobody is there to give one.
pub async fn answer(pause: &Pause) -> Option<Value> {
    if let PauseKind::Login { fields } | PauseKind::Input { fields } = &pause.ask.kind
        && let Some(values) = values(fields).await?
    {
        return Some(json!({"action": "provide", "values": values}));
    }
    if let PauseKind::Steps { .. } = pause.ask.kind {
        return steps(pause).await;
    }
    let candidates: Vec<&str> = match &pause.ask.kind {
        PauseKind::Review { candidates } => candidates.iter().map(|candidate| candidate.id.as_str()).collect(),
        _ => Vec::new(),
    };
    let actions = pause.actions.iter().map(String::as_str).filter(|action| !["provide", "choose"].contains(action));
    let choices: Vec<&str> = candidates.iter().copied().chain(actions).collect();
    Some(match choose(&format!("{}?", choices.join(" / ")), &choices).await? {
        id if candidates.contains(&id) => json!({"action": "choose", "candidate": id}),
        action => json!({"action": action}),
    })
}

/// Asks until the reply is one of the choices.
pub async fn choose<'a>(question: &str, choices: &[&'a str]) -> Option<&'a str> {
    loop {
        if let Some(choice) = chosen(&ask(question, false).await?.trim().to_lowercase(), choices) {
            return Some(choice);
        }
    }
}

async fn steps(pause: &Pause) -> Option<Value> {
    let words = Vec::from_iter(pause.actions.iter().map(String::as_str).filter(|action| *action != "run"));
    loop {
        match ask(&format!("a step / {}?", words.join(" / ")), false).await?.trim() {
            "" => {}
            word if words.contains(&word) => return Some(json!({"action": word})),
            step => match task_file::step(step) {
                Ok(step) => return Some(json!({"action": "run", "steps": [step]})),
                Err(error) => eprintln!("     {}", plain(&error.to_string())),
            },
        }
    }
}

/// The inner `None` means that a field was left empty, to answer in another way.
async fn values(fields: &[AskedField]) -> Option<Option<Map<String, Value>>> {
    let mut values = Map::new();
    for field in fields {
        match ask(&format!("{}:", field.label), field.secret).await? {
            text if text.is_empty() => return Some(None),
            text => values.insert(field.name.clone(), text.into()),
        };
    }
    Some((!values.is_empty()).then_some(values))
}

/// A choice is typed whole, or by a beginning that only it has. Yes and no answer an approval.
fn chosen<'a>(typed: &str, choices: &[&'a str]) -> Option<&'a str> {
    let typed = match typed {
        "" => return None,
        "y" | "yes" if choices.contains(&"approve") => "approve",
        "n" | "no" if choices.contains(&"approve") => "decline",
        other => other,
    };
    let begun: Vec<&str> = choices.iter().copied().filter(|choice| choice.starts_with(typed)).collect();
    choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(typed)).or((begun.len() == 1).then(|| begun[0]))
}

#[cfg(test)]
mod tests {
    use super::chosen;

    #[test]
    fn only_a_clear_reply_chooses() {
        let approval = ["approve", "continue", "decline"];
        assert_eq!(chosen("y", &approval), Some("approve"));
        assert_eq!(chosen("d", &approval), Some("decline"));
        assert_eq!(chosen("", &["approve"]), None);
        assert_eq!(chosen("yes", &["retry", "continue", "decline"]), None);
        assert_eq!(chosen("c1", &["c1", "c12"]), Some("c1"));
        assert_eq!(chosen("c", &["c1", "c12"]), None);
    }
}
