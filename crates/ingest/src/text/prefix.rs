//! What launchers, collectors, mail and `grep` put before a line, and who they say wrote it.

use std::collections::HashSet;

use super::clock::fits;
use super::names::{self, leading_number, leading_word, starts_record};
use super::phrases::after_any;

/// Prefixes lie inside one another no deeper than this.
const MAX_LAYERS: usize = 12;
const MAX_PREFIX_LENGTH: usize = 300;
const MAX_HOSTS: usize = 100_000;

#[derive(Clone, Default)]
pub struct Sender {
    pub rank: Option<u32>,
    pub process: Option<String>,
    pub host: Option<String>,
    pub file: Option<String>,
    pub time: Option<String>,
}

impl Sender {
    /// Whatever an inner layer says is nearer the truth.
    pub fn take_from(&mut self, inner: Sender) {
        self.rank = inner.rank.or(self.rank);
        self.process = inner.process.or(self.process.take());
        self.host = inner.host.or(self.host.take());
        self.file = inner.file.or(self.file.take());
        self.time = inner.time.or(self.time.take());
    }

    /// Notes the host that the text starts with, if it does.
    fn place(&mut self, text: &str) {
        let (word, _) = leading_word(text);
        if self.host.is_none() && names::is_numbered_host(word) {
            self.host = Some(word.to_owned());
        }
    }

    /// Layers add up: a host, then a pid on it.
    fn name(&mut self, part: &str) {
        self.place(part);
        self.process = Some(match self.process.take() {
            Some(outer) => format!("{outer} {part}"),
            None => part.to_owned(),
        });
    }
}

/// What earlier lines showed about prefixes that one line alone leaves in doubt.
#[derive(Default)]
pub struct Prefixes {
    hosts: HashSet<String>,
    last_line_number: Option<u32>,
    /// From the last `==> file <==` of `tail` or `head`.
    file: Option<String>,
}

type Layer = for<'a> fn(&mut Prefixes, &'a str, &mut Sender) -> Option<&'a str>;

const LAYERS: &[Layer] = &[
    |_, text, _| text.strip_prefix('>').map(one_space),
    |_, text, sender| {
        let rest = timestamp(text)?;
        sender.time = Some(text[..text.len() - rest.len()].to_owned());
        Some(rest)
    },
    |_, text, _| workflow_step(text),
    Prefixes::number,
    |_, text, sender| mpi_tag(text, sender),
    |_, text, sender| bracket(text, sender),
    |_, text, sender| ray_worker(text, sender),
    |_, text, sender| syslog(text, sender),
    |_, text, sender| grep_file(text, sender),
    Prefixes::host,
];

impl Prefixes {
    /// Marks a line that must be seen because it bears on the lines after it.
    pub const TRIGGER: &str = "==> ";

