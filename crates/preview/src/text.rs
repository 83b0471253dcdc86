//! Lays out the text over a frame.

use bytemuck::{Pod, Zeroable};
use font8x8::legacy::BASIC_LEGACY;
use glam::{UVec2, Vec2};

/// In the font's pixels.
pub(crate) const CELL: UVec2 = UVec2::new(8, 12);
pub(crate) const MOST_GLYPHS: usize = 1 << 14;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Glyph {
    bitmap: [u8; 8],
    cell: [u16; 2],
    is_error: u32,
}

/// `error` runs down from the top and `status` ends at the bottom. Long lines wrap, and what does not fit is left out.
/// Also gives the size of a cell in clip space.
pub(crate) fn lay_out(status: &str, error: &str, picture: UVec2) -> (Vec<Glyph>, Vec2) {
    let cell = CELL * (1 + picture.y / 1000);
    let cells = (picture / cell).max(UVec2::ONE);
    let rows = |text: &str| -> Vec<Vec<char>> {
        let lines = text.lines().map(|line| line.replace('\t', "    ").chars().collect::<Vec<_>>());
        let wrapped = lines.flat_map(|line| line.chunks(cells.x as usize).map(<[char]>::to_vec).collect::<Vec<_>>());
        wrapped.take(cells.y as usize).collect()
    };
    let (status, mut glyphs) = (rows(status), Vec::new());
    for (first, rows, is_error) in [(cells.y as usize - status.len(), status, 0), (0, rows(error), 1)] {
        for (row, characters) in (first as u16..).zip(rows) {
            glyphs.extend((0..).zip(characters).map(|(column, character)| Glyph {
                bitmap: *BASIC_LEGACY.get(character as usize).unwrap_or(&BASIC_LEGACY[usize::from(b'?')]),
                cell: [column, row],
                is_error,
            }));
        }
    }
    glyphs.truncate(MOST_GLYPHS);
    (glyphs, 2.0 * cell.as_vec2() / picture.as_vec2())
}
