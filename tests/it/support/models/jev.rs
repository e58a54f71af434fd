//! A stand-in for Jev. It refuses what the wire forbids, and its mind is shown one question and the state, no more.

use std::sync::Mutex;

use axum::http::HeaderMap;
use data_encoding::BASE64;
use rand::prelude::*;
use serde_json::{Map, Value, json};

use super::server::{Canned, Server};

const KEY: &str = "stand-in-key";
const MAX_REQUEST_BYTES: usize = 48_000;
/// A folder that gets a copy of every exchange, for `scripts/check-jev-wire`.
const RECORD_IN: &str = "ERRAND_TEST_RECORD_JEV";

/// One question, as Jev sees it.
pub struct Asked<'a> {
    pub id: &'a str,
    pub state: &'a Value,
    pub instructions: String,
    /// Each option's name and description, in order.
    pub options: Vec<(&'a str, &'a Value)>,
    pub image: Option<&'a [u8]>,
}

pub enum Belief {
    /// This option is right.
    Option(String),
    /// Exactly these probabilities.
    Odds(Vec<(String, f64)>),
    Yes(f64),
    /// Left, top, right and bottom in fractions of the image, and a confidence.
    Box([f64; 4], Option<f64>),
    /// No to a yes or no; for a choice, that no option is right.
    No,
}

impl Asked<'_> {
    pub fn is(&self, kind: &str) -> bool {
        self.id.starts_with(kind)
    }

    /// The option with this name, else the one whose description holds `words` most often and most tightly.
    /// Words that are joined by " & " must all be there.
    pub fn option_with(&self, words: &str) -> Belief {
        let mentions = |description: &Value| {
            words
                .split(" & ")
                .map(|part| description.as_str().unwrap_or_default().matches(part).count())
                .min()
                .unwrap_or(0)
        };
        let named = self.options.iter().find(|(name, _)| *name == words);
        let holding = self.options.iter().filter(|(_, description)| mentions(description) > 0);
        let best =
            holding.min_by_key(|(_, description)| (usize::MAX - mentions(description), description.to_string().len()));
        named.or(best).map_or(Belief::No, |(name, _)| Belief::Option((*name).into()))
    }

    /// Whether `words` are in the state or the instructions.
    pub fn shows(&self, words: &str) -> bool {
        self.instructions.contains(words) || self.state.to_string().contains(words)
    }
}

impl From<bool> for Belief {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes(0.97) } else { Self::No }
    }
}

pub struct Jev(Server);

impl std::ops::Deref for Jev {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.0
    }
}

impl Jev {
    /// Answers as `mind` believes.
    pub async fn exact(mind: impl Fn(&Asked) -> Belief + Send + Sync + 'static) -> Self {
        Self::start(None, mind).await
    }

    /// Favours the first option, makes one choice in ten a toss-up, and fails in bursts.
    pub async fn noisy(seed: u64, mind: impl Fn(&Asked) -> Belief + Send + Sync + 'static) -> Self {
        Self::start(Some(Noise { random: StdRng::seed_from_u64(seed), failing: 0 }), mind).await
    }

    /// Picks the option that holds `words`, and says that it fits if the request shows it.
    pub async fn wanting(words: &'static str) -> Self {
        let mind = move |asked: &Asked| match asked.options.is_empty() {
            true => (asked.is("fits") && asked.shows(words)).into(),
            false => asked.option_with(words),
        };
        Self::exact(mind).await
    }

    async fn start(noise: Option<Noise>, mind: impl Fn(&Asked) -> Belief + Send + Sync + 'static) -> Self {
        let noise = Mutex::new(noise);
        let answer = move |headers: &HeaderMap, request: &Value| {
            if headers.get("authorization").is_none_or(|bearer| *bearer != format!("Bearer {KEY}")) {
                return Canned::new(401, json!({"detail": "bad key"}));
            }
            let image = match check(headers, request) {
                Ok(image) => image,
                Err(fault) => return Canned::new(422, json!({"detail": [{"msg": fault}]})),
            };
            let mut noise = noise.lock().unwrap();
            if let Some(status) = noise.as_mut().and_then(Noise::failure) {
                return Canned::transient(status);
            }
            let answers = request["questions"].as_object().unwrap().iter().map(|(id, question)| {
                let options = question["criteria"].as_object().filter(|_| question["type"] == "choice");
                let options = options.into_iter().flatten().map(|(name, description)| (name.as_str(), description));
                let instructions = question["instructions"].as_str().unwrap().to_owned();
                let asked = Asked {
                    id,
                    state: &request["state"],
                    instructions,
                    options: options.collect(),
                    image: image.as_deref(),
                };
                (id.clone(), answer(&question["type"], &asked, mind(&asked), noise.as_mut()))
            });
            let usage = json!({"input_tokens": size(request) / 4, "output_tokens": 9});
            let reply = json!({"model": "stand-in-1", "usage": usage, "answers": answers.collect::<Map<_, _>>()});
            record(request, &reply);
            Canned::new(200, reply).header("x-typesafe-request-id", "request-1")
        };
        Self(Server::start("/v1/systemone", answer).await)
    }

    /// The variables that point the service here.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        vec![("TYPESAFE_BASE_URL", self.url.clone()), ("TYPESAFE_API_KEY", KEY.into())]
    }

    /// The ids of every question so far, in order.
    pub fn asked(&self) -> Vec<String> {
        self.requests().iter().flat_map(|request| request["questions"].as_object().unwrap().keys().cloned()).collect()
    }

    /// The size of every request so far, images apart.
    pub fn sizes(&self) -> Vec<usize> {
        self.requests().iter().map(size).collect()
    }
}

