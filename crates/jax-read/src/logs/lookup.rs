//! The messages of one lookup.

use std::ops::Range;
use std::rc::Rc;

use whymiss_ingest::text::phrases::starts_with_any;
use whymiss_jax_key::entry::{self, KeyEntry};
use whymiss_model::digests_agree;
use whymiss_report::Source;

use super::blanks::{is_open, items};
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
        let function = message.subject.as_deref();
        if let Some((own, other)) = self.subject(Kind::Compiling).zip(function)
            && matches!(message.kind, Kind::Lowered | Kind::Finished)
            && plain_name(own) == plain_name(other)
        {
            return Some(true);
        }
        match (&message.module, function) {
            (Some(module), _) => self.has_module(module),
            // Modules are not always named as their functions are, so only a match says something.
            (None, Some(function)) if message.kind == Kind::Finished && self.module().is_some() => {
                self.has_module(&module_name(function)).filter(|&it| it)
            }
            _ => None,
        }
    }

    /// `None` if no line has named its module.
    fn has_module(&self, name: &str) -> Option<bool> {
        Some(self.module()?.trim_end_matches('_') == name.trim_end_matches('_'))
    }

    pub fn add(&mut self, event: &Event) {
        let message = event.message.clone();
        match message.kind {
            Kind::Digest => self.new_entry(&message).digest = message.value.clone(),
            Kind::Cumulative => {
                let entry = match self.entries.last_mut() {
                    Some(last) if Some(&last.name) == message.subject.as_ref() => last,
                    _ => self.new_entry(&message),
                };
                entry.cumulative = message.value.clone();
                entry.cumulative_source = Source::Logged;
            }
            kind if kind.is_flag() => self.flags.push(message),
            _ if self.messages.last() == Some(&message) => {}
            _ => self.messages.push(message),
        }
        self.places.end = event.place + 1;
        self.thread = self.thread.or(event.thread);
        let phases = [Kind::Compiling, Kind::Lowered, Kind::Finished];
        if let Some(phase) = phases.iter().position(|&it| it == event.message.kind) {
            self.seconds[phase] = self.seconds[phase].or(event.seconds);
        }
        if let Some(time) = event.time {
            self.times = Some((self.times.map_or(time, |(first, _)| first), time));
        }
    }

    fn new_entry(&mut self, message: &Message) -> &mut KeyEntry {
        self.entries.push_mut(KeyEntry {
            name: message.subject.clone().unwrap_or_default(),
            ..KeyEntry::default()
        })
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
        Some(self.messages.iter().find(|it| it.kind == kind)?)
    }

    pub fn subject(&self, kind: Kind) -> Option<&str> {
        self.message(kind)?.subject.as_deref()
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

    /// The process that owns all its devices, if they show it.
    pub fn owner(&self) -> Option<u32> {
        self.devices()?.owner()
    }

    /// The cache directory as it went into the compile options.
    pub fn named_directory(&self) -> Option<&str> {
        let autotuning = self.value(Kind::AutotuneCache);
        let path = autotuning.or(self.value(Kind::KernelCache))?;
        Some(path.rsplit_once(['/', '\\']).map_or(".", |it| it.0))
    }

    /// For each argument, 1 if its sharding is left open.
    pub fn open_shardings(&self) -> Option<Vec<i64>> {
        // Another function may have been lowered since this one was.
        let is_own = self.has_module(&module_name(self.subject(Kind::Compiling)?)) != Some(false);
        let shardings = self.value(Kind::Compiling).filter(|_| is_own)?;
        Some(items(shardings).map(|it| is_open(it).into()).collect())
    }

    /// As a line about the cache gave it.
    pub fn module(&self) -> Option<&str> {
        let named = self.messages.iter().find_map(|it| it.module.as_deref());
        named.or(self.name_hint.as_deref())
    }

    /// The module's name, or else the one that JAX would give to the function that it compiled.
    pub fn name(&self) -> Option<String> {
        if let Some(module) = self.module() {
            return Some(module.into());
        }
        let compiling = self.subject(Kind::Compiling);
        let name = module_name(self.subject(Kind::Finished).or(compiling)?);
        // The releases that wrap the name in the `Compiling` line also trim the module's.
        match compiling.is_some_and(|name| name.ends_with(')')) {
            true => Some(name.trim_end_matches('_').into()),
            false => Some(name),
        }
    }

    /// The least shortened key that a line gave.
    pub fn key(&self) -> Option<&str> {
        let keys = self.messages.iter().filter_map(|it| it.key.as_deref());
        keys.max_by_key(|key| (!key.ends_with('…'), key.len()))
    }

    /// The digest of the key, which is also the running hash after the last entry.
    pub fn key_digest(&self) -> Option<&str> {
        self.key().map(digest_of_key).or_else(|| {
            let last = self.entries.last()?;
            (&*last.name == entry::CUSTOM_HOOK).then_some(last.cumulative.as_deref()?)
        })
    }

    /// Whether it stops among the hash lines, before the last of them.
    pub fn is_cut_short(&self) -> bool {
        let compression = self.entry(entry::COMPRESSION);
        let has_ended =
            self.key_digest().is_some() || compression.is_some_and(|it| it.cumulative.is_some());
        self.stage() == Kind::Digest && self.entry(entry::COMPUTATION).is_some() && !has_ended
    }

    /// Whether JAX has nothing more to say of the cache.
    fn is_settled(&self) -> bool {
        use Kind::{Hit, HostCallbacks, NotProcessZero, TooQuick};
        let mut last_words = [Hit, NotProcessZero, HostCallbacks, TooQuick].into_iter();
        last_words.any(|kind| self.says(kind))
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

pub fn digest_of_key(key: &str) -> &str {
    key.rsplit('-').next().unwrap_or(key)
}

/// `jit_step` for `step` or `jit(step)`.
fn module_name(function: &str) -> String {
    let wrapped = match function.strip_suffix(')') {
        Some(wrapped) => wrapped.to_owned(),
        None if starts_with_any(function, &["jit_", "pmap_"]) => function.to_owned(),
        None => format!("jit({function}"),
    };
    wrapped.replace(|c: char| !c.is_alphanumeric() && !"_.-".contains(c), "_")
}
