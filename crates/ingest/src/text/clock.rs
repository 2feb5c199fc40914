//! Times in log prefixes. They order records and files, and are never shown.

use time::{Date, Month};
use whymiss_model::{Clock, Start};

const DAY: f64 = 86_400.0;
const HOUR: f64 = 3600.0;
pub const YEAR_SECONDS: f64 = 366.0 * DAY;
/// Stands in for the year that glog leaves out.
const LEAP_YEAR: i32 = 2000;
/// A prefix has its time this early.
const SEARCHED: usize = 120;

const NANOSECONDS: i128 = 1_000_000_000;
const YEAR: i128 = YEAR_SECONDS as i128 * NANOSECONDS;

/// Exact, since the records of an export may be a nanosecond apart. Only like forms compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i128);

impl Time {
    /// A number in any unit, or a date and time.
    pub fn parse(text: &str) -> Option<Self> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let fraction = format!("{fraction:0<9.9}");
        match (whole.parse::<u64>(), fraction.parse::<u32>()) {
            (Ok(whole), Ok(part)) => Some(Self(i128::from(whole) * NANOSECONDS + i128::from(part))),
            _ => time_within(text),
        }
    }

    /// Whether it is too large to be a duration or a time of day.
    pub fn has_date(self) -> bool {
        self.0 >= 30 * YEAR
    }
}

/// As [`within`], with the year.
pub fn time_within(text: &str) -> Option<Time> {
    let seconds = (within(text)? * 1e9).round() as i128;
    let years = i128::from(year_within(text).unwrap_or(0)) * YEAR;
    Some(Time(years + seconds))
}

/// `seconds` are from [`within`]. A time of day alone says nothing of which run came first.
pub fn start(seconds: f64, year: Option<u16>) -> Option<Start> {
    let clock = year.map_or(Clock::Yearless, |_| Clock::Dated);
    let years = f64::from(year.unwrap_or(0)) * YEAR_SECONDS;
    let seconds = (seconds >= DAY).then_some(years + seconds)?;
    Some(Start { clock, seconds })
}

/// The year of the first `YYYY-MM-DD HH:MM:SS`.
pub fn year_within(text: &str) -> Option<u16> {
    let bytes = text.as_bytes();
    let mut starts = 0..bytes.len().min(SEARCHED);
    let at = starts.find(|&at| fits(&bytes[at..], "0000?00?00?00:00:00"))?;
    Some(number(&bytes[at..at + 4]) as u16)
}

/// Each count with the seconds of its unit, from such as `5m24.4s`.
pub fn duration_parts(mut text: &str) -> Option<Vec<(f64, f64)>> {
    let mut parts = Vec::new();
    while let Some(end) = text.find(char::is_alphabetic) {
        let (count, rest) = text.split_at(end);
        text = rest.trim_start_matches(char::is_alphabetic);
        let unit = match &rest[..rest.len() - text.len()] {
            "d" => DAY,
            "h" => HOUR,
            "m" => 60.0,
            "s" => 1.0,
            "ms" => 1e-3,
            "us" => 1e-6,
            "ns" => 1e-9,
            _ => return None,
        };
        let count = count.parse().ok().filter(|it| (0.0..1e15).contains(it))?;
        parts.push((count, unit));
    }
    Some(parts).filter(|it| !it.is_empty())
}

/// Keeps the times of one writer running on, where its clock goes back to the start of a day or of
/// a year, or repeats the hour in which summer time ends.
#[derive(Default)]
pub struct Steady {
    last: Option<f64>,
    offset: f64,
}

impl Steady {
    pub fn next(&mut self, time: f64) -> f64 {
        let last = self.last.replace(time).unwrap_or(time);
        self.offset += match last - time {
            back if back > 365.0 * DAY && time >= DAY => YEAR_SECONDS,
            back if back > YEAR_SECONDS / 2.0 && time >= DAY => 365.0 * DAY,
            back if back > DAY / 2.0 && last < DAY => DAY,
            // Threads and ranks that share a log are a little out of order.
            60.0..HOUR if matches!((time % DAY / HOUR) as u8, 0..=3 | 23) => HOUR,
            _ => 0.0,
        };
        time + self.offset
    }
}

