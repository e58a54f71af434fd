//! Something on the page that a person can press or fill in.

use serde::{Deserialize, Serialize};

use super::role::Role;
use crate::task::Rect;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Control {
    pub role: Role,
    pub name: String,
    pub from: NameSource,
    /// Other words that a person might know it by: its drawn text, placeholder, title or icon.
    pub aliases: Vec<String>,
    /// The words beside a field, which count for less than its own.
    #[serde(skip)]
    pub nearby: Option<String>,
    /// The name as the page gave it, before its neighbours were consulted.
    #[serde(skip)]
    pub given_name: String,
    pub(super) rect: [f64; 4],
    /// Found by how it behaves, not by its tag or role.
    pub implicit: bool,
    /// See-through until the pointer comes near.
    pub faint: bool,
    pub disabled: bool,
    pub focused: bool,
    pub checked: Option<bool>,
    /// It is half ticked, as a box for a group is when only some of that is.
    pub mixed: bool,
    pub expanded: Option<bool>,
    pub href: Option<String>,
    pub rel: Option<String>,
    pub opens_tab: bool,
    /// It says that it opens, toggles or downloads something, so it need not navigate.
    pub operates_page: bool,
    /// It says that it opens a menu, a dialog or a panel.
    pub opens: bool,
    /// Its cursor invites a drag.
    pub drags: bool,
    /// It marks where one is in a menu.
    pub current: bool,
    /// A link that a script sends with another method than GET.
    pub has_method: bool,
    /// A list whose markup has a handler for a change.
    pub acts_on_change: bool,
    /// A button whose face or words are red.
    pub red: bool,
    /// The plain name of the colour of one that has few words to go by, such as a swatch.
    pub colour: Option<String>,
    /// The node id of its form.
    pub form: Option<u32>,
    pub submits: bool,
    pub field: Option<Box<Field>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NameSource {
    Accessibility,
    Label,
    Text,
    Nearby,
    Icon,
    #[default]
    None,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Field {
    /// An input's type, or `textarea`, `select`, `editor`, `code` or `custom`.
    pub kind: String,
    /// A password shows as dots, and so does one character of a secret.
    pub value: String,
    /// What it holds, if it is or has been a password field. It is only for the masker.
    pub password: Option<String>,
    /// A secret was typed into it.
    pub secret: bool,
    pub truncated: bool,
    pub read_only: bool,
    pub required: bool,
    pub invalid: bool,
    pub multiple: bool,
    pub placeholder: String,
    pub autocomplete: String,
    /// The words of its `name` or `id`.
    pub key: String,
    pub max_length: Option<usize>,
    /// It says that it offers suggestions.
    pub suggests: bool,
    pub options: Vec<SelectOption>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct SelectOption {
    pub label: String,
    pub selected: bool,
    pub disabled: bool,
}

impl Control {
    pub fn rect(&self) -> Rect {
        rect_of(self.rect)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The field's kind, or nothing for a control that holds no value.
    pub fn kind(&self) -> &str {
        self.field.as_ref().map_or("", |field| &field.kind)
    }

    pub fn value(&self) -> Option<&str> {
        self.field.as_ref().map(|field| field.value.as_str())
    }

    /// Whether characters can be typed into it, were it not read-only.
    pub fn is_text_box(&self) -> bool {
        matches!(
            self.kind(),
            "text" | "search" | "email" | "tel" | "url" | "password" | "number" | "textarea" | "editor" | "code"
        )
    }

    pub fn is_toggle(&self) -> bool {
        matches!(self.role, Role::Checkbox | Role::Radio | Role::Switch | Role::MenuItemCheckbox | Role::MenuItemRadio)
    }

    /// Whether it is a button that nothing names but its picture's markup.
    pub fn is_bare_icon(&self) -> bool {
        matches!(self.from, NameSource::Icon | NameSource::None) && !self.only_sets_value() && !self.disabled
    }

    pub fn is_link(&self) -> bool {
        self.role == Role::Link
    }

    /// Whether pressing it only moves the focus or chooses among alternatives.
    pub fn only_sets_value(&self) -> bool {
        self.field.is_some() || self.is_toggle() || matches!(self.role, Role::Tab | Role::Option)
    }
}

pub fn rect_of([x, y, width, height]: [f64; 4]) -> Rect {
    Rect { x, y, width, height }
}
