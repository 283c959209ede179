//! Aligns cells in columns, and fits them to a width.

use super::line::{Line, Tone};

const GAP: usize = 2;
/// The stretching column gives way down to this before any optional column goes.
const COMFORTABLE: usize = 44;
const NARROWEST: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Fixed,
    Stretches,
    /// Dropped when there is no room, the lowest first.
    Optional(u8),
}

#[derive(Clone, Copy)]
pub struct Column {
    role: Role,
    right: bool,
}

impl Column {
    pub const FIXED: Self = Self { role: Role::Fixed, right: false };
    /// Takes the room that is left. A table has one at most.
    pub const STRETCHES: Self = Self { role: Role::Stretches, right: false };

    pub const fn optional(importance: u8) -> Self {
        Self { role: Role::Optional(importance), right: false }
    }

    pub const fn right(self) -> Self {
        Self { right: true, ..self }
    }
}

/// One line for each row. A column with nothing in it takes no room.
pub fn table<const N: usize>(columns: [Column; N], rows: Vec<[Line; N]>, width: usize) -> Vec<Line> {
    let mut widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let stretching = columns.iter().position(|column| column.role == Role::Stretches);
    let natural = stretching.map_or(0, |column| std::mem::take(&mut widths[column]));
    let others =
        |widths: &[usize; N]| widths.iter().filter(|width| **width > 0).map(|width| width + GAP).sum::<usize>();
    while others(&widths) + natural.min(COMFORTABLE).min(width / 2) > width {
        let importance = |column: usize| match columns[column].role {
            Role::Optional(importance) if widths[column] > 0 => Some((importance, column)),
            _ => None,
        };
        let Some((_, least)) = (0..N).filter_map(importance).min() else { break };
        widths[least] = 0;
    }
    if let Some(column) = stretching {
        widths[column] = natural.min(width.saturating_sub(others(&widths)).max(NARROWEST));
    }
    rows.into_iter().map(|row| align(row, &columns, &widths).fit(width)).collect()
}

fn align<const N: usize>(row: [Line; N], columns: &[Column; N], widths: &[usize; N]) -> Line {
    let (mut line, mut owed) = (Line::new(), 0);
    for ((cell, column), &width) in row.into_iter().zip(columns).zip(widths).filter(|(_, width)| **width > 0) {
        let cell = cell.fit(width);
        let padding = width.saturating_sub(cell.width());
        if cell.width() == 0 {
            owed += width + GAP;
            continue;
        }
        let (before, after) = if column.right { (padding, 0) } else { (0, padding) };
        line = line.with(Tone::Plain, &" ".repeat(owed + before)).join(cell);
        owed = after + GAP;
    }
    line
}
