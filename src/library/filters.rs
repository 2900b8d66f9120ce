//! Holding a list to what is new, unseen, in a category or by an author.

use std::fmt;
use std::str::FromStr;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::{Library, Request, View};
use crate::catalogue::Scope;
use crate::ids::{DocumentId, ReaderId};
use crate::rating::DAY;
use crate::text::Query;
use crate::{Error, Result, Time};

/// A paper is new for this long.
const NEW_FOR: Time = 7 * DAY;

/// What a list is held to. A paper must pass them all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filters {
    /// Published on this day or later, or known to have been listed by its source since.
    pub since: Option<Since>,
    /// Fetched or published in the last week, or while the reader was away if that was longer.
    pub new: bool,
    /// Not yet shown in triage or in a digest.
    pub unseen: bool,
    /// In any of these categories.
    pub categories: Vec<String>,
    /// By any of these authors.
    pub authors: Vec<String>,
}

/// A day, typed as `2026-03-01`, `2026-03`, `2026`, or as so long ago: `7d` or `2w`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Since(pub Date);

impl Since {
    pub(super) fn today() -> Self {
        Self::at(crate::now())
    }

    /// The day of a moment, in the machine's time zone.
    pub fn at(time: Time) -> Self {
        let moment = Timestamp::from_second(time).unwrap_or_default();
        Self(moment.to_zoned_datetime(TimeZone::system()).date())
    }

    pub(super) fn start(self) -> Time {
        self.0
            .to_zoned_datetime(TimeZone::system())
            .map_or(Time::MAX, |day| day.timestamp().as_second())
    }

    fn parse(text: &str, today: Date) -> Option<Date> {
        let ago = |unit, days: i64| {
            let count: u32 = text.strip_suffix(unit)?.parse().ok()?;
            today.checked_sub(Span::new().try_days(i64::from(count) * days).ok()?).ok()
        };
        let dated = |rest| format!("{text}{rest}").parse().ok().filter(|_| text.len() >= 4);
        let day = ago('d', 1).or_else(|| ago('w', 7));
        day.or_else(|| ["", "-01", "-01-01"].into_iter().find_map(dated))
            .filter(|day| day.year() > 0)
    }
}

impl FromStr for Since {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let remedy = "give a date such as 2026-03-01 or 2026-03, or an age such as 7d or 2w";
        let day = Self::parse(text.trim(), Self::today().0);
        day.map(Self).ok_or_else(|| Error::Invalid(remedy.into()))
    }
}

impl fmt::Display for Since {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Library {
    /// How many papers that the reader has not rated or marked pass the filters of `request`.
    pub fn waiting(&self, reader: &str, request: &Request) -> Result<usize> {
        self.read(|view| {
            let reader = view.store.reader(reader)?;
            let shelf = reader.map(|id| view.store.shelf(id)).transpose()?.unwrap_or_default();
            let rated = shelf.iter().map(|rated| rated.document).collect();
            Ok(view.catalogue.documents(&view.scope(reader, request)?.without(rated)).len())
        })
    }
}

impl View<'_> {
    /// What of `scope` passes `filters`. A background sample is neither recent, new nor unseen.
    pub(super) fn filter(
        &self,
        mut scope: Scope,
        reader: Option<ReaderId>,
        filters: &Filters,
    ) -> Result<Scope> {
        let Filters { since, new, unseen, categories, authors } = filters;
        if !categories.is_empty() {
            let query = Query { categories: categories.clone(), ..Query::default() };
            scope = scope.within(self.upkeep.index()?.matching(&query)?);
        }
        if !authors.is_empty() {
            let index = self.upkeep.index()?;
            let by = |name: &String| {
                index.matching(&Query { authors: vec![name.clone()], ..Query::default() })
            };
            scope = scope.within(authors.iter().map(by).collect::<Result<Vec<_>>>()?.concat());
        }
        if let Some(day) = *since {
            scope = scope.within([self.published(day)?, self.store.listed_since(day.0)?].concat());
        }
        if *new {
            scope = scope.within(self.news(reader)?);
        }
        if let Some(reader) = reader.filter(|_| *unseen) {
            scope = scope.without(self.store.seen(reader)?);
        }
        if since.is_some() || *new || *unseen {
            scope = scope.without(self.store.background()?);
        }
        Ok(scope)
    }

    fn news(&self, reader: Option<ReaderId>) -> Result<Vec<DocumentId>> {
        let now = crate::now();
        // What the reader sees on their first day back must not end their absence.
        let left = reader.map(|id| self.store.last_seen_before(id, now - DAY)).transpose()?;
        let start = left.flatten().unwrap_or(now).min(now - NEW_FOR);
        Ok([self.published(Since::at(start))?, self.store.arrived_since(start)?].concat())
    }

    /// The documents of `day` or later. One that is dated only by the month of that day counts
    /// unless the library had it before.
    fn published(&self, day: Since) -> Result<Vec<DocumentId>> {
        let [year, month, of_month] = [day.0.year(), day.0.month().into(), day.0.day().into()];
        let month = year as u32 * 10_000 + month as u32 * 100;
        let first_new = self.store.first_record_since(day.start())?;
        let passes = |id: DocumentId, date: u32| {
            let earliest = date + 100 * u32::from(date.is_multiple_of(10_000));
            let earliest = earliest + u32::from(date.is_multiple_of(100));
            earliest >= month + of_month as u32 || date == month && id.founder() >= first_new
        };
        let recent = self.catalogue.listed().filter(|(id, facts)| passes(*id, facts.date));
        Ok(recent.map(|(id, _)| id).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_a_date_or_an_age() {
        let day = |text| Since::parse(text, Date::constant(2026, 3, 4)).map(|day| day.to_string());
        for (text, expected) in [
            ("7d", "2026-02-25"),
            ("0d", "2026-03-04"),
            ("2w", "2026-02-18"),
            ("2025-12-31", "2025-12-31"),
            ("2025-06", "2025-06-01"),
            ("2025", "2025-01-01"),
        ] {
            assert_eq!(day(text).as_deref(), Some(expected));
        }
        for text in ["", "d", "7", "-7d", "soon", "2025-13", "2025-02-30", "4000000000w", "999999d"]
        {
            assert_eq!(day(text), None, "{text}");
        }
    }
}
