//! The one way out to the network: paced, bounded in time and size, and silent when offline.

use std::collections::HashMap;
use std::io::Read;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use url::Url;

use super::reply::{Reply, explanation};
use crate::formats::harmless;
use crate::{Error, Result};

const ATTEMPTS: u32 = 3;
const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const LARGEST_REPLY: u64 = 64 << 20;
/// Pauses are this many times shorter when a stand-in plays the services.
const STAND_IN_HASTE: u32 = 100;

/// An interface that a service offers.
pub(super) struct Service {
    /// The owner, as messages name it. Interfaces of one owner share one rate limit.
    pub name: &'static str,
    pub address: &'static str,
    /// Its path under [`Settings::services`].
    pub stand_in: &'static str,
    /// The time between a reply and the next request.
    pub pause: Duration,
}

/// How a [`Client`] behaves.
#[derive(Clone)]
pub struct Settings {
    /// Refuse every request.
    pub offline: bool,
    /// The address of a stand-in for all services, each under its own path.
    pub services: Option<String>,
    /// The key that OpenAlex asks for.
    pub openalex_key: Option<String>,
    /// How long one request may take.
    pub timeout: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        let timeout = Duration::from_secs(90);
        Self { offline: false, services: None, openalex_key: None, timeout }
    }
}

/// An HTTP client that keeps each service's rate limit and makes one request at a time.
pub struct Client {
    /// Made by the first request, so that a client that is never used costs nothing.
    agent: OnceLock<ureq::Agent>,
    settings: Settings,
    /// When each service may next be asked.
    turns: Mutex<HashMap<String, Instant>>,
}

/// Why one attempt failed.
enum Failure {
    /// Another attempt may succeed, after the wait that the server asked for.
    Passing(String, Duration),
    Lasting(String),
}

impl Client {
    /// A client with the given settings.
    pub fn new(settings: Settings) -> Self {
        Self { agent: OnceLock::new(), settings, turns: Mutex::default() }
    }

    /// Whether it refuses every request.
    pub fn is_offline(&self) -> bool {
        self.settings.offline
    }

