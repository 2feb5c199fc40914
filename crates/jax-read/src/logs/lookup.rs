//! The messages of one lookup.

use std::ops::Range;
use std::rc::Rc;

use whymiss_jax_key::entry::{self, KeyEntry};
use whymiss_model::digests_agree;
use whymiss_report::Source;

use super::devices::Devices;
use super::event::Event;
use super::message::{Kind, Message};
use crate::functions::plain_name;

/// Several times what any release has.
const MAX_ENTRIES: usize = 32;

#[derive(Default)]
pub struct LoggedLookup {
    /// All but the hash lines.
    pub messages: Vec<Rc<Message>>,
    /// A digest is `None` if its line is missing, or if it was blacked out.
    pub entries: Vec<KeyEntry>,
    /// As often as they were logged.
    pub flags: Vec<Rc<Message>>,
    /// From its first event to just past its last.
    pub places: Range<usize>,
    pub line: u64,
    pub times: Option<(f64, f64)>,
    /// Of the trace, the lowering and the compile.
    pub seconds: [Option<f64>; 3],
    thread: Option<u64>,
    /// Whether some of its hash lines could as well be another process's.
    pub is_in_doubt: bool,
    /// Whether PGLE computed this key and then used the other.
    pub is_passed_over: bool,
    /// The module of the lookup that PGLE paired it with.
    pub name_hint: Option<Rc<str>>,
}

impl LoggedLookup {
    pub fn starting_with(event: &Event) -> Self {
        let mut lookup = Self {
            places: event.place..event.place,
            line: event.line,
            ..Self::default()
        };
        lookup.add(event);
        // In a tangled log, most lookups never get a second entry.
        lookup.entries.shrink_to_fit();
        lookup
    }

    /// Whether the event could be this lookup's next.
    pub fn accepts(&self, event: &Event) -> bool {
        let message = &*event.message;
        let (kind, stage) = (message.kind, self.stage());
        let is_in_turn = match kind {
            _ if kind.stage() == Kind::Digest => {
                stage <= Kind::Digest && self.has_room_for(message)
            }
            Kind::FileFound if self.awaits_check() => true,
            // PGLE looks for a key before it reads it.
            Kind::FileFound | Kind::FileAbsent if self.says(kind) => stage == kind.stage(),
            Kind::UnsupportedRuntime if self.says(kind) => stage < Kind::Finished,
            Kind::Finished => stage < kind,
            // As an exception, it is printed after the compile has ended.
            Kind::Inconsistent => !self.says(kind) && !self.is_settled(),
            _ => stage < kind.stage() && !self.is_settled(),
        };
        let is_other_thread = self.thread.zip(event.thread).is_some_and(|(a, b)| a != b);
        is_in_turn && !is_other_thread && self.is_about(message) != Some(false)
    }

    /// `None` if either leaves open which lookup it is.
    pub fn is_about(&self, message: &Message) -> Option<bool> {
        let digest = message.key.as_deref().map(digest_of_key);
        if let Some((own, other)) = self.key_digest().zip(digest) {
            return Some(digests_agree(own, other));
        }
        let lowered = self
            .message(Kind::Compiling)
            .and_then(|it| it.subject.as_deref());
        if let Some((own, other)) = lowered.zip(message.subject.as_deref())
            && matches!(message.kind, Kind::Lowered | Kind::Finished)
            && plain_name(own) == plain_name(other)
        {
            return Some(true);
        }
        let own = self.module()?.trim_end_matches('_');
        let finished = message
            .subject
            .as_deref()
            .filter(|_| message.kind == Kind::Finished);
        match (message.module.as_deref(), finished) {
            (Some(module), _) => Some(module.trim_end_matches('_') == own),
            // Modules are not always named as their functions are, so only a match says something.
            (None, Some(function)) => {
                (module_name(function).trim_end_matches('_') == own).then_some(true)
            }
            (None, None) => None,
        }
    }

    pub fn add(&mut self, event: &Event) {
        let message = event.message.clone();
        match message.kind {
            Kind::Digest => self.entries.push(KeyEntry {
                digest: message.value.clone(),
                ..entry_of(&message)
            }),
            Kind::Cumulative => {
                if self.entries.last().map(|it| &*it.name) != message.subject.as_deref() {
                    self.entries.push(entry_of(&message));
                }
                if let Some(last) = self.entries.last_mut() {
                    (last.cumulative, last.cumulative_source) =
                        (message.value.clone(), Source::Logged);
                }
            }
            kind if kind.is_flag() => self.flags.push(message),
            _ if self.messages.last() == Some(&message) => {}
            _ => self.messages.push(message),
        }
        self.places.end = event.place + 1;
        self.thread = self.thread.or(event.thread);
        if let Some(phase) = [Kind::Compiling, Kind::Lowered, Kind::Finished]
            .iter()
            .position(|&it| it == event.message.kind)
        {
            self.seconds[phase] = self.seconds[phase].or(event.seconds);
        }
        if let Some(time) = event.time {
            self.times = Some((self.times.map_or(time, |(first, _)| first), time));
        }
    }

    pub fn stage(&self) -> Kind {
        let has_hashed = !self.entries.is_empty() || !self.flags.is_empty();
        let stages = self.messages.iter().map(|message| message.kind.stage());
        let stage = stages.chain(has_hashed.then_some(Kind::Digest)).max();
        stage.unwrap_or(Kind::Compiling)
    }

