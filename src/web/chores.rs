//! What the server does unasked: fetching the sources, and refitting and the daily backup while
//! nobody is there.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use docrec::{Result, Time};

use super::Site;
use crate::cli::complain;

const TICK: Duration = Duration::from_secs(1);
/// After this many ticks without a request, nobody is there.
const IDLE: u32 = 30;
/// By the wall clock, so that a laptop that has slept catches up when it wakes.
const FETCH_EVERY: Time = 6 * 60 * 60;
/// How soon a chore that failed is tried again.
const RETRY_AFTER: Time = 60 * 60;

pub fn start(site: Arc<Site>) {
    std::thread::spawn(move || {
        let (mut due, mut tidy_from, mut quiet) = (docrec::now(), 0, 0);
        loop {
            if docrec::now() >= due && !site.client.is_offline() {
                let complete =
                    told(site.library.fetch(None, &site.client)).is_some_and(|r| r.failed() == 0);
                due = docrec::now() + if complete { FETCH_EVERY } else { RETRY_AFTER };
            }
            std::thread::sleep(TICK);
            quiet = if site.visited.swap(false, Ordering::Relaxed) { 0 } else { quiet + 1 };
            if quiet == 0 {
                continue;
            }
            // The server ends by Ctrl-C, without closing the library.
            let _ = site.library.consolidate();
            let is_idle = quiet % IDLE == 0;
            if is_idle && docrec::now() >= tidy_from && told(site.library.tidy()).is_none() {
                tidy_from = docrec::now() + RETRY_AFTER;
            }
        }
    });
}

fn told<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| complain(&error.to_string())).ok()
}