fn size(request: &Value) -> usize {
    request.to_string().len()
        - request.get("assets").map_or(0, |assets| assets.to_string().len() + r#","assets":"#.len())
}

/// Gives the request's image, or the rule that the request breaks.
fn check(headers: &HeaderMap, request: &Value) -> Result<Option<Vec<u8>>, String> {
    let require = |holds: bool, rule: &str| holds.then_some(()).ok_or(format!("the stand-in wants {rule}"));
    require(size(request) <= MAX_REQUEST_BYTES, "48,000 bytes at most")?;
    require(request["model"].is_string() && request["state"].is_object(), "a model and a state")?;
    let questions = request["questions"].as_object().filter(|questions| !questions.is_empty()).ok_or("no questions")?;
    require(questions.len() <= 64, "64 questions at most")?;
    for question in questions.values() {
        require(question["instructions"].as_str().is_some_and(|words| !words.is_empty()), "instructions")?;
        let options = question["criteria"].as_object().map_or(0, Map::len);
        let mut descriptions = question["criteria"].as_object().into_iter().flat_map(Map::values);
        require(descriptions.all(|words| words.is_string() || words.is_null()), "text as each description")?;
        match question["type"].as_str() {
            Some("choice") => require((2..=255).contains(&options), "2 to 255 options")?,
            Some("box") => require(request["assets"].is_object(), "an image for a box")?,
            kind => require(kind == Some("noul"), "a known type")?,
        }
    }
    let Some((reference, asset)) = request["assets"].as_object().and_then(|assets| assets.iter().next()) else {
        return Ok(None);
    };
    require(headers.get("typesafe-danger-zone-images").is_some_and(|flag| flag == "true"), "the images header")?;
    require(request["state"].to_string().contains(reference), "the image's reference in the state")?;
    let png = BASE64.decode(asset["data_base64"].as_str().unwrap().as_bytes()).unwrap();
    let side = |at: usize| u32::from_be_bytes(png[at..at + 4].try_into().unwrap());
    require([side(16), side(20)].iter().all(|side| (280..=1568).contains(side)), "sides of 280 to 1,568 pixels")?;
    Ok(Some(png))
}

fn answer(kind: &Value, asked: &Asked, belief: Belief, noise: Option<&mut Noise>) -> Value {
    match (kind.as_str().unwrap(), belief) {
        ("choice", belief) => choice(asked, belief, noise),
        ("box", Belief::Box([left, top, right, bottom], confidence)) => {
            json!({"type": "box", "box": {"top": top, "bottom": bottom, "left": left, "right": right}, "confidence": confidence})
        }
        // The real one gives a box even when nothing fits.
        ("box", _) => answer(kind, asked, Belief::Box([0.4, 0.4, 0.6, 0.6], None), None),
        (_, Belief::Yes(probability)) => json!({"type": "noul", "noul": probability}),
        _ => json!({"type": "noul", "noul": 0.02}),
    }
}

fn choice(asked: &Asked, belief: Belief, noise: Option<&mut Noise>) -> Value {
    let names: Vec<&str> = asked.options.iter().map(|(name, _)| *name).collect();
    let sure_of = |right: &str| {
        names.iter().map(|name| if *name == right { 0.96 } else { 0.04 / (names.len() - 1) as f64 }).collect()
    };
    let mut odds: Vec<f64> = match belief {
        Belief::Odds(odds) => {
            names.iter().map(|name| odds.iter().find(|(id, _)| id == name).map_or(0.0, |odd| odd.1)).collect()
        }
        Belief::Option(right) if names.contains(&right.as_str()) => sure_of(&right),
        _ if names.contains(&"none") => sure_of("none"),
        _ => vec![1.0 / names.len() as f64; names.len()],
    };
    if let Some(noise) = noise {
        noise.blur(&mut odds);
    }
    let top = likeliest(&odds);
    // Real replies have two decimals, and their keys come in any order.
    let rounded =
        names.iter().zip(&odds).rev().map(|(name, odd)| ((*name).to_owned(), json!((odd * 100.0).round() / 100.0)));
    json!({"type": "choice", "choice": names[top], "confidence": odds[top], "probabilities": rounded.collect::<Map<_, _>>()})
}

fn likeliest(odds: &[f64]) -> usize {
    (0..odds.len()).rev().max_by(|one, other| odds[*one].total_cmp(&odds[*other])).unwrap()
}

struct Noise {
    random: StdRng,
    /// How much of the current burst of failures is left, plus one request that is sure to pass.
    failing: u8,
}

impl Noise {
    fn failure(&mut self) -> Option<u16> {
        if self.failing == 0 && self.random.random_bool(0.1) {
            self.failing = self.random.random_range(2..=4);
        }
        self.failing = self.failing.saturating_sub(1);
        (self.failing > 0).then(|| *[500, 502, 503, 529].choose(&mut self.random).unwrap())
    }

    fn blur(&mut self, odds: &mut [f64]) {
        let top = likeliest(odds);
        if self.random.random_bool(0.1) {
            let rival = (top + self.random.random_range(1..odds.len())) % odds.len();
            let (both, share) = (odds[top] + odds[rival], self.random.random_range(0.42..0.58));
            (odds[top], odds[rival]) = (both * share, both * (1.0 - share));
        }
        let bias = self.random.random_range(0.0..0.2);
        odds.iter_mut().for_each(|odd| *odd *= 1.0 - bias);
        odds[0] += bias;
    }
}

fn record(request: &Value, reply: &Value) {
    if let Some(folder) = std::env::var_os(RECORD_IN) {
        let path = std::path::Path::new(&folder).join(format!("{:016x}.json", rand::random::<u64>()));
        std::fs::write(path, json!({"request": request, "reply": reply}).to_string()).unwrap();
    }
}
