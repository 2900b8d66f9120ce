//! Dates as people and programs write them.

use itertools::Itertools;

use crate::Time;

/// The months' names in lower case.
#[rustfmt::skip]
pub const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
];

/// `YYYY[-MM[-DD]]`, as far as the text is clear. Empty if it has no year.
pub fn normal(text: &str) -> String {
    match parts(text) {
        None => String::new(),
        Some((year, None, _)) => year.to_string(),
        Some((year, Some(month), None)) => format!("{year}-{month:02}"),
        Some((year, Some(month), Some(day))) => format!("{year}-{month:02}-{day:02}"),
    }
}

/// Whether this is a spreadsheet's count of days from 1982 to 2064. Those run from 1900 or from
/// 1904, so none is a clear date.
pub fn counts_days(text: &str) -> bool {
    text.parse().is_ok_and(|count| (3e4..6e4).contains(&count))
}

/// Says that `text` could be more than one date, or none.
pub fn unclear(text: &str) -> String {
    let cause = if counts_days(text) { ", but a spreadsheet's count of days" } else { "" };
    format!("'{text}' is not a clear date{cause}: write it as 2025-06-30")
}

/// The moment of a date with an optional time of day, or of seconds or milliseconds since 1970.
/// A time without an offset is in UTC.
pub fn moment(text: &str) -> Option<Time> {
    let compact_date = text.len() == 8 && (text.starts_with("19") || text.starts_with("20"));
    if let Some(count) = text.parse::<f64>().ok().filter(|_| !compact_date) {
        let seconds = if count.abs() < 1e11 { count } else { count / 1e3 };
        return (seconds.abs() < 1e11).then_some(seconds as Time);
    }
    if let Ok(moment) = text.parse::<jiff::Timestamp>() {
        return Some(moment.as_second());
    }
    let (year, month, day) = parts(text)?;
    let midnight: jiff::Timestamp =
        format!("{year}-{:02}-{:02}T00:00Z", month?, day?).parse().ok()?;
    Some(midnight.as_second() + seconds_of_day(text).unwrap_or(0))
}

fn seconds_of_day(text: &str) -> Option<Time> {
    let clock = text.split([' ', 'T']).find(|word| word.contains(':'))?;
    let mut numbers = clock.split([':', '.']).map(|number| number.parse::<u8>().ok());
    let (hour, minute) = (numbers.next()??, numbers.next()??);
    let hour = match text.rsplit(' ').next()? {
        "AM" | "am" => hour % 12,
        "PM" | "pm" => hour % 12 + 12,
        _ => hour,
    };
    let second = numbers.next().flatten().unwrap_or(0);
    Some(Time::from(hour) * 3600 + Time::from(minute) * 60 + Time::from(second))
}

fn parts(text: &str) -> Option<(i16, Option<i8>, Option<i8>)> {
    let mut words = words(text).take(12).collect_vec();
    if let Some(&compact) = words.first().filter(|word| word.len() == 8 && is_digits(word)) {
        words = vec![&compact[..4], &compact[4..6], &compact[6..]];
    }
    let is_year =
        |word: &&str| word.len() == 4 && is_digits(word) && ("1000".."3000").contains(word);
    let at = words.iter().position(is_year)?;
    let year = words[at].parse().ok()?;
    let number = |at: usize| words.get(at).filter(|word| word.len() <= 2)?.parse::<i8>().ok();
    let named = words.iter().enumerate().find_map(|(at, word)| Some((at, month_named(word)?)));
    let (month, day) = match (named, number(0), number(1)) {
        (Some((at, month)), ..) => (Some(month), number(at.wrapping_sub(1)).or(number(at + 1))),
        _ if at == 0 => (number(1), number(2)),
        (_, month, None) if at == 1 => (month, None),
        (_, Some(a), Some(b)) if a > 12 || a == b || text.contains(&format!(".{year}")) => {
            (Some(b), Some(a))
        }
        (_, Some(a), Some(b)) if b > 12 => (Some(a), Some(b)),
        _ => (None, None),
    };
    let month = month.filter(|month| (1..=12).contains(month));
    let exists = |&day: &i8| month.is_some_and(|m| jiff::civil::Date::new(year, m, day).is_ok());
    Some((year, month, day.filter(exists)))
}

/// Runs of digits and runs of letters.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let digits = text.chars().next()?.is_ascii_digit();
        let end = text.find(|c: char| !c.is_alphanumeric() || c.is_ascii_digit() != digits);
        let word;
        (word, text) = text.split_at(end.unwrap_or(text.len()));
        Some(word)
    })
}

fn is_digits(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The number of the month that `word` names or abbreviates.
pub fn month_named(word: &str) -> Option<i8> {
    let starts = |name: &&str| name.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
    MONTHS.iter().position(starts).filter(|_| word.len() >= 3).map(|at| at as i8 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_keeps_what_is_clear() {
        for (raw, expected) in [
            ("2024/08/15/", "2024-08-15"),
            ("2024///", "2024"),
            ("2020 Sep-Oct", "2020-09"),
            ("Tue, 19 Aug 2025 04:00:00 GMT", "2025-08-19"),
            ("Sept. 3rd, 1999", "1999-09-03"),
            ("2021-02-30T10:00", "2021-02"),
            ("20240815", "2024-08-15"),
            ("15/08/2024", "2024-08-15"),
            ("01.02.2024", "2024-02-01"),
            ("01/02/2024", "2024"),
            ("2019-2020", "2019"),
            ("in press", ""),
        ] {
            assert_eq!(normal(raw), expected, "{raw}");
        }
    }

    #[test]
    fn a_moment_is_exact_or_refused() {
        let same = ["90000", "1970-01-02T02:00:00+01:00", "1970-01-02 01:00", "2 Jan 1970 1:00 AM"];
        assert_eq!(same.map(moment), [Some(90_000); 4]);
        assert_eq!(moment("1700000000000"), Some(1_700_000_000));
        assert_eq!(["01/02/2024", "NaN", "soon"].map(moment), [None; 3]);
    }
}
