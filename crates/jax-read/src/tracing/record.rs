//! One `TRACING CACHE MISS` record, in any of its three formats.
//!
//! Lines are matched on their words alone, since a logger may put anything before them and a
//! paste may lose their indentation.

use std::sync::LazyLock;

use whymiss_ingest::text::grammar::{Grammar, Phrase};
use whymiss_model::words::shorten;
use whymiss_release::jax;

pub const HEADER: &str = "TRACING CACHE MISS";
const MAX_DIFFERENCES: usize = 64;
const MAX_TEXT_LENGTH: usize = 200;

#[derive(Clone, Copy)]
enum Heading {
    Reason(Reason),
    Keywords,
    Positions,
}

#[rustfmt::skip]
static HEADINGS: LazyLock<Grammar<Phrase<Heading>>> = LazyLock::new(|| Grammar::new(&[
    (Heading::Reason(Reason::Types), "never seen input type signature"),
    (Heading::Reason(Reason::Types), "different input types"),
    (Heading::Reason(Reason::Structure), "never seen input pytree"),
    (Heading::Reason(Reason::Structure), "different input pytree"),
    (Heading::Reason(Reason::Structure), "different number of args and kwargs"),
    (Heading::Reason(Reason::Static), "different static_argnums"),
    (Heading::Reason(Reason::Static), "different value of static"),
    (Heading::Reason(Reason::Context), "racing context doesn't match"),
    (Heading::Reason(Reason::Context), "different tracing context"),
    (Heading::Reason(Reason::Unexplained), "explanation unavailable"),
    (Heading::Reason(Reason::Unexplained), "Debug info doesn't match"),
    (Heading::Keywords, "never seen passing"),
    (Heading::Positions, "differs at positions:"),
]));

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Miss {
    pub format: Format,
    pub call_site: String,
    /// As printed.
    pub milliseconds: Option<String>,
    pub function: Option<Function>,
    /// JAX had not seen this function object before.
    pub is_new: bool,
    /// JAX had met another new function at this call site.
    pub site_was_seen: bool,
    pub differences: Vec<Difference>,
    topic: Topic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// `… because:`, with the old value first.
    Because,
    /// `… costing 0.4 ms because:`
    Costing,
    /// A header that ends with the call site.
    Plain,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Function {
    pub name: String,
    pub defined_at: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Difference {
    pub reason: Reason,
    /// `None` if JAX gave the reason and nothing more.
    pub change: Option<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    FirstCall,
    Redefined,
    Types,
    Structure,
    Static,
    Context,
    Unexplained,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Change {
    /// An argument, an option, or a position in the trace context as digits.
    pub subject: String,
    /// Before and now.
    pub values: Option<(String, String)>,
}

/// What the next lines are about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Topic {
    Nothing,
    NewFunction,
    Positions,
    Reason(Reason),
    /// The keywords of this call come next.
    KeywordsNow,
    /// The keywords of the closest call come next; those of this one are held.
    KeywordsBefore(String),
}

impl Format {
    pub fn releases(self) -> whymiss_release::Span {
        match self {
            Self::Because => jax::TRACING_MISS_SAYS_BECAUSE,
            Self::Costing => jax::TRACING_MISS_HAS_COST,
            Self::Plain => jax::TRACING_MISS_IS_PLAIN,
        }
    }
}

impl Miss {
    pub fn begin(line: &str) -> Option<Self> {
        let (_, rest) = line.split_once(HEADER)?;
        // The reporter may have cut the location out.
        let rest = rest.trim_end();
        let rest = rest.strip_prefix(" at").unwrap_or(rest);
        let (format, site, cost) = match rest.strip_suffix(" because:") {
            Some(rest) => match rest.rsplit_once(" costing ") {
                Some((site, cost)) => (Format::Costing, site, cost.strip_suffix(" ms")),
                None => (Format::Because, rest, None),
            },
            None => (Format::Plain, rest.strip_suffix(':')?, None),
        };
        Some(Self {
            format,
            call_site: shorten(site.trim(), MAX_TEXT_LENGTH),
            milliseconds: cost.map(Into::into),
            function: None,
            is_new: false,
            site_was_seen: false,
            differences: Vec::new(),
            topic: Topic::Nothing,
        })
    }

    /// For a paste that begins within a record.
    pub fn begin_without_header(line: &str) -> Option<Self> {
        let line = line.trim();
        let is_function = line.starts_with("for ")
            && line.contains(" defined at ")
            && line.ends_with(char::is_numeric);
        let is_heading = line.ends_with(':')
            && (line.ends_with("never seen function:")
                || HEADINGS.parse(line).is_some_and(|it| it.start < 4));
        let mut miss =
            (is_function || is_heading).then(|| Self::begin(&format!("{HEADER}:")))??;
        miss.read(line).then_some(miss)
    }

    /// Takes in a following line, and says whether it belongs to the record.
    pub fn read(&mut self, line: &str) -> bool {
        let line = line.trim();
        self.read_function(line) || self.read_heading(line) || self.read_detail(line).is_some()
    }

    fn read_function(&mut self, line: &str) -> bool {
        if line.contains("but seen another function") {
            self.site_was_seen = true;
        } else if self.function.is_some() {
            return false;
        } else if line.ends_with("never seen function:") {
            self.is_new = true;
            self.topic = Topic::NewFunction;
        } else if let (Topic::NewFunction, Some((name, rest))) =
            (&self.topic, line.split_once(" id="))
        {
            self.name_function(name, rest);
        } else if let Some(rest) = after(line, "for ") {
            let name = rest.split(" defined at ").next().unwrap_or(rest);
            if name.len() == line.len() - "for ".len() || name.len() < rest.len() {
                self.name_function(name, rest);
            }
        } else {
            return false;
        }
        true
    }

    fn name_function(&mut self, name: &str, rest: &str) {
        let place = rest.split_once(" defined at ");
        self.function = Some(Function {
            name: shorten(&plain_name(name), MAX_TEXT_LENGTH),
            defined_at: place
                .map(|(_, place)| shorten(place, MAX_TEXT_LENGTH))
                .filter(|it| it.contains(char::is_alphanumeric)),
        });
    }

    fn read_heading(&mut self, line: &str) -> bool {
        let Some((heading, [])) = HEADINGS.read(line) else {
            return false;
        };
        self.topic = match heading {
            Heading::Reason(reason) => {
                self.add(reason, None);
                Topic::Reason(reason)
            }
            // Up to 0.5.3, a changed pytree is reported as a change of keywords too.
            Heading::Keywords => {
                self.add(Reason::Structure, None);
                Topic::KeywordsNow
            }
            Heading::Positions => Topic::Positions,
        };
        true
    }

    fn read_detail(&mut self, line: &str) -> Option<()> {
        match self.topic.clone() {
            Topic::Positions => self.read_positions(line),
            Topic::KeywordsNow => {
                let keywords = line.find('\'').map(|start| line[start..].to_owned());
                self.topic = Topic::KeywordsBefore(keywords.unwrap_or_default());
                Some(())
            }
            Topic::KeywordsBefore(now) => self.read_earlier_keywords(line, &now),
            Topic::Reason(Reason::Context) => self.read_context(line),
            Topic::Reason(Reason::Static) if !line.contains("dynamic argnums") => {
                let values = now_and_before(line)?;
                self.add_change(Reason::Static, "a static argument", Some(values))
            }
            Topic::Reason(reason @ (Reason::Types | Reason::Structure)) => {
                self.read_argument(reason, line)
            }
            _ => None,
        }
    }

    fn read_positions(&mut self, line: &str) -> Option<()> {
        let last_words = line.rsplit(", ").map(|part| part.rsplit(' ').next());
        let mut positions: Vec<usize> = last_words.map_while(|word| word?.parse().ok()).collect();
        positions.first()?;
        positions.reverse();
        for position in positions {
            self.add_change(Reason::Context, &position.to_string(), None);
        }
        self.topic = Topic::Nothing;
        Some(())
    }

    fn read_earlier_keywords(&mut self, line: &str, now: &str) -> Option<()> {
        let before = match line.find('\'') {
            Some(start) => &line[start..],
            None if line.ends_with("passing no keyword args") => "",
            None => return line.contains("closest seen passes").then_some(()),
        };
        self.topic = Topic::Nothing;
        if before != now {
            let values = [before, now].map(|it| if it.is_empty() { "none" } else { it });
            self.add_change(Reason::Structure, "keywords", Some(values.into()));
        }
        Some(())
    }

    fn read_context(&mut self, line: &str) -> Option<()> {
        let (lead, _) = line.split_once(": now ")?;
        let values = now_and_before(line.strip_suffix(", and").unwrap_or(line));
        let subject = match lead.strip_suffix(" differs") {
            Some(named) => after(named, "* ").unwrap_or(named),
            None => lead.strip_suffix(']')?.rsplit('[').next()?,
        };
        self.add_change(Reason::Context, subject, values)
    }

    fn read_argument(&mut self, reason: Reason, line: &str) -> Option<()> {
        if let Some((_, keys)) = line.split_once(" args and kwargs with keys ") {
            return self.read_keyword_list(line, keys);
        }
        let rest = after(line, "* at ").or_else(|| line.strip_prefix("at "))?;
        let (subject, (before, now)) = match rest.split_once(", seen ") {
            Some((subject, values)) if values.contains(" but now given ") => {
                let (before, now) = values.split_once(" but now given ")?;
                (subject, (before.trim_end_matches(','), now))
            }
            _ => (rest.split_once(", now ")?.0, now_and_before(rest)?),
        };
        let (before, now) = (without_comment(before), without_comment(now));
        let subject = argument_path(subject);
        match (static_value(before), static_value(now)) {
            (Some(before), Some(now)) => {
                self.forget_bare(Reason::Structure);
                self.add_change(Reason::Static, &subject, Some((before, now)))
            }
            _ => self.add_change(reason, &subject, Some((before, now))),
        }
    }

    /// One line has the keywords of this call, and the next those of the closest.
    fn read_keyword_list(&mut self, line: &str, keys: &str) -> Option<()> {
        if after(line, "now ").is_some() {
            return self.add_change(Reason::Structure, "keywords", Some(("", keys)));
        }
        let change = self.differences.last_mut()?.change.as_mut()?;
        change.values.as_mut()?.0 = shorten(keys, MAX_TEXT_LENGTH);
        Some(())
    }

    fn add_change(
        &mut self,
        reason: Reason,
        subject: &str,
        values: Option<(&str, &str)>,
    ) -> Option<()> {
        let short = |text| shorten(text, MAX_TEXT_LENGTH);
        let change = Change {
            subject: short(subject),
            values: values.map(|(before, now)| (short(before), short(now))),
        };
        self.forget_bare(reason);
        self.add(reason, Some(change));
        Some(())
    }

    fn add(&mut self, reason: Reason, change: Option<Change>) {
        // A changed number of leaves is wrongly reported as a change of static arguments too.
        if reason == Reason::Structure {
            self.forget_bare(Reason::Static);
        }
        let difference = Difference { reason, change };
        if self.differences.len() < MAX_DIFFERENCES && !self.differences.contains(&difference) {
            self.differences.push(difference);
        }
    }

    fn forget_bare(&mut self, reason: Reason) {
        self.differences
            .retain(|it| it.reason != reason || it.change.is_some());
    }
}

/// A callable with no name is printed as its `repr`, whose addresses and arguments vary.
fn plain_name(text: &str) -> String {
    let name = match text.split_once(" at 0x") {
        Some((object, _)) => object.trim_end_matches(" object"),
        None => text,
    };
    let name = name.rsplit(' ').next().unwrap_or(name);
    if text.contains("partial(<") {
        return format!("partial({name})");
    }
    name.to_owned()
}

/// What follows the first `words` that begin a word.
fn after<'a>(line: &'a str, words: &str) -> Option<&'a str> {
    let (lead, rest) = line.split_once(words)?;
    (!lead.ends_with(char::is_alphanumeric)).then_some(rest)
}

/// Turns `… now X and before Y` into `(Y, X)`.
fn now_and_before(line: &str) -> Option<(&str, &str)> {
    let (now, before) = after(line, "now ")?.split_once(" and before ")?;
    Some((before, now))
}

/// Leaves out JAX's `, so …`, and the link that it glues to a weak type.
fn without_comment(value: &str) -> &str {
    let marks = [", so ", ",      so ", "https://"];
    let end = marks.iter().filter_map(|mark| value.find(mark)).min();
    &value[..end.unwrap_or(value.len())]
}

fn static_value(node: &str) -> Option<&str> {
    node.split_once("Static(val=")?.1.strip_suffix(')')
}

/// From 0.9.0, a path begins with `[0]` for positional arguments and `[1]` for keywords.
fn argument_path(subject: &str) -> String {
    let roots = [("input path [0]", "args"), ("input path [1]", "kwargs")];
    let renamed = roots
        .iter()
        .find_map(|(root, name)| Some(format!("{name}{}", subject.strip_prefix(root)?)));
    renamed.unwrap_or_else(|| subject.to_owned())
}
