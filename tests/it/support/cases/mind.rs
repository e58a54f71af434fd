//! What a case's stand-in for Jev believes.

use serde::Deserialize;

use crate::support::models::{Asked, Belief};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    #[serde(default)]
    question: String,
    shows: Option<String>,
    lacks: Option<String>,
    #[serde(default)]
    delay_ms: u64,
    answer: Opinion,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Opinion {
    Sure(bool),
    Probability(f64),
    OptionWith(String),
    /// The first of these that is an option, and yes to the questions that they name.
    AnyOf(Vec<String>),
    Odds {
        odds: indexmap::IndexMap<String, f64>,
    },
    /// Wherever the image has this colour.
    Colour {
        colour: [u8; 3],
        confidence: Option<f64>,
    },
}

pub fn believed(rules: &[Rule], asked: &Asked) -> Belief {
    let shows = |words: &String| words.split(" & ").all(|part| asked.shows(part));
    let applies = |rule: &&Rule| {
        asked.is(&rule.question) && rule.shows.as_ref().is_none_or(shows) && !rule.lacks.as_ref().is_some_and(shows)
    };
    let option = |words: &str| match asked.option_with(words) {
        Belief::Option(name) => Some(name),
        _ => None,
    };
    let Some(rule) = rules.iter().find(applies) else { return Belief::No };
    std::thread::sleep(std::time::Duration::from_millis(rule.delay_ms));
    match &rule.answer {
        Opinion::Sure(yes) => (*yes).into(),
        Opinion::Probability(probability) => Belief::Yes(*probability),
        Opinion::OptionWith(words) => asked.option_with(words),
        Opinion::AnyOf(all) if asked.options.is_empty() => all.iter().any(|id| asked.is(id)).into(),
        Opinion::AnyOf(all) => all.iter().find_map(|words| option(words)).map_or(Belief::No, Belief::Option),
        Opinion::Odds { odds } => {
            Belief::Odds(odds.iter().filter_map(|(words, odds)| Some((option(words)?, *odds))).collect())
        }
        Opinion::Colour { colour, confidence } => {
            asked.image.and_then(|png| extent(png, *colour)).map_or(Belief::No, |edges| Belief::Box(edges, *confidence))
        }
    }
}

/// The left, top, right and bottom of a colour, in fractions of the image.
fn extent(png: &[u8], colour: [u8; 3]) -> Option<[f64; 4]> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    let (width, height) = (frame.width as usize, f64::from(frame.height));
    let coloured = pixels.chunks(frame.color_type.samples()).enumerate().filter(|(_, pixel)| pixel[..3] == colour);
    let places = coloured.map(|(at, _)| ((at % width) as f64 / width as f64, (at / width) as f64 / height));
    places.map(|(x, y)| [x, y, x, y]).reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
}