    pub fn strip<'a>(&mut self, mut text: &'a str, sender: &mut Sender) -> &'a str {
        for _ in 0..MAX_LAYERS {
            // A prefix inside a JSON record belongs to its message.
            if text.trim_start().starts_with(['{', '"']) {
                break;
            }
            match LAYERS.iter().find_map(|layer| layer(self, text, sender)) {
                Some(rest) => text = rest,
                None => break,
            }
        }
        let heading = text.strip_prefix(Self::TRIGGER);
        if let Some(file) = heading.and_then(|rest| rest.strip_suffix(" <==")) {
            self.file = Some(file.to_owned());
        }
        sender.file = sender.file.take().or_else(|| self.file.clone());
        if sender.rank.is_none() && sender.process.is_none() {
            sender.rank = sender.file.as_deref().and_then(names::rank_within);
        }
        text
    }

    /// Slurm's ` 3: `, the `    12\t` of `cat -n`, and the `12:` or `12-` of `grep -n`.
    fn number<'a>(&mut self, text: &'a str, sender: &mut Sender) -> Option<&'a str> {
        let unpadded = text.trim_start_matches(' ');
        let (number, rest) = leading_number(unpadded)?;
        let (width, is_padded) = (text.len() - rest.len(), unpadded.len() < text.len());
        let counts_on = self.last_line_number.is_some_and(|last| last < number);
        if let Some(rest) = rest.strip_prefix('\t') {
            // `du` also starts a line with a number and a tab, but does not pad it.
            let is_line_number = (width == 6 && is_padded) || counts_on;
            self.last_line_number = is_line_number.then_some(number);
            return is_line_number.then_some(rest);
        }
        let is_date_or_time = fits(text, "0000-00-00") || fits(text, "00:00:00");
        let after = rest.strip_prefix([':', '-']).filter(|_| !is_date_or_time)?;
        let is_spaced = after.is_empty() || after.starts_with(' ');
        let is_grep = rest.starts_with(':') && !is_spaced && !after.starts_with(char::is_numeric);
        let is_grep = is_grep || (!is_spaced && (starts_record(after) || is_slurm_label(after)));
        if !is_padded && (counts_on || is_grep) {
            self.last_line_number = Some(number);
            Some(after)
        } else if rest.starts_with(':') && is_spaced && width <= 6 {
            sender.rank = Some(number);
            Some(one_space(after))
        } else {
            None
        }
    }

    /// `host: ` of pdsh, `host 3: ` of PALS, `name-1  | ` of Compose, `pod container ` of stern.
    fn host<'a>(&mut self, text: &'a str, sender: &mut Sender) -> Option<&'a str> {
        let (host, rest) = leading_word(text);
        if host.is_empty() || starts_record(text) {
            return None;
        }
        let is_numbered = names::is_numbered_host(host);
        if is_numbered && rest.starts_with(' ') && is_slurm_label(rest) {
            sender.place(host);
            return Some(rest);
        }
        if let Some((label, after)) = until(text, ": ")
            && let Some(rank) = qualified_rank(label)
        {
            sender.rank = Some(rank);
            sender.place(label);
            return Some(after);
        }
        let bar = || rest.trim_start().strip_prefix('|');
        let (after, is_sure) = match rest.strip_prefix(':').or_else(bar) {
            Some(after) if !after.is_empty() && !after.starts_with(' ') => return None,
            Some(after) => (one_space(after), is_numbered),
            None if is_numbered => (after_container(rest)?, false),
            None => return None,
        };
        let is_new_host = starts_record(after) && host.starts_with(char::is_alphanumeric);
        if is_new_host && self.hosts.len() < MAX_HOSTS && !self.hosts.contains(host) {
            self.hosts.insert(host.to_owned());
        }
        (is_sure || self.hosts.contains(host)).then(|| {
            sender.name(host);
            after
        })
    }
}

fn one_space(text: &str) -> &str {
    text.strip_prefix(' ').unwrap_or(text)
}

fn is_slurm_label(text: &str) -> bool {
    leading_number(text.trim_start_matches(' ')).is_some_and(|(_, rest)| rest.starts_with(": "))
}

fn after_container(text: &str) -> Option<&str> {
    let text = text.strip_prefix([' ', '\t'])?;
    if starts_record(text) {
        return Some(text);
    }
    let (container, rest) = leading_word(text);
    rest.strip_prefix(' ').filter(|_| !container.is_empty())
}

/// The text up to a delimiter that comes soon enough to end a prefix, and the text after it.
fn until<'a>(text: &'a str, delimiter: &str) -> Option<(&'a str, &'a str)> {
    let start = &text.as_bytes()[..text.len().min(MAX_PREFIX_LENGTH)];
    // Setting up a search for a substring would take longer than this does on a line.
    let mut places = memchr::memchr_iter(*delimiter.as_bytes().first()?, start);
    let at = places.find(|&at| start[at..].starts_with(delimiter.as_bytes()))?;
    Some((&text[..at], &text[at + delimiter.len()..]))
}

/// The time that Kubernetes, Docker, GitHub Actions and Jenkins add, and a container runtime's tags.
fn timestamp(text: &str) -> Option<&str> {
    if !fits(text.trim_start_matches('['), "0000-00-00T00:00:00") {
        return None;
    }
    let (stamp, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    if !stamp.ends_with(|c: char| c.is_ascii_digit() || c == 'Z' || c == ']') || stamp.len() > 40 {
        return None;
    }
    let untagged = after_any(rest, &["stdout F", "stderr F", "stdout P", "stderr P"])
        .or_else(|| after_any(rest, &["##[debug]", "##[warning]"]));
    Some(untagged.map_or(rest, one_space))
}

/// The job and step that `gh run view --log` puts before the time.
fn workflow_step(text: &str) -> Option<&str> {
    let (_job, rest) = until(text, "\t")?;
    let (_step, rest) = until(rest, "\t")?;
    timestamp(rest)
}

/// `[1,3]<stdout>:` of Open MPI 4, `[prterun-host-7@1,3]<stdout>: ` of 5, `[3]<stderr>:` of Horovod.
fn mpi_tag<'a>(text: &'a str, sender: &mut Sender) -> Option<&'a str> {
    let (before, rest) = until(text, "]<std")?;
    let rest = after_any(rest, &["out>:", "err>:"])?;
    let mut tags = before.split(['[', ']']).skip(1);
    sender.rank = Some(tags.find_map(|tag| tag.rsplit(',').next()?.parse().ok())?);
    let is_spaced = before.contains('@');
    Some(if is_spaced { one_space(rest) } else { rest })
}

