//! Reads a task from a JSON or YAML file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::{Map, Value};
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

const MAX_BYTES: u64 = 4 << 20;

pub fn read(path: &Path) -> Result<Map<String, Value>> {
    let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let task = File::open(path).map_err(Into::into).and_then(|file| parse(file, is_json));
    task.with_context(|| format!("cannot read {}", path.display()))
}

fn parse(bytes: impl Read, is_json: bool) -> Result<Map<String, Value>> {
    let mut decoded = Vec::new();
    let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    decoder.take(MAX_BYTES + 1).read_to_end(&mut decoded)?;
    ensure!(decoded.len() as u64 <= MAX_BYTES, "it is larger than {} MB", MAX_BYTES >> 20);
    let readable = decoded.utf8_chunks().next().and_then(|chunk| chunk.valid().split('\0').next()).unwrap_or_default();
    ensure!(
        readable.len() == decoded.len(),
        "line {} is not UTF-8. Save the file as UTF-8, or as UTF-16 with a byte order mark",
        readable.split('\n').count()
    );
    ensure!(!readable.trim().is_empty(), "it is empty");
    let task = if is_json { serde_json::from_str(readable).map_err(Into::into) } else { yaml(readable) };
    match task.map_err(|error| anyhow!("{error}{}", likely_cause(readable, is_json).unwrap_or_default()))? {
        Value::Object(fields) => Ok(fields),
        _ => bail!("it must hold one task: an object with a url, and a goal or steps"),
    }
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

fn yaml(text: &str) -> Result<Value> {
    // "No" is a button's name far more often than it is false. An excerpt in an error could show a secret.
    let options =
        serde_saphyr::options! { strict_booleans: true, leading_zero_numbers_as_strings: true, with_snippet: false };
    Ok(serde_saphyr::from_str_with_options(&with_codes_quoted(text), options)?)
}

/// As numbers, +447700900123 would be typed without its plus and 0x1F as 31.
fn with_codes_quoted(text: &str) -> String {
    let is_code = |plain: &str| match plain.as_bytes() {
        [b'+', digits @ ..] => !digits.is_empty() && digits.iter().all(u8::is_ascii_digit),
        [b'0', b'x' | b'X' | b'o' | b'O' | b'b' | b'B', digits @ ..] => digits.iter().all(u8::is_ascii_hexdigit),
        _ => false,
    };
    let codes = Parser::new_from_str(text).map_while(Result::ok).filter_map(|(event, span)| match event {
        Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } if is_code(&value) => span.byte_range(),
        _ => None,
    });
    let (mut quoted, mut done) = (String::new(), 0);
    for code in codes {
        quoted.extend([&text[done..code.start], "'", &text[code.clone()], "'"]);
        done = code.end;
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
                assert_eq!(Value::Object(parse(bytes, is_json).unwrap()), json!({"goal": "Café"}));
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
            let message = parse(bytes, is_json).unwrap_err().to_string();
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
            let message = parse(text.as_bytes(), is_json).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn yaml_keeps_words_and_codes_as_they_are_written() {
        let task = parse(&b"click: No\nzip: 01234\nday: 2027-03-14\ntime: 18:30\nmax: 5"[..], false).unwrap();
        assert_eq!(
            Value::Object(task),
            json!({"click": "No", "zip": "01234", "day": "2027-03-14", "time": "18:30", "max": 5})
        );
        let task = parse("é: +447700900123 # mine\nkeys: [0x1F, +0.5, '+1']".as_bytes(), false).unwrap();
        assert_eq!(Value::Object(task), json!({"é": "+447700900123", "keys": ["0x1F", 0.5, "+1"]}));
    }
}
