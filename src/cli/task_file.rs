//! Tasks, workflows and schedules as JSON or YAML files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use crate::task::TaskBody;

const MAX_BYTES: u64 = 4 << 20;

pub fn read(path: &Path) -> Result<TaskBody> {
    let task = File::open(path).map_err(Into::into).and_then(|file| parse(file, is_json(path)));
    task.with_context(|| format!("cannot read {}", path.display()))
}

/// The text of a file by that name which holds `value`.
pub fn text(path: &Path, value: &Value) -> Result<String> {
    Ok(if is_json(path) { format!("{value:#}\n") } else { serde_saphyr::to_string(value)? })
}

/// A step on one line: plain words, or as a file would have it.
pub fn step(line: &str) -> Result<Value> {
    let is_keyword = |word: &str| word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    if !line.starts_with('{') && !line.split_once(": ").is_some_and(|(word, _)| is_keyword(word)) {
        return Ok(line.into());
    }
    Ok(yaml(&format!("steps:\n- {line}"))?.value["steps"][0].take())
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

fn parse(bytes: impl Read, is_json: bool) -> Result<TaskBody> {
    let mut saved = Vec::new();
    bytes.take(MAX_BYTES + 1).read_to_end(&mut saved)?;
    ensure!(saved.len() as u64 <= MAX_BYTES, "it is larger than {} MB", MAX_BYTES >> 20);
    let readable = &crate::text::decode(&saved).map_err(|why| anyhow!(why))?;
    ensure!(!readable.trim().is_empty(), "it is empty");
    let task = if is_json { TaskBody::from_json(readable.as_bytes()).map_err(Into::into) } else { yaml(readable) };
    let task = task.map_err(|error| anyhow!("{error}{}", likely_cause(readable, is_json).unwrap_or_default()))?;
    ensure!(task.value.is_object(), "it must hold one object, such as a task with a url, and a goal or steps");
    Ok(task)
}

/// What pasting leaves in a file, which parsers report in puzzling words or on another line.
fn likely_cause(text: &str, is_json: bool) -> Option<String> {
    text.lines().zip(1..).find_map(|(line, number)| {
        let cause = match line.trim_start_matches([' ', '\t']) {
            line if line.starts_with("```") => "is a Markdown fence",
            line if is_json && line.starts_with(['/', '#']) => "is a comment, which JSON does not have",
            line if line.starts_with('\u{a0}') || line.contains(":\u{a0}") => "has a no-break space",
            _ => return None,
        };
        Some(format!(". Line {number} {cause}"))
    })
}

fn yaml(text: &str) -> Result<TaskBody> {
    // "No" is a button's name far more often than it is false. An excerpt in an error could show a secret.
    let read = |quotes: fn(&str) -> bool| {
        let options = serde_saphyr::options! { strict_booleans: true, leading_zero_numbers_as_strings: true, with_snippet: false };
        serde_saphyr::from_str_with_options::<Value>(&with_quoted(text, quotes), options)
    };
    Ok(TaskBody::new(read(is_code)?, &read(is_word)?))
}

/// As numbers, +447700900123 would lose its plus and 0x1F become 31, in secrets and names too. Twenty digits may not fit.
fn is_code(plain: &str) -> bool {
    match plain.as_bytes() {
        [b'+', digits @ ..] => !digits.is_empty() && digits.iter().all(u8::is_ascii_digit),
        [b'0', b'x' | b'X' | b'o' | b'O' | b'b' | b'B', digits @ ..] => digits.iter().all(u8::is_ascii_hexdigit),
        _ => plain.parse::<i128>().is_ok() && plain.parse::<i64>().is_err(),
    }
}

/// Any number, boolean or null that is spelt out has this shape.
fn is_word(plain: &str) -> bool {
    !plain.is_empty() && plain.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.+-".contains(&byte))
}

/// `text` with quotes around each unquoted, untagged value that `quotes` accepts.
fn with_quoted(text: &str, quotes: fn(&str) -> bool) -> String {
    let places = Parser::new_from_str(text).map_while(Result::ok).filter_map(|(event, span)| match event {
        Event::Scalar { value, style: ScalarStyle::Plain { .. }, tag: None, .. } if quotes(&value) => span.byte_range(),
        _ => None,
    });
    let (mut quoted, mut done) = (String::new(), 0);
    for place in places {
        quoted.extend([&text[done..place.start], "'", &text[place.clone()], "'"]);
        done = place.end;
    }
    quoted + &text[done..]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_a_file_as_windows_saves_it() {
        for (text, is_json) in [("\u{feff}{\r\n\"goal\": \"Café\"\r\n}\r\n", true), ("\u{feff}goal: Café\r\n", false)]
        {
            let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [text.as_bytes(), &little, &big] {
                assert_eq!(parse(bytes, is_json).unwrap().value, json!({"goal": "Café"}));
            }
        }
    }

    #[test]
    fn a_fault_names_its_line_and_quotes_no_secret() {
        let faults: [(&[u8], bool); 3] = [
            (b"url: x\ngoal: Caf\xe9\n", false),
            (b"{\"password\": \"hunter2\",\n}", true),
            (b"password: hunter2\npassword: hunter2\n", false),
        ];
        for (bytes, is_json) in faults {
            let message = parse(bytes, is_json).err().unwrap().to_string();
            assert!(message.contains("line 2") && !message.contains("hunter2"), "{message}");
        }
    }

    #[test]
    fn what_pasting_left_behind_is_named() {
        let faults = [
            ("```json\n{}\n```", true, "Line 1 is a Markdown fence"),
            ("{\n  // mine\n}", true, "Line 2 is a comment"),
            ("url:\u{a0}x\ngoal: y", false, "Line 1 has a no-break space"),
            ("\r\n", true, "it is empty"),
        ];
        for (text, is_json, cause) in faults {
            let message = parse(text.as_bytes(), is_json).err().unwrap().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn yaml_keeps_words_and_codes_as_they_are_written() {
        let task = parse(&b"click: No\nzip: 01234\nday: 2027-03-14\ntime: 18:30\nmax: 5"[..], false).unwrap();
        assert_eq!(task.value, json!({"click": "No", "zip": "01234", "day": "2027-03-14", "time": "18:30", "max": 5}));
        let task = parse("é: +447700900123 # mine\nkeys: [0x1F, +0.5, '+1']".as_bytes(), false).unwrap();
        assert_eq!(task.value, json!({"é": "+447700900123", "keys": ["0x1F", 0.5, "+1"]}));
    }

    #[test]
    fn what_is_written_as_yaml_reads_back_the_same() {
        let texts = ["No", "007", "1.10", "+44", "null", "a: b", " x", "${a}", "two\nlines", "", "0x1F", "1e3"];
        let value = json!({"inputs": {"texts": texts, "n": 7}, "steps": [{"enter": {"A": "10.50"}}, {"back": {}}]});
        assert_eq!(parse(text("a.yaml".as_ref(), &value).unwrap().as_bytes(), false).unwrap().value, value);
    }

    #[test]
    fn a_step_on_one_line_is_words_or_an_object() {
        assert_eq!(step("type a: b into Note").unwrap(), json!("type a: b into Note"));
        assert_eq!(step("enter: {Price: 10.50}").unwrap(), json!({"enter": {"Price": "10.50"}}));
        assert_eq!(step(r#"{"click": "No"}"#).unwrap(), json!({"click": "No"}));
    }

    #[test]
    fn yaml_inputs_and_typed_texts_keep_their_spelling() {
        let spelt =
            ["1.10", "1e3", "12E45", "1_000", "Null", "TRUE", "5.", ".50", "-0", "00.50", "98765432109876543210"];
        let file = format!(
            "inputs:\n  rows: &rows [{}]\n  again: *rows\n  plain: [7, true, null, ~]\n  empty:\n\
             steps:\n- enter: {{Price: 10.50}}\n  timeout: .50\nmetadata: {{total: 10.50, half: .5}}",
            spelt.join(", ")
        );
        let task = parse(file.as_bytes(), false).unwrap();
        let inputs = json!({"rows": spelt, "again": spelt, "plain": [7, true, null, null], "empty": null});
        assert_eq!(task.value["inputs"], inputs);
        assert_eq!(task.value["steps"], json!([{"enter": {"Price": "10.50"}, "timeout": 0.5}]));
        assert_eq!(task.metadata().get(), r#"{"total":10.50,"half":0.5}"#);
    }
}
