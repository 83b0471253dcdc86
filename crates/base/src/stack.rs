//! Lets recursive code find out that it is about to overflow the stack.
//!
//! Every recursion whose depth the source decides asks [`is_low`] on the way down, and on `true` reports an error and
//! returns. Whoever set the budget learns that this happened, and can run the job again on a larger stack.

use std::cell::Cell;

thread_local! {
    /// The lowest address allowed. Stacks grow downwards on every supported target.
    static FLOOR: Cell<usize> = const { Cell::new(0) };
    static RAN_LOW: Cell<bool> = const { Cell::new(false) };
}

/// Whether the budget of the enclosing [`with_budget`] is spent. Without one it never is.
#[inline]
pub fn is_low() -> bool {
    let is_low = position() < FLOOR.get();
    if is_low {
        RAN_LOW.set(true);
    }
    is_low
}

/// Runs `work` with `bytes` of stack. Returns its result, and whether [`is_low`] was ever true.
pub fn with_budget<T>(bytes: usize, work: impl FnOnce() -> T) -> (T, bool) {
    let outer = (FLOOR.replace(position().saturating_sub(bytes)), RAN_LOW.replace(false));
    let result = work();
    FLOOR.set(outer.0);
    (result, RAN_LOW.replace(outer.1))
}

#[inline(always)]
fn position() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn descend(levels: u64) -> u64 {
        if levels == 0 || is_low() { 0 } else { std::hint::black_box(descend(levels - 1)) + 1 }
    }

    #[test]
    fn only_deep_recursion_runs_low() {
        assert_eq!(with_budget(64 << 10, || descend(10)), (10, false));
        assert!(with_budget(64 << 10, || descend(u64::MAX)).1);
    }
}
