//! Two stages of one job, at work at the same time.

use std::panic::resume_unwind;
use std::sync::mpsc::{Receiver, sync_channel};

use crate::{Error, Result};

/// Hands an item to the second stage. It fails once that has stopped.
pub type Handover<'a, T> = &'a (dyn Fn(T) -> Result<()> + Sync);

/// Runs `first` on another thread, up to `lead` items ahead of `second` on this one. If both fail,
/// the error is the second's.
pub fn relay<T: Send, R>(
    lead: usize,
    first: impl FnOnce(Handover<T>) -> Result<R> + Send,
    second: impl FnOnce(Receiver<T>) -> Result<()>,
) -> Result<R>
where
    R: Send,
{
    let (sender, items) = sync_channel(lead);
    std::thread::scope(|scope| {
        let stopped = |_| Error::Invalid("the work has stopped".into());
        let first = scope.spawn(move || first(&|item| sender.send(item).map_err(stopped)));
        let second = second(items);
        second.and(first.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}
