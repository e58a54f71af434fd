//! `open` and `back`.

use super::effect::{Effect, Reach};
use super::kind::{Kind, Nothing, Parts};
use super::validator::{Author, Validator};
use crate::task::template;

pub struct Open;

impl Kind for Open {
    type Payload = String;

    fn describe(address: &String) -> String {
        format!("open {address}")
    }

    fn parts(address: &mut String) -> Parts<'_> {
        Parts::default().texts([address])
    }

    fn effect(_: &String) -> Effect<'_> {
        Effect::new(Reach::MayLeave)
    }

    fn validate(address: &String, at: &str, check: &mut Validator) {
        // Two different fillings show whether a value could move the address to another host.
        let resolve = |filling: &str| {
            let filled = template::expand(address, |_| Some(filling.into())).unwrap_or_default();
            check.url.join(&filled).ok()
        };
        let (url, moved) = (resolve("1"), resolve("//2.invalid/"));
        let Some(url) = url else {
            return check.faults.add(at, "is not an address");
        };
        check.faults.web_address(at, &url);
        if let Author::Model { is_own_site, .. } = check.author {
            let fixed = moved.is_some_and(|moved| moved.host() == url.host());
            check.faults.require(fixed, at, "the host must be written out; to follow a link, click it");
            let is_own = is_own_site(url.host_str().unwrap_or_default());
            check.faults.require(is_own, at, "may open only the task's own sites");
        }
    }
}

pub struct Back;

impl Kind for Back {
    type Payload = Nothing;

    fn describe(_: &Nothing) -> String {
        "go back".into()
    }

    fn parts(_: &mut Nothing) -> Parts<'_> {
        Parts::default()
    }

    fn effect(_: &Nothing) -> Effect<'_> {
        Effect::new(Reach::MayLeave)
    }
}
