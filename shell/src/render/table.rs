//! Lays out rows of cells as a table with aligned columns that fits the terminal's width.

use super::line::{Line, Tone};

const GAP: usize = 2;
/// The flexible column shrinks to this width before any optional column is dropped.
const PREFERRED_FLEXIBLE_WIDTH: usize = 44;
const MIN_FLEXIBLE_WIDTH: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ColumnSizing {
    Fixed,
    Flexible,
    /// Dropped when the table is too wide. The column with the lowest importance is dropped first.
    Optional(u8),
}

#[derive(Clone, Copy)]
pub struct Column {
    sizing: ColumnSizing,
    right: bool,
}

impl Column {
    pub const FIXED: Self = Self { sizing: ColumnSizing::Fixed, right: false };
    /// A column that shrinks to the remaining width. A table has at most one.
    pub const FLEXIBLE: Self = Self { sizing: ColumnSizing::Flexible, right: false };

    pub const fn optional(importance: u8) -> Self {
        Self { sizing: ColumnSizing::Optional(importance), right: false }
    }

    pub const fn right(self) -> Self {
        Self { right: true, ..self }
    }
}

/// Renders one line for each row. A column whose cells are all empty takes no space.
///
/// If the table is too wide, the flexible column shrinks first, down to its preferred width or half of `width`,
/// whichever is less. Then optional columns are dropped. For example, a narrow terminal cuts long titles in the tree
/// and then hides the ids, but keeps the statuses.
pub fn table<const N: usize>(columns: [Column; N], rows: Vec<[Line; N]>, width: usize) -> Vec<Line> {
    let mut widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let flexible = columns.iter().position(|column| column.sizing == ColumnSizing::Flexible);
    let mut content_width = 0;
    if let Some(column) = flexible {
        content_width = std::mem::take(&mut widths[column]);
    }
    let other_columns_width =
        |widths: &[usize; N]| widths.iter().filter(|width| **width > 0).map(|width| width + GAP).sum::<usize>();
    while other_columns_width(&widths) + content_width.min(PREFERRED_FLEXIBLE_WIDTH).min(width / 2) > width {
        let importance = |column: usize| match columns[column].sizing {
            ColumnSizing::Optional(importance) if widths[column] > 0 => Some((importance, column)),
            _ => None,
        };
        let Some((_, least)) = (0..N).filter_map(importance).min() else { break };
        widths[least] = 0;
    }
    if let Some(column) = flexible {
        widths[column] = content_width.min(width.saturating_sub(other_columns_width(&widths)).max(MIN_FLEXIBLE_WIDTH));
    }
    rows.into_iter().map(|row| align(row, &columns, &widths).fit(width)).collect()
}

fn align<const N: usize>(row: [Line; N], columns: &[Column; N], widths: &[usize; N]) -> Line {
    let mut line = Line::new();
    let mut pending_spaces = 0;
    for ((cell, column), &width) in row.into_iter().zip(columns).zip(widths).filter(|(_, width)| **width > 0) {
        let cell = cell.fit(width);
        let padding = width.saturating_sub(cell.width());
        if cell.width() == 0 {
            pending_spaces += width + GAP;
            continue;
        }
        let (before, after) = if column.right { (padding, 0) } else { (0, padding) };
        line = line.with(Tone::Plain, &" ".repeat(pending_spaces + before)).join(cell);
        pending_spaces = after + GAP;
    }
    line
}
