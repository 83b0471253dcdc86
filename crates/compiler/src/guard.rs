//! Keeps a job from harming its caller, by a panic or by deep recursion.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use prismc_base::{Severity, stack};

use crate::job::Worker;
use crate::{Diagnostic, Failure};

/// What a job may use of its caller's stack before it moves to a thread of its own.
const CALLER_STACK_BYTES: usize = 192 << 10;
/// Only the pages that are used cost anything.
const LARGE_STACK_BYTES: usize = 256 << 20;

pub(crate) fn run<T: Send>(
    worker: &mut Worker,
    job: impl Fn(&mut Worker) -> Result<T, Failure> + Sync,
) -> Result<T, Failure> {
    let (result, ran_low) = attempt(worker, &job, CALLER_STACK_BYTES);
    if !ran_low {
        return result;
    }
    worker.forget_program();
    thread::scope(|scope| {
        let again = || attempt(worker, &job, LARGE_STACK_BYTES / 2).0;
        // Without a thread, the first attempt's error about depth stands.
        let thread = thread::Builder::new().stack_size(LARGE_STACK_BYTES).spawn_scoped(scope, again);
        thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(result)
    })
}

fn attempt<T>(
    worker: &mut Worker,
    job: &impl Fn(&mut Worker) -> Result<T, Failure>,
    stack_bytes: usize,
) -> (Result<T, Failure>, bool) {
    stack::with_budget(stack_bytes, || {
        catch_unwind(AssertUnwindSafe(|| job(worker))).unwrap_or_else(|panic| {
            *worker = Worker::default();
            Err(Failure::of_panic(&*panic))
        })
    })
}

impl Failure {
    /// The `internal-error` for what a caught panic carried.
    pub fn of_panic(panic: &(dyn Any + Send)) -> Self {
        let reason = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let message = format!("internal compiler error: {}", reason.unwrap_or("unknown cause"));
        let help = Some("this is a bug in prismc; please report it with the source".to_owned());
        Diagnostic { help, ..Diagnostic::new(Severity::Error, "internal-error", message) }.into()
    }
}
