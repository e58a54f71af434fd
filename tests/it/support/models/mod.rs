//! Loopback stand-ins for Jev and for a chat LLM. They speak the wire, and show nothing about how real models judge.
//! The library's unit tests include this folder too, so it uses nothing else of the tests.
#![allow(dead_code, unused_imports, reason = "each of the two test binaries uses a part")]

mod jev;
mod llm;
mod server;

pub use jev::{Asked, Belief, Jev};
pub use llm::Llm;
pub use server::Canned;

/// Settings as a config, through the real flags and with the real environment left out.
pub fn config<T: clap::Args>(settings: &[(&str, String)]) -> T {
    let command = T::augment_args(clap::Command::new("errand").args_override_self(true));
    let flag = |(name, value): &(&str, String)| {
        let argument = command.get_arguments().find(|argument| argument.get_env().is_some_and(|env| env == *name));
        format!("--{}={value}", argument.unwrap().get_long().unwrap())
    };
    let flags: Vec<_> = settings.iter().map(flag).collect();
    let command = command.mut_args(|argument| argument.env(None)).no_binary_name(true);
    T::from_arg_matches(&command.try_get_matches_from(flags).unwrap()).unwrap()
}
