//! Gives each cell a lane of a temporary register, by a linear scan in which a class takes its lanes all at once.

use super::NONE;
use super::cell::{Cells, Members, PAIR};

#[derive(Default)]
pub struct Allocator {
    /// For each lane of each register, the spans that it is given to and that may not be over.
    lanes: Vec<Vec<(u32, u32)>>,
    /// For each lane, a span in which it is certainly taken.
    busy: Vec<[(u32, u32); 4]>,
    order: Vec<u64>,
}

impl Allocator {
    /// Yields the number of registers, unless that is over `limit`.
    pub fn run(&mut self, cells: &mut Cells, limit: u32) -> Option<u32> {
        self.lanes.iter_mut().take(4 * self.busy.len()).for_each(Vec::clear);
        self.busy.clear();
        self.order.clear();
        self.order.extend(cells.started.iter().map(|&cell| u64::from(cells[cell].start) << 32 | u64::from(cell)));
        self.order.sort_unstable();
        let mut members = Members::new();
        for at in 0..self.order.len() {
            let cell = &cells[self.order[at] as u32];
            if cell.place != NONE {
                continue;
            }
            let is_pair = cells[cell.class].members == PAIR;
            members.clear();
            cells.members(cell.class, NONE, &mut members);
            if !is_pair {
                members.sort_unstable_by_key(|&(start, _, cell)| (start, cell));
            }
            let now = cell.start;
            (0..limit as usize).find(|&register| self.try_register(cells, &members, register, now, is_pair))?;
        }
        Some(self.busy.len() as u32)
    }

    #[inline]
    fn try_register(&mut self, cells: &mut Cells, members: &Members, register: usize, now: u32, is_pair: bool) -> bool {
        if register == self.busy.len() {
            self.busy.push([(1, 0); 4]);
            self.lanes.resize_with(self.lanes.len().max(4 * self.busy.len()), Vec::new);
        }
        let busy = &mut self.busy[register];
        if busy.iter().all(|&(start, end)| start <= now && now <= end) {
            return false;
        }
        let lanes = &mut self.lanes[4 * register..][..4];
        let is_free = |lane: usize, start: u32, end: u32| lanes[lane].iter().all(|span| span.1 < start || end < span.0);
        let mut chosen = [0; 16];
        if is_pair {
            let fits = |low: usize| (0..2).all(|half| is_free(low + half, members[half].0, members[half].1));
            let Some(low) = [0, 2].into_iter().find(|&low| fits(low)) else { return false };
            chosen[..2].copy_from_slice(&[low, low + 1]);
        } else {
            let mut free_from = [0; 4];
            for (&(start, end, _), chosen) in members.iter().zip(&mut chosen) {
                let Some(lane) = (0..4).find(|&lane| free_from[lane] <= start && is_free(lane, start, end)) else {
                    return false;
                };
                (*chosen, free_from[lane]) = (lane, end + 1);
            }
        }
        for (&(start, end, cell), lane) in members.iter().zip(chosen) {
            lanes[lane].retain(|span| span.1 >= now);
            lanes[lane].push((start, end));
            if start <= now || busy[lane].1 < now {
                busy[lane] = (start, end);
            }
            cells[cell].place = (4 * register + lane) as u32;
        }
        true
    }
}
