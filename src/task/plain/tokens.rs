//! Cuts instructions into words, and words into clauses. Quoted text and `${name}` are never cut.

use crate::text::Quotations;

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    source: &'a str,
    start: usize,
    end: usize,
    /// What is between the quotes, if it is quoted.
    pub quoted: Option<&'a str>,
    /// The punctuation or line break that follows it.
    mark: Option<char>,
}

impl<'a> Token<'a> {
    pub fn text(&self) -> &'a str {
        &self.source[self.start..self.end]
    }

    /// Whether it is one of the space-separated `words`, in any case and unquoted.
    pub fn is(&self, words: &str) -> bool {
        words.split(' ').any(|word| word.eq_ignore_ascii_case(self.text()))
    }

    pub fn ends_with_comma(&self) -> bool {
        self.mark == Some(',')
    }
}

/// The tokens as they were written, with the spacing and punctuation between them.
pub fn written<'a>(tokens: &[Token<'a>]) -> &'a str {
    tokens.first().zip(tokens.last()).map_or("", |(first, last)| &first.source[first.start..last.end])
}

/// What follows `phrase`, if the tokens begin with it.
pub fn after<'t, 'a>(tokens: &'t [Token<'a>], phrase: &str) -> Option<&'t [Token<'a>]> {
    phrase
        .split(' ')
        .try_fold(tokens, |rest, word| rest.split_first().filter(|(first, _)| first.is(word)).map(|it| it.1))
}

pub fn tokens(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut at) = (Vec::<Token>::new(), 0);
    let mut quotations = Quotations::new(source);
    while let Some(gap) = source[at..].find(|letter: char| !letter.is_whitespace()) {
        let start = at + gap;
        if let Some(last) = tokens.last_mut().filter(|_| source[at..start].contains('\n')) {
            last.mark = Some('\n');
        }
        let quote = quotations.at(start);
        let word_start = quote.map_or(start, |(_, end)| end);
        at = word_start + word_length(&source[word_start..]);
        let end = word_start + source[word_start..at].trim_end_matches(['.', ',', ';', '!', '?']).len();
        let mark = source[end..at].chars().last();
        match tokens.last_mut() {
            Some(last) if end == start => last.mark = mark,
            None if end == start => {}
            _ => {
                let quoted = quote.filter(|_| end == word_start).map(|(inner, _)| inner);
                tokens.push(Token { source, start, end, quoted, mark });
            }
        }
    }
    tokens
}

fn word_length(text: &str) -> usize {
    let mut at = 0;
    while let Some(letter) = text[at..].chars().next().filter(|letter| !letter.is_whitespace()) {
        let name = text[at..].strip_prefix("${").and_then(|rest| rest.bytes().take(200).position(|byte| byte == b'}'));
        at += name.map_or(letter.len_utf8(), |length| length + 3);
    }
    at
}

/// One instruction each: they end at a sentence's or line's end, at "then", and at "and" or a comma before a verb.
pub fn clauses<'t, 'a>(tokens: &'t [Token<'a>], verbs: &[&str]) -> Vec<&'t [Token<'a>]> {
    let (mut clauses, mut start) = (Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        let rest = &tokens[index + 1..];
        let begins_next = rest.first().is_some_and(|next| next.is("then")) || begins_with_verb(rest, verbs);
        let opens = index == start && (token.is("and please first next finally - * •") || is_numbering(token));
        if opens || token.is("then") || (token.is("and") && begins_next) {
            clauses.push(&tokens[start..index]);
            start = index + 1;
        } else if match token.mark {
            Some(',') => begins_next,
            Some('.') => begins_next || !is_abbreviation(token),
            mark => mark.is_some(),
        } {
            clauses.push(&tokens[start..=index]);
            start = index + 1;
        }
    }
    clauses.push(&tokens[start..]);
    clauses.retain(|clause| !clause.is_empty());
    clauses
}

/// A verb with nothing after it is part of a name, as in "Save and open".
fn begins_with_verb(tokens: &[Token], verbs: &[&str]) -> bool {
    let has_object = |verb: &str| {
        let last = tokens.get(verb.split(' ').count() - 1);
        after(tokens, verb).is_some_and(|object| !object.is_empty() && last.is_some_and(|last| last.mark.is_none()))
    };
    // These are as often the end of a name, as in "Save and download PDF".
    if let [verb, object, ..] = tokens
        && verb.is("download upload attach drag")
    {
        return object.quoted.is_some() || object.text().starts_with("${") || object.is("the");
    }
    after(tokens, "go back").is_some() || verbs.iter().any(|verb| has_object(verb))
}

fn is_numbering(token: &Token) -> bool {
    let number = token.text().strip_suffix(')').or(Some(token.text()).filter(|_| token.mark == Some('.')));
    number.is_some_and(|number| number.parse::<u8>().is_ok())
}

fn is_abbreviation(token: &Token) -> bool {
    token.is("mr mrs ms dr prof st no vs") || token.text().parse::<char>().is_ok_and(char::is_uppercase)
}
