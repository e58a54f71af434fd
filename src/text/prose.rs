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

/// The text without its questions of one clause, which state nothing: "Can't make it?"
pub fn without_questions(text: &str) -> String {
    let only_asks = |part: &str| part.ends_with(['?', '？']) && !part.contains([',', ';', ':', '–', '—', '，', '、']);
    text.split_inclusive(['.', '!', '?', '。', '！', '？']).filter(|part| !only_asks(part)).collect()
}

/// What each quotation in `text` says. An apostrophe opens none.
pub fn quoted(text: &str) -> Vec<&str> {
    let (mut found, mut done, mut quotations) = (Vec::new(), 0, Quotations::new(text));
    for (start, _) in text.char_indices() {
        if start >= done
            && !text[..start].ends_with(char::is_alphanumeric)
            && let Some((inner, end)) = quotations.at(start)
        {
            found.push(inner);
            done = end;
        }
    }
    found
}

/// Finds the quotations of a text, from left to right.
pub struct Quotations<'a> {
    text: &'a str,
    /// Marks that nothing further on closes, so that the text is searched once for each.
    unclosed: Vec<char>,
}

impl<'a> Quotations<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, unclosed: Vec::new() }
    }

    /// If a quotation opens at byte `start`: what it says, and the byte after its closing mark.
    pub fn at(&mut self, start: usize) -> Option<(&'a str, usize)> {
        let open = self.text[start..].chars().next().filter(|open| !self.unclosed.contains(open))?;
        let found = quotation(self.text, start + open.len_utf8(), closers(open)?);
        self.unclosed.extend(found.is_none().then_some(open));
        found
    }
}

fn closers(open: char) -> Option<&'static str> {
    Some(match open {
        '"' => "\"",
        '\'' => "'",
        '`' => "`",
        '“' | '„' => "”“",
        '‘' => "’",
        '«' => "»",
        '「' => "」",
        _ => return None,
    })
}

fn quotation<'a>(text: &'a str, from: usize, closers: &str) -> Option<(&'a str, usize)> {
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
    fn a_question_goes_unless_it_also_states_something() {
        assert_eq!(without_questions("See you! Can't come? Tell us."), "See you! Tell us.");
        assert_eq!(without_questions("That day is full, try another?"), "That day is full, try another?");
    }

    #[test]
    fn apostrophes_neither_open_nor_close_a_quotation() {
        assert_eq!(quoted("Ann's note says 'it's fine' and “go”, not \"this"), ["it's fine", "go"]);
    }
}