    /// False if it has only the lines that `JAX_LOG_COMPILES` gives to every compile.
    pub fn has_met_cache(&self) -> bool {
        let is_of_cache = |it: &Rc<Message>| it.kind > Kind::Lowered && it.kind != Kind::Finished;
        !self.entries.is_empty() || !self.flags.is_empty() || self.messages.iter().any(is_of_cache)
    }

    pub fn message(&self, kind: Kind) -> Option<&Message> {
        self.messages
            .iter()
            .map(|it| &**it)
            .find(|it| it.kind == kind)
    }

    pub fn says(&self, kind: Kind) -> bool {
        self.message(kind).is_some()
    }

    pub fn value(&self, kind: Kind) -> Option<&str> {
        self.message(kind)?.value.as_deref()
    }

    pub fn entry(&self, name: &str) -> Option<&KeyEntry> {
        self.entries.iter().find(|entry| &*entry.name == name)
    }

    pub fn digest(&self, name: &str) -> Option<&str> {
        self.entry(name)?.digest.as_deref()
    }

    pub fn devices(&self) -> Option<Devices<'_>> {
        self.value(Kind::Options).map(Devices)
    }

    /// The cache directory as it went into the compile options.
    pub fn named_directory(&self) -> Option<&str> {
        let path = self
            .value(Kind::AutotuneCache)
            .or(self.value(Kind::KernelCache))?;
        Some(
            path.rsplit_once(['/', '\\'])
                .map_or(".", |(directory, _)| directory),
        )
    }

    /// A digit for each argument: `1` if its sharding is left open.
    pub fn open_shardings(&self) -> Option<&str> {
        let compiling = self.message(Kind::Compiling)?;
        // Another function may have been lowered since this one was.
        let name = module_name(compiling.subject.as_deref()?);
        let is_own = self
            .module()
            .is_none_or(|own| own.trim_end_matches('_') == name.trim_end_matches('_'));
        compiling.value.as_deref().filter(|_| is_own)
    }

    /// As a line about the cache gave it.
    pub fn module(&self) -> Option<&str> {
        let named = self
            .messages
            .iter()
            .find_map(|message| message.module.as_deref());
        named.or(self.name_hint.as_deref())
    }

    /// The module's name, or else the one that JAX would give to the function that it compiled.
    pub fn name(&self) -> Option<String> {
        let function = |kind| self.message(kind)?.subject.as_deref();
        let derived = || {
            let compiling = function(Kind::Compiling);
            let name = module_name(function(Kind::Finished).or(compiling)?);
            // The releases that wrap the name in the `Compiling` line also trim the module's.
            let is_trimmed = compiling.is_some_and(|name| name.ends_with(')'));
            Some(if is_trimmed {
                name.trim_end_matches('_').into()
            } else {
                name
            })
        };
        self.module().map(Into::into).or_else(derived)
    }

    /// The least shortened key that a line gave.
    pub fn key(&self) -> Option<&str> {
        let keys = self
            .messages
            .iter()
            .filter_map(|message| message.key.as_deref());
        keys.max_by_key(|key| (!key.ends_with('…'), key.len()))
    }

    /// The digest of the key, which is also the running hash after the last entry.
    pub fn key_digest(&self) -> Option<&str> {
        let last = self
            .entries
            .last()
            .filter(|it| &*it.name == entry::CUSTOM_HOOK);
        self.key()
            .map(digest_of_key)
            .or_else(|| last?.cumulative.as_deref())
    }

    /// Whether it stops among the hash lines, before the last of them.
    pub fn is_cut_short(&self) -> bool {
        let has_begun = self.entry(entry::COMPUTATION).is_some();
        let has_ended = self.key_digest().is_some()
            || self
                .entry(entry::COMPRESSION)
                .is_some_and(|it| it.cumulative.is_some());
        self.stage() == Kind::Digest && has_begun && !has_ended
    }

    /// Whether JAX has nothing more to say of the cache.
    fn is_settled(&self) -> bool {
        let last_words = [
            Kind::Hit,
            Kind::NotProcessZero,
            Kind::HostCallbacks,
            Kind::TooQuick,
        ];
        last_words.into_iter().any(|kind| self.says(kind))
    }

    /// Whether `check_contents` may yet read the file that it ignored.
    fn awaits_check(&self) -> bool {
        let last = self.messages.last().map(|message| message.kind);
        last == Some(Kind::Writing) && !self.says(Kind::ReadError) && !self.says(Kind::FileAbsent)
    }

    fn has_room_for(&self, message: &Message) -> bool {
        let name = message.subject.as_deref().unwrap_or(entry::FLAGS);
        let is_full = self.entries.len() >= MAX_ENTRIES;
        match self.entry(name) {
            None => !is_full && (name != entry::COMPUTATION || self.entries.is_empty()),
            Some(known) => {
                let is_last = self.entries.last().is_some_and(|last| &*last.name == name);
                is_last && known.cumulative_source != Source::Logged && message.kind != Kind::Digest
            }
        }
    }
}

fn entry_of(message: &Message) -> KeyEntry {
    KeyEntry {
        name: message.subject.clone().unwrap_or_default(),
        ..KeyEntry::default()
    }
}

pub fn digest_of_key(key: &str) -> &str {
    key.rsplit('-').next().unwrap_or(key)
}

/// `jit_step` for `step` or `jit(step)`.
fn module_name(function: &str) -> String {
    let wrapped = match function.strip_suffix(')') {
        Some(wrapped) => wrapped.to_owned(),
        None if function.starts_with("jit_") || function.starts_with("pmap_") => {
            function.to_owned()
        }
        None => format!("jit({function}"),
    };
    wrapped.replace(|c: char| !c.is_alphanumeric() && !"_.-".contains(c), "_")
}
