//! Small jobs on sentences.

/// At most `chars` characters, ending in "…" if any were cut.
pub fn clip(text: &str, chars: usize) -> String {
    if text.chars().nth(chars).is_none() {
        return text.into();
    }
    let kept: String = text.chars().take(chars.saturating_sub(1)).collect();
    kept.trim_end().chars().chain(['…']).take(chars).collect()
}

/// The text, ending in exactly one full stop.
pub fn sentence(text: &str) -> String {
    let end = |mark: char| mark.is_whitespace() || ".!?…:;,。".contains(mark);
    format!("{}.", text.trim_start().trim_end_matches(end))
}

/// What each quotation in `text` says. An apostrophe opens none.
pub fn quoted(text: &str) -> Vec<&str> {
    let (mut found, mut done) = (Vec::new(), 0);
    for (start, _) in text.char_indices() {
        if start >= done
            && !text[..start].ends_with(char::is_alphanumeric)
            && let Some((inner, end)) = quote_at(text, start)
        {
            found.push(inner);
            done = end;
        }
    }
    found
}

/// If a quotation opens at byte `start`: what it says, and the byte after its closing mark.
pub fn quote_at(text: &str, start: usize) -> Option<(&str, usize)> {
    let open = text[start..].chars().next()?;
    let closers = match open {
        '"' => "\"",
        '\'' => "'",
        '`' => "`",
        '“' | '„' => "”“",
        '‘' => "’",
        '«' => "»",
        '「' => "」",
        _ => return None,
    };
    let from = start + open.len_utf8();
    text[from..].match_indices(|mark| closers.contains(mark)).find_map(|(at, mark)| {
        let end = from + at + mark.len();
        let apostrophe = "'’".contains(mark) && text[end..].starts_with(char::is_alphanumeric);
        (!apostrophe).then(|| (&text[from..from + at], end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_counts_characters_and_shows_the_cut() {
        assert_eq!([clip("éééé", 4), clip("ééééé", 4), clip("a", 0)], ["éééé", "ééé…", ""]);
    }

    #[test]
    fn a_sentence_ends_in_one_full_stop() {
        assert_eq!(["Sign in", "Sign in.. ", "Sign in!"].map(sentence), ["Sign in."; 3]);
    }

    #[test]
    fn apostrophes_neither_open_nor_close_a_quotation() {
        assert_eq!(quoted("Ann's note says 'it's fine' and “go”, not \"this"), ["it's fine", "go"]);
    }
}
