//! One `TRACING CACHE MISS` record, in any of its three formats.
//!
//! Lines are matched on their words alone, since a logger may put anything before them and a
//! paste may lose their indentation. Values are split off by exact text: a grammar ignores quotes,
//! and would take a key `'now'` for JAX's own word.

use std::sync::LazyLock;

use whymiss_ingest::text::grammar::{Grammar, Phrase};
use whymiss_model::words::shorten;

pub const HEADER: &str = "TRACING CACHE MISS";
const MAX_DIFFERENCES: usize = 64;
const MAX_TEXT_LENGTH: usize = 200;

#[rustfmt::skip]
static HEADINGS: LazyLock<Grammar<Phrase<Topic>>> = LazyLock::new(|| Grammar::new(&[
    (Topic::NewFunction, "never seen function:"),
    (Topic::SeenSite, "but seen another function"),
    (Topic::Reason(Reason::Types), "never seen input type signature"),
    (Topic::Reason(Reason::Types), "different input types"),
    (Topic::Reason(Reason::Structure), "never seen input pytree"),
    (Topic::Reason(Reason::Structure), "different input pytree"),
    (Topic::Reason(Reason::Structure), "different number of args and kwargs"),
    (Topic::Reason(Reason::Static), "different static_argnums"),
    (Topic::Reason(Reason::Static), "different value of static"),
    (Topic::Reason(Reason::Context), "racing context doesn't match"),
    (Topic::Reason(Reason::Context), "different tracing context"),
    (Topic::Reason(Reason::Unexplained), "explanation unavailable"),
    (Topic::Reason(Reason::Unexplained), "Debug info doesn't match"),
    (Topic::Keywords, "never seen passing"),
    (Topic::Positions, "differs at positions:"),
]));

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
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
    /// With no change, JAX gave the reason and nothing more.
    pub differences: Vec<(Reason, Option<Change>)>,
    topic: Option<Topic>,
    /// Those of this call, until those of the closest call have come.
    keywords: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Format {
    /// `… because:`, with the old value first.
    Because,
    /// `… costing 0.4 ms because:`
    Costing,
    /// A header that ends with the call site.
    #[default]
    Plain,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Function {
    pub name: String,
    pub defined_at: Option<String>,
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
    pub values: Option<[String; 2]>,
}

/// What a heading and the lines after it are about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Topic {
    NewFunction,
    SeenSite,
    Reason(Reason),
    Keywords,
    Positions,
}