    fn new_agent(settings: &Settings) -> ureq::Agent {
        let mut config = ureq::Agent::config_builder()
            .user_agent(concat!("docrec/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .timeout_connect(Some(settings.timeout / 6))
            .timeout_global(Some(settings.timeout));
        if settings.services.is_some() {
            config = config.proxy(None);
        }
        config.build().new_agent()
    }

    /// A client set by `DOCREC_SERVICES` and `OPENALEX_API_KEY`.
    pub fn from_env(offline: bool) -> Self {
        let variable = |name| {
            let value = std::env::var(name).ok()?;
            Some(value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let (services, openalex_key) = (variable("DOCREC_SERVICES"), variable("OPENALEX_API_KEY"));
        Self::new(Settings { offline, services, openalex_key, ..Settings::default() })
    }

    pub(super) fn openalex_key(&self) -> Option<&str> {
        self.settings.openalex_key.as_deref()
    }

    /// Asks a service. `path` and `query` are escaped here.
    pub(super) fn get(
        &self,
        service: &Service,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Reply<'_>> {
        let base = match &self.settings.services {
            Some(root) => format!("{}/{}", root.trim_end_matches('/'), service.stand_in),
            None => service.address.to_owned(),
        };
        let unusable = || self.fault(service.name, "DOCREC_SERVICES is not an http address");
        let mut url = Url::parse(&base).map_err(|_| unusable())?;
        url.path_segments_mut().map_err(|()| unusable())?.extend(path);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        self.get_url(service.name, service.pause, &url)
    }

    /// Asks for an address, `pause` after the last reply from `name`.
    pub(super) fn get_url(&self, name: &str, pause: Duration, url: &Url) -> Result<Reply<'_>> {
        if self.settings.offline {
            return Err(Error::Offline(name.to_owned()));
        }
        let haste = if self.settings.services.is_some() { STAND_IN_HASTE } else { 1 };
        let mut turns = self.turns.lock().unwrap_or_else(PoisonError::into_inner);
        let turn = turns.entry(name.to_owned()).or_insert_with(Instant::now);
        let mut attempt = 1;
        loop {
            let wait = turn.saturating_duration_since(Instant::now());
            if wait * haste > LONGEST_WAIT {
                let wait = in_words(wait * haste);
                return Err(self.fault(name, &format!("asks for a pause: try again in {wait}")));
            }
            std::thread::sleep(wait);
            let outcome = self.attempt(url);
            let rest = match &outcome {
                Err(Failure::Passing(_, asked)) => pause.max(*asked).max(FIRST_RETRY * attempt),
                _ => pause,
            };
            *turn = Instant::now() + rest / haste;
            match outcome {
                Ok(body) => return Ok(Reply::new(self, name, body)),
                Err(Failure::Passing(..)) if attempt < ATTEMPTS => attempt += 1,
                Err(Failure::Passing(problem, _)) => {
                    return Err(self.fault(name, &format!("{problem}: try again later")));
                }
                Err(Failure::Lasting(problem)) => return Err(self.fault(name, &problem)),
            }
        }
    }

    fn attempt(&self, url: &Url) -> Result<Vec<u8>, Failure> {
        let broken = |problem| Failure::Passing(problem, Duration::ZERO);
        let agent = self.agent.get_or_init(|| Self::new_agent(&self.settings));
        let response = agent.get(url.as_str()).call().map_err(|error| match error {
            ureq::Error::Timeout(_) => broken("did not answer in time".into()),
            error => broken(format!("cannot be reached ({error})")),
        })?;
        let status = response.status();
        if status.is_server_error() || matches!(status.as_u16(), 408 | 429) {
            let asked = response.headers().get("retry-after");
            let asked = asked.and_then(|value| retry_after(value.to_str().ok()?, Timestamp::now()));
            return Err(Failure::Passing(format!("answered {status}"), asked.unwrap_or_default()));
        }
        // The limit is on the bytes after decompression.
        let mut reader = response.into_body().into_reader().take(LARGEST_REPLY + 1);
        let mut body = Vec::new();
        let read = reader.read_to_end(&mut body);
        if !status.is_success() {
            let reason = explanation(&body).map(|text| format!(" ({text})")).unwrap_or_default();
            return Err(Failure::Lasting(format!("answered {status}{reason}")));
        }
        match read {
            Err(error) => Err(broken(format!("the reply was cut short ({error})"))),
            Ok(size) if size as u64 > LARGEST_REPLY => {
                Err(Failure::Lasting(format!("the reply is over {} MB", LARGEST_REPLY >> 20)))
            }
            Ok(_) => Ok(body),
        }
    }

    /// An error that is safe to print: without the key, and without a server's control characters.
    pub(super) fn fault(&self, service: &str, problem: &str) -> Error {
        let problem = match self.openalex_key() {
            Some(key) => problem.replace(key, "[key]"),
            None => problem.to_owned(),
        };
        let problem = harmless(&problem).chars().take(400).collect();
        Error::Service { service: service.to_owned(), problem }
    }
}

/// The wait that a `Retry-After` header gives, in seconds or as a date. At most a year.
fn retry_after(header: &str, now: Timestamp) -> Option<Duration> {
    let seconds = header.trim().parse::<u64>().ok().or_else(|| {
        let then = jiff::fmt::rfc2822::parse(header).ok()?.timestamp();
        u64::try_from(then.as_second() - now.as_second()).ok()
    })?;
    Some(Duration::from_secs(seconds.min(365 * 86_400)))
}

fn in_words(wait: Duration) -> String {
    match wait.as_secs().div_ceil(60) {
        minutes @ ..120 => format!("{minutes} minutes"),
        minutes => format!("{} hours", minutes.div_ceil(60)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2026-03-02T10:00:00Z".parse().unwrap();
        let seconds = |header| retry_after(header, now).map(|wait| wait.as_secs());
        assert_eq!(seconds("7"), Some(7));
        assert_eq!(seconds("Mon, 02 Mar 2026 10:01:30 GMT"), Some(90));
        assert_eq!(seconds("Mon, 02 Mar 2026 09:00:00 GMT"), None);
        assert_eq!(seconds("18446744073709551615"), Some(31_536_000));
        assert_eq!(seconds("soon"), None);
    }
}
