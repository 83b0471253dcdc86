//! Runs jobs on every core and hands their results back in order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

/// How many threads can run at once.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Calls `work` on every item, with a state that its thread keeps, and `finish` on the results in the items' order.
pub fn for_each<Item: Sync, State, Outcome: Send>(
    items: &[Item],
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, &Item) -> Outcome + Sync,
    finish: impl FnMut(Outcome),
) {
    for_each_on(if items.len() > 1 { cores() } else { 1 }, items, new_state, work, finish);
}

/// As [`for_each`], on at most `threads` threads.
pub fn for_each_on<'a, Item: Sync, State, Outcome: Send>(
    threads: usize,
    items: &'a [Item],
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, &'a Item) -> Outcome + Sync,
    mut finish: impl FnMut(Outcome),
) {
    let threads = threads.min(items.len()).max(1);
    let next = AtomicUsize::new(0);
    let drain = |deliver: &mut dyn FnMut(usize, Outcome)| {
        let mut state = new_state();
        let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < items.len());
        while let Some(index) = claim() {
            deliver(index, work(&mut state, &items[index]));
        }
    };
    let (mut waiting, mut finished) = (BTreeMap::new(), 0);
    let mut deliver = |index, outcome| {
        waiting.insert(index, outcome);
        while let Some(outcome) = waiting.remove(&finished) {
            finish(outcome);
            finished += 1;
        }
    };
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, threads - 1) {
            // Sending fails only while this thread is panicking, and a thread that cannot start leaves its share.
            let _ = thread::Builder::new()
                .spawn_scoped(scope, move || drain(&mut |index, outcome| drop(sender.send((index, outcome)))));
        }
        // This thread works too, collecting between its own jobs, so no result has to wake it.
        drain(&mut |index, outcome| {
            deliver(index, outcome);
            receiver.try_iter().for_each(|(index, outcome)| deliver(index, outcome));
        });
        receiver.iter().for_each(|(index, outcome)| deliver(index, outcome));
    });
}