impl Miss {
    pub fn begin(line: &str) -> Option<Self> {
        let rest = line.split_once(HEADER)?.1.trim_end();
        // The reporter may have cut the location out.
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
            call_site: short(site.trim()),
            milliseconds: cost.map(Into::into),
            ..Self::default()
        })
    }

    /// For a paste that begins within a record.
    pub fn begin_without_header(line: &str) -> Option<Self> {
        let (line, mut miss) = (line.trim(), Self::default());
        let is_function = line.starts_with("for ")
            && line.contains(" defined at ")
            && line.ends_with(char::is_numeric);
        let is_heading = line.ends_with("never seen function:")
            || (line.ends_with(':') && HEADINGS.parse(line).is_some_and(|it| it.start < 4));
        ((is_function || is_heading) && miss.read(line)).then_some(miss)
    }

    /// Takes in a following line, and says whether it belongs to the record.
    pub fn read(&mut self, line: &str) -> bool {
        let line = line.trim();
        let Some((topic, [])) = HEADINGS.read(line) else {
            return self.read_function(line).is_some() || self.read_detail(line).is_some();
        };
        match topic {
            Topic::SeenSite => self.site_was_seen = true,
            Topic::NewFunction if self.function.is_some() => return false,
            Topic::NewFunction => self.is_new = true,
            Topic::Reason(reason) => self.add(reason, None),
            // Up to 0.5.3, a changed pytree is reported as a change of keywords too.
            Topic::Keywords => self.add(Reason::Structure, None),
            Topic::Positions => {}
        }
        if topic != Topic::SeenSite {
            (self.topic, self.keywords) = (Some(topic), None);
        }
        true
    }

    fn read_function(&mut self, line: &str) -> Option<()> {
        if self.function.is_some() {
            return None;
        }
        let is_new = self.topic == Some(Topic::NewFunction);
        let (name, rest) = line.split_once(" id=").filter(|_| is_new).unzip();
        let rest = rest.or_else(|| after(line, "for "))?;
        let (lead, place) = rest.split_once(" defined at ").unzip();
        let place = place.filter(|it| it.contains(char::is_alphanumeric));
        let name = name.or(lead).or(line.strip_prefix("for "));
        self.function = name.map(|name| Function {
            name: short(&plain_name(name)),
            defined_at: place.map(short),
        });
        Some(())
    }

    fn read_detail(&mut self, line: &str) -> Option<()> {
        match self.topic? {
            Topic::Positions => self.read_positions(line),
            Topic::Keywords => self.read_keywords(line),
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
        let positions: Vec<usize> = last_words.map_while(|word| word?.parse().ok()).collect();
        positions.first()?;
        for position in positions.iter().rev() {
            self.add_change(Reason::Context, &position.to_string(), None);
        }
        self.topic = None;
        Some(())
    }

    /// Those of this call come first, and then those of the closest.
    fn read_keywords(&mut self, line: &str) -> Option<()> {
        let listed = line.find('\'').map(|start| &line[start..]);
        let keywords = listed.unwrap_or("none");
        if self.keywords.is_none() {
            self.keywords = Some(keywords.to_owned());
        } else if listed.is_some() || line.ends_with("passing no keyword args") {
            self.topic = None;
            if let Some(now) = self.keywords.take().filter(|now| now != keywords) {
                self.add_change(Reason::Structure, "keywords", Some([keywords, &now]));
            }
        } else if !line.contains("closest seen passes") {
            return None;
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
        // One line has the keywords of this call, and the next those of the closest.
        if let Some((_, keys)) = line.split_once(" args and kwargs with keys ") {
            if after(line, "now ").is_some() {
                return self.add_change(Reason::Structure, "keywords", Some(["", keys]));
            }
            self.differences.last_mut()?.1.as_mut()?.values.as_mut()?[0] = short(keys);
            return Some(());
        }
        let rest = after(line, "* at ").or_else(|| line.strip_prefix("at "))?;
        let (path, values) = if let Some((path, values)) = rest.split_once(", seen ")
            && let Some((before, now)) = values.split_once(" but now given ")
        {
            (path, [before.trim_end_matches(','), now])
        } else {
            (rest.split_once(", now ")?.0, now_and_before(rest)?)
        };
        let (path, values) = (argument_path(path), values.map(without_comment));
        let [Some(before), Some(now)] = values.map(static_value) else {
            return self.add_change(reason, &path, Some(values));
        };
        self.forget_bare(Reason::Structure);
        self.add_change(Reason::Static, &path, Some([before, now]))
    }

    fn add_change(&mut self, why: Reason, subject: &str, values: Option<[&str; 2]>) -> Option<()> {
        let (subject, values) = (short(subject), values.map(|it| it.map(short)));
        self.forget_bare(why);
        self.add(why, Some(Change { subject, values }));
        Some(())
    }

    fn add(&mut self, reason: Reason, change: Option<Change>) {
        // A changed number of leaves is wrongly reported as a change of static arguments too.
        if reason == Reason::Structure {
            self.forget_bare(Reason::Static);
        }
        let difference = (reason, change);
        if self.differences.len() < MAX_DIFFERENCES && !self.differences.contains(&difference) {
            self.differences.push(difference);
        }
    }

    fn forget_bare(&mut self, reason: Reason) {
        self.differences.retain(|it| *it != (reason, None));
    }
}

fn short(text: &str) -> String {
    shorten(text, MAX_TEXT_LENGTH)
}

/// A callable with no name is printed as its `repr`, whose addresses and arguments vary.
fn plain_name(text: &str) -> String {
    let object = text.split_once(" at 0x");
    let name = object.map_or(text, |it| it.0.trim_end_matches(" object"));
    let name = name.rsplit(' ').next().unwrap_or(name);
    match text.contains("partial(<") {
        true => format!("partial({name})"),
        false => name.to_owned(),
    }
}

/// What follows the first `words` that begin a word.
fn after<'a>(line: &'a str, words: &str) -> Option<&'a str> {
    let (lead, rest) = line.split_once(words)?;
    (!lead.ends_with(char::is_alphanumeric)).then_some(rest)
}

/// Turns `… now X and before Y` into `[Y, X]`.
fn now_and_before(line: &str) -> Option<[&str; 2]> {
    let (now, before) = after(line, "now ")?.split_once(" and before ")?;
    Some([before, now])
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
fn argument_path(path: &str) -> String {
    let renamed = |root, name| Some(format!("{name}{}", path.strip_prefix(root)?));
    let renamed = renamed("input path [0]", "args").or(renamed("input path [1]", "kwargs"));
    renamed.unwrap_or_else(|| path.to_owned())
}