/// The first `HH:MM:SS` in seconds, with the day of the year if a date comes before it.
pub fn within(text: &str) -> Option<f64> {
    let bytes = text.as_bytes();
    let colons = memchr::memchr_iter(b':', &bytes[..bytes.len().min(SEARCHED)]);
    let mut starts = colons.filter_map(|at| at.checked_sub(2));
    let at = starts.find(|&at| fits(&bytes[at..], "00:00:00"))?;
    let [hours, minutes, seconds] = [0, 3, 6].map(|offset| number(&bytes[at + offset..][..2]));
    let fraction = match &bytes[at + 8..] {
        [b'.' | b',', rest @ ..] => {
            let digits = rest.iter().take(9).take_while(|it| it.is_ascii_digit());
            let digits = digits.count();
            number(&rest[..digits]) / 10f64.powi(digits as i32)
        }
        _ => 0.0,
    };
    let days = day_of_year(&bytes[..at]).map_or(0.0, f64::from);
    Some(days * DAY + hours * HOUR + minutes * 60.0 + seconds + fraction)
}

/// Of the date that the text ends with: `2026-12-25 `, or glog's `1225 `.
fn day_of_year(before: &[u8]) -> Option<u16> {
    let (year, month, day) = match ending(before, "0000?00?00?") {
        Some(date) => (number(&date[..4]) as i32, &date[5..7], &date[8..10]),
        None => ending(before, "0000 ").map(|date| (LEAP_YEAR, &date[..2], &date[2..4]))?,
    };
    let month = Month::try_from(number(month) as u8).ok()?;
    let date = Date::from_calendar_date(year, month, number(day) as u8);
    date.ok().map(Date::ordinal)
}

/// The end of the bytes, if it [`fits`] the pattern.
pub fn ending<'a>(bytes: &'a [u8], pattern: &str) -> Option<&'a [u8]> {
    Some(&bytes[bytes.len().checked_sub(pattern.len())?..]).filter(|end| fits(end, pattern))
}

/// Whether the bytes start with the pattern, in which `0` is any digit and `?` is anything.
pub fn fits(bytes: impl AsRef<[u8]>, pattern: &str) -> bool {
    let bytes = bytes.as_ref();
    let agrees = |(&byte, wanted): (&u8, u8)| match wanted {
        b'0' => byte.is_ascii_digit(),
        _ => wanted == b'?' || wanted == byte,
    };
    bytes.len() >= pattern.len() && bytes.iter().zip(pattern.bytes()).all(agrees)
}

fn number(digits: &[u8]) -> f64 {
    let add = |sum, digit: &u8| sum * 10.0 + f64::from(digit - b'0');
    digits.iter().fold(0.0, add)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_runs_on_past_the_end_of_a_day_a_month_a_year_and_summer() {
        let step = |stamps: [&str; 2]| {
            let mut clock = Steady::default();
            let [a, b] = stamps.map(|it| clock.next(within(it).unwrap()));
            b - a
        };
        assert_eq!(step(["23:59:50", "00:00:10"]), 20.0);
        assert_eq!(step(["2026-02-28 23:59:50", "2026-03-01 00:00:10"]), 20.0);
        assert_eq!(step(["2026-12-31 23:59:50", "2027-01-01 00:00:10"]), 20.0);
        assert_eq!(step(["W1231 23:59:50", "W0101 00:00:10"]), 20.0);
        assert_eq!(step(["2026-10-25 02:59:50", "2026-10-25 02:00:10"]), 20.0);
        assert_eq!(
            step(["2026-10-25 14:59:50", "2026-10-25 14:00:10"]),
            -3580.0
        );
    }
}
