//! Keys and chords, named as in Playwright, on a US keyboard.

/// One key press, with what Chrome's `Input.dispatchKeyEvent` needs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Key {
    /// The sum of `ALT`, `CONTROL`, `META` and `SHIFT`.
    pub modifiers: u8,
    /// The event's `key`: `Enter`, `a`, `A`.
    pub key: String,
    /// The physical key: `Enter`, `KeyA`. Empty for a character that the keyboard lacks.
    pub code: String,
    /// The Windows virtual key code, or 0.
    pub virtual_key: u8,
    /// What it types, if anything.
    pub text: Option<String>,
}

/// The key, its code and its virtual key code.
const NAMED: &[(&str, &str, u8)] = &[
    ("Backspace", "Backspace", 8),
    ("Tab", "Tab", 9),
    ("Enter", "Enter", 13),
    ("Enter", "NumpadEnter", 13),
    ("Shift", "ShiftLeft", 16),
    ("Control", "ControlLeft", 17),
    ("Alt", "AltLeft", 18),
    ("CapsLock", "CapsLock", 20),
    ("Escape", "Escape", 27),
    ("PageUp", "PageUp", 33),
    ("PageDown", "PageDown", 34),
    ("End", "End", 35),
    ("Home", "Home", 36),
    ("ArrowLeft", "ArrowLeft", 37),
    ("ArrowUp", "ArrowUp", 38),
    ("ArrowRight", "ArrowRight", 39),
    ("ArrowDown", "ArrowDown", 40),
    ("Insert", "Insert", 45),
    ("Delete", "Delete", 46),
    ("Meta", "MetaLeft", 91),
    ("ContextMenu", "ContextMenu", 93),
];

/// The character, the same with Shift, the code and the virtual key code.
const PUNCTUATION: &[(char, char, &str, u8)] = &[
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];

fn printable() -> impl Iterator<Item = (char, char, String, u8)> {
    let letters = (b'A'..=b'Z').map(|key| ((key + 32) as char, key as char, format!("Key{}", key as char), key));
    let digits = (b'0'..=b'9').zip(")!@#$%^&*(".chars());
    let digits = digits.map(|(key, shifted)| (key as char, shifted, format!("Digit{}", key as char), key));
    letters
        .chain(digits)
        .chain(PUNCTUATION.iter().map(|&(plain, shifted, code, key)| (plain, shifted, code.into(), key)))
}

impl Key {
    pub const ALT: u8 = 1;
    pub const CONTROL: u8 = 2;
    pub const META: u8 = 4;
    pub const SHIFT: u8 = 8;

    /// Reads `Enter`, `a`, `KeyA`, `Control+a` or `Shift++`. Names longer than a character may be in any case.
    pub fn parse(chord: &str) -> Result<Self, String> {
        let (mut modifiers, mut name) = (0, chord);
        while let Some((held, rest)) = name.split_once('+').filter(|(held, _)| !held.is_empty()) {
            modifiers |= match held.to_ascii_lowercase().as_str() {
                "alt" | "option" => Self::ALT,
                "control" | "ctrl" => Self::CONTROL,
                "meta" | "cmd" | "command" => Self::META,
                "controlormeta" if cfg!(target_os = "macos") => Self::META,
                "controlormeta" => Self::CONTROL,
                "shift" => Self::SHIFT,
                _ => return Err("the keys held in a chord are `Alt`, `Control`, `Meta` and `Shift`".into()),
            };
            name = rest;
        }
        let mut key = Self::named(name, modifiers & Self::SHIFT != 0)
            .ok_or("is not a key: write one character, or a name such as `Enter`, `ArrowDown` or `Control+a`")?;
        key.modifiers = modifiers;
        key.text = key.text.filter(|_| modifiers & !Self::SHIFT == 0);
        Ok(key)
    }

    /// The press that types `character`.
    pub fn typing(character: char) -> Self {
        match character {
            '\n' | '\r' => Self::new("Enter", "Enter", 13),
            '\t' => Self::new("Tab", "Tab", 9),
            _ => {
                let place = printable().find(|(plain, shifted, ..)| [*plain, *shifted].contains(&character));
                let (_, _, code, virtual_key) = place.unwrap_or_default();
                Self::new(&character.to_string(), &code, virtual_key)
            }
        }
    }

    fn named(name: &str, shift: bool) -> Option<Self> {
        let sole = name.parse::<char>().ok();
        let place = printable().find(|(plain, _, code, _)| Some(*plain) == sole || code.eq_ignore_ascii_case(name));
        if let Some(character) = place.map(|(plain, shifted, ..)| if shift { shifted } else { plain }).or(sole) {
            return Some(Self::typing(character));
        }
        let name = match name.to_ascii_lowercase().as_str() {
            "esc" => "escape".into(),
            "return" => "enter".into(),
            other => other.to_owned(),
        };
        if let Some(number @ 1..=12) = name.strip_prefix('f').and_then(|number| number.parse::<u8>().ok()) {
            return Some(Self::new(&format!("F{number}"), &format!("F{number}"), 111 + number));
        }
        let found = NAMED.iter().find(|(key, code, _)| [key, code].iter().any(|it| it.eq_ignore_ascii_case(&name)));
        found.map(|(key, code, virtual_key)| Self::new(key, code, *virtual_key))
    }

    fn new(key: &str, code: &str, virtual_key: u8) -> Self {
        let text = if key == "Enter" { Some('\r') } else { key.parse::<char>().ok() };
        Self { modifiers: 0, key: key.into(), code: code.into(), virtual_key, text: text.map(String::from) }
    }
}

/// Chrome has one clipboard for all of its contexts, so these keys never reach it.
#[derive(Clone, Copy, PartialEq)]
pub enum ClipboardUse {
    Copy,
    Cut,
    Paste,
}

impl ClipboardUse {
    pub fn of(key: &Key) -> Option<Self> {
        let (commands, shifts) = (key.modifiers & (Key::CONTROL | Key::META) != 0, key.modifiers & Key::SHIFT != 0);
        match key.key.to_lowercase().as_str() {
            "c" | "insert" if commands => Some(Self::Copy),
            "x" if commands => Some(Self::Cut),
            "delete" if shifts => Some(Self::Cut),
            "v" if commands => Some(Self::Paste),
            "insert" if shifts => Some(Self::Paste),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_chords_carry_what_chrome_needs() {
        for (chord, modifiers, key, code, virtual_key, text) in [
            ("Enter", 0, "Enter", "Enter", 13, Some("\r")),
            ("Control+a", 2, "a", "KeyA", 65, None),
            ("Shift+KeyA", 8, "A", "KeyA", 65, Some("A")),
            ("ctrl+shift+tab", 10, "Tab", "Tab", 9, None),
            ("Control++", 2, "+", "Equal", 187, None),
            ("Space", 0, " ", "Space", 32, Some(" ")),
            ("F5", 0, "F5", "F5", 116, None),
            ("é", 0, "é", "", 0, Some("é")),
        ] {
            let expected =
                Key { modifiers, key: key.into(), code: code.into(), virtual_key, text: text.map(Into::into) };
            assert_eq!(Key::parse(chord), Ok(expected));
        }
    }

    #[test]
    fn words_that_are_not_keys_are_refused() {
        for chord in ["", "Submit", "Control+", "Hyper+a", "F13", "a+b"] {
            assert!(Key::parse(chord).is_err(), "{chord}");
        }
    }
}
