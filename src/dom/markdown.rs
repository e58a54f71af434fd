//! A page as Markdown: its headings, lists, tables, links and the values of its fields.

use super::role::Role;
use super::snapshot::{Node, Snapshot};
use super::tables::{cells_of, is_table, rows_of};
use crate::vault::Masker;

pub fn markdown(snapshot: &Snapshot, masker: &Masker) -> String {
    let escaped = |text: &str| escaped(text, masker);
    let (mut blocks, mut at) = (Vec::<String>::new(), 0);
    let mut lines = super::lines::lines(snapshot).peekable();
    let mut fields = snapshot.controls().filter(|(_, control)| control.kind() != "password").peekable();
    while let Some(line) = lines.next() {
        let holder = line.holder();
        while let Some((node, control)) = fields.next_if(|(node, _)| node.index < holder.index) {
            blocks.extend(
                control
                    .value()
                    .filter(|value| !value.is_empty() && node.index >= at && node.text().is_empty())
                    .map(escaped),
            );
        }
        // A table that holds another only lays the page out.
        let table =
            holder.lineage().find(|outer| is_table(*outer)).filter(|table| !table.subtree().skip(1).any(is_table));
        if let Some(table) = table.filter(|table| rows_of(*table).iter().any(|row| row.contains(holder))) {
            while lines.next_if(|line| table.contains(line.holder())).is_some() {}
            at = table.end;
            blocks.push(table_of(table, masker));
            continue;
        }
        let mut written = String::new();
        let mut done = 0;
        for (part, piece) in line.pieces() {
            written.extend([
                escaped(&line.text[done.min(piece.start)..piece.start]),
                linked(part, &line.text[piece.clone()], masker),
            ]);
            done = piece.end;
        }
        // A secret may lie across several pieces.
        if masker.holds_secret(line.text) {
            written = escaped(line.text);
        }
        let heading = holder.lineage().find(|outer| outer.role == Role::Heading);
        let item = holder
            .lineage()
            .find(|outer| outer.role == Role::ListItem)
            .filter(|item| item.text().starts_with(line.text));
        blocks.push(match (heading, item) {
            (Some(heading), _) => format!(
                "{} {written}",
                "#".repeat(heading.tag.strip_prefix('h').and_then(|level| level.parse().ok()).unwrap_or(2).min(6))
            ),
            (_, Some(item)) => format!(
                "{}- {written}",
                "  ".repeat(item.ancestors().filter(|outer| outer.role == Role::ListItem).count())
            ),
            _ if written.starts_with(['#', '-', '+', '=']) => format!("\\{written}"),
            _ => written,
        });
    }
    let last = fields.filter(|(node, _)| node.index >= at && node.text().is_empty());
    blocks.extend(last.filter_map(|(_, control)| control.value()).filter(|value| !value.is_empty()).map(escaped));
    blocks.join("\n\n") + "\n"
}

fn table_of(table: Node, masker: &Masker) -> String {
    let cell = |cell: Node| {
        let value = cell
            .controls()
            .filter(|(_, control)| control.kind() != "password")
            .find_map(|(_, control)| control.value());
        let shown = value.filter(|_| cell.text().is_empty()).map_or_else(|| cell.line(), String::from);
        let link = cell.controls().map(|(node, _)| node).find(|node| node.text() == cell.text());
        std::iter::once(linked(link.unwrap_or(cell), &shown, masker))
            .chain((1..cell.span.min(100)).map(|_| String::new()))
    };
    let mut rows: Vec<Vec<String>> =
        rows_of(table).into_iter().map(|row| cells_of(row).flat_map(cell).collect()).collect();
    let width = rows.iter().map(Vec::len).max().unwrap_or_default();
    rows.iter_mut().take(1).for_each(|header| header.resize(width, String::new()));
    rows.insert(rows.len().min(1), vec!["---".into(); width]);
    Vec::from_iter(rows.iter().map(|cells| format!("| {} |", cells.join(" | ")))).join("\n")
}

fn linked(node: Node, words: &str, masker: &Masker) -> String {
    let address = node
        .lineage()
        .take(4)
        .find_map(|outer| outer.control()?.href.as_deref())
        .filter(|href| href.starts_with("http"));
    let words = if node.struck { format!("~~{}~~", escaped(words, masker)) } else { escaped(words, masker) };
    address.map_or(words.clone(), |address| format!("[{words}](<{}>)", masker.mask_secrets(address)))
}

/// A page's text stays text. It is masked first, since an escaped secret would not be recognised.
fn escaped(text: &str, masker: &Masker) -> String {
    let escape = |letter: char| {
        "\\`*_[]<>|~".contains(letter).then_some('\\').into_iter().chain([if letter.is_control() {
            ' '
        } else {
            letter
        }])
    };
    masker.mask_secrets(text).chars().flat_map(escape).collect()
}