/// `[3] ` of MPICH, `[rank3]:` and `[default3]:` of torchrun, `[pod/name/container] ` of kubectl.
fn bracket<'a>(text: &'a str, sender: &mut Sender) -> Option<&'a str> {
    let (inside, rest) = until(text.strip_prefix('[')?, "]")?;
    let is_one_name = leading_word(inside).1.is_empty();
    let is_labelled = inside.len() <= 24 && inside.starts_with(char::is_alphabetic);
    if let Ok(rank) = inside.parse() {
        sender.rank = Some((rest.is_empty() || rest.starts_with(' ')).then_some(rank)?);
    } else if let Some(Ok(local_rank)) = inside.strip_prefix("default").map(str::parse) {
        match sender.process {
            Some(_) => sender.name(inside),
            None => sender.rank = Some(local_rank),
        }
        return rest.strip_prefix(':');
    } else if let Some(rank) = qualified_rank(inside) {
        sender.place(inside);
        sender.rank = Some(rank);
    } else if let Some(pod) = inside.strip_prefix("pod/") {
        sender.name(pod.split('/').next().unwrap_or(pod));
    } else if is_labelled && let Some(rank) = names::rank_within(inside) {
        sender.rank = Some(rank);
    } else if is_one_name && names::is_numbered_host(inside) && rest.starts_with([' ', ':']) {
        sender.name(inside);
    } else {
        return None;
    }
    Some(one_space(rest.strip_prefix(':').unwrap_or(rest)))
}

/// `node-17:3` and `3/8`.
fn qualified_rank(text: &str) -> Option<u32> {
    if let Some((rank, size)) = text.split_once('/') {
        let (rank, size): (u32, u32) = (rank.parse().ok()?, size.parse().ok()?);
        return (rank < size).then_some(rank);
    }
    let (host, rank) = text.split_once(':')?;
    let is_host = leading_word(host).1.is_empty() && names::is_numbered_host(host);
    // With more digits it is a port or a pid.
    rank.parse().ok().filter(|_| is_host && rank.len() <= 3)
}

/// `(Trainer pid=71, ip=10.0.0.7) ` of Ray, and `(worker1, rank=1, pid=71) ` of SkyPilot.
fn ray_worker<'a>(text: &'a str, sender: &mut Sender) -> Option<&'a str> {
    let (_, from_pid) = until(text.strip_prefix('(')?, "pid=")?;
    let (_, rest) = until(from_pid, ")")?;
    let inside = &text[1..text.len() - rest.len() - 1];
    let rank = inside.split_once("rank=");
    match rank.and_then(|(_, rank)| leading_number(rank)) {
        Some((rank, _)) => sender.rank = Some(rank),
        None => sender.name(inside),
    }
    Some(one_space(rest))
}

/// `Dec 25 10:05:21 host python[71]: ` of syslog and the journal.
fn syslog<'a>(text: &'a str, sender: &mut Sender) -> Option<&'a str> {
    let rest = text.get(16..).filter(|_| fits(text, "??? ?0 00:00:00 "))?;
    let tagged = until(rest, "]: ").filter(|(who, _)| who.split(' ').count() == 2);
    Some(tagged.map_or(rest, |(who, message)| {
        sender.name(&who.replace('[', " "));
        message
    }))
}

fn grep_file<'a>(text: &'a str, sender: &mut Sender) -> Option<&'a str> {
    let (file, rest) = until(text, ":")?;
    (names::is_log_file(file) && !rest.is_empty()).then(|| {
        sender.file = Some(file.to_owned());
        rest
    })
}
