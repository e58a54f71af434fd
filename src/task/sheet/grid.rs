//! The cells of a sheet, whatever its format.

/// More than any header has.
pub const MAX_COLUMNS: usize = 1000;

pub struct Grid {
    pub name: String,
    /// Without the empty ones.
    pub lines: Vec<Line>,
}

#[derive(Default)]
pub struct Line {
    /// From 1, as a spreadsheet shows it.
    pub number: usize,
    /// Those that are not empty, each after its column's index.
    pub cells: Vec<(usize, String)>,
    /// The columns in which a workbook holds a number or a date, which is given in its plain form.
    pub typed: Vec<usize>,
    /// The columns in which a workbook holds an error, such as #N/A.
    pub errors: Vec<usize>,
    /// Whether a quote is opened in it and not closed.
    pub is_unclosed: bool,
}

impl Line {
    pub fn add(&mut self, column: usize, text: &str) {
        self.cells.extend(Some(text.trim()).filter(|text| !text.is_empty()).map(|text| (column, text.to_owned())));
    }

    pub fn cell(&self, column: usize) -> Result<Option<&str>, String> {
        let cell = self.cells.iter().find(|(at, _)| *at == column).map(|(_, text)| text.as_str());
        match cell {
            Some(error) if self.errors.contains(&column) => Err(format!("it holds the error {error}")),
            cell => Ok(cell),
        }
    }

    /// The cell, if it is text as a person wrote it.
    pub fn written(&self, column: usize) -> Option<&str> {
        self.cell(column).ok().flatten().filter(|_| !self.typed.contains(&column))
    }

    /// A cell past the header's last usually means that a value held the delimiter, and moved the others along.
    pub fn fits_under(&self, header: &Self) -> Result<(), String> {
        let width = |line: &Self| line.cells.last().map(|(column, _)| *column);
        if self.is_unclosed {
            Err(format!("Row {} opens a quote that is never closed.", self.number))
        } else if width(self) > width(header) {
            Err(format!(
                "Row {} has more cells than the header. Put a value that holds the delimiter in quotes.",
                self.number
            ))
        } else {
            Ok(())
        }
    }
}
