//! The loaded files, and every question that a front end can ask about them.

use std::cell::{OnceCell, RefCell};
use std::io::Read;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use whymiss_explain::{Analysis, Conditions, File, GateResult, Masking, Running};
use whymiss_ingest::{Contents, Harm, Input, Store, Usage};
use whymiss_model::rows::FIRST_ROWS;
use whymiss_model::{CompileLimits, Found, Inspected};
use whymiss_report::{
    Comparison, CompilePlace, Control, Edit, FileId, LoadedFile, LookupId, OpenCompile, Overview,
    Problem, Report, Row, Section, Side, Subject, Timeline, Topic,
};

use crate::frameworks::{FRAMEWORKS, READERS};

/// The ids of the lookups that the last what-if made.
const PREDICTED: [LookupId; 2] = [LookupId(u32::MAX), LookupId(u32::MAX - 1)];
const REMEMBERED_TOPICS: usize = 8;

/// Holds the files of runs A and B. Answers are worked out when first asked for.
#[derive(Default)]
pub struct Workspace {
    files: Vec<File>,
    declared: CompileLimits,
    next_id: u32,
    store: Store,
    /// By side.
    usage: [Usage; 2],
    answers: Answers,
}

/// All that a change of files makes stale.
#[derive(Default)]
struct Answers {
    analysis: OnceCell<Analysis>,
    predicted: Vec<Inspected>,
    /// The lookups that those are reruns of.
    edited: Vec<LookupId>,
    /// Most recent last.
    topics: RefCell<Vec<(Topic, Rc<Vec<Section>>)>>,
    hashed: RefCell<Option<HashedBytes>>,
}

struct HashedBytes {
    lookup: LookupId,
    entry: String,
    bytes: Rc<Vec<u8>>,
}

impl Workspace {
    pub fn new() -> Self {
        Self::default()
    }

    /// One in which the compiles within these limits are intended.
    pub fn with_limits(declared: CompileLimits) -> Self {
        Self {
            declared,
            ..Self::default()
        }
    }

    /// Adds a file under its path, with `/` between folders. Any fault becomes a [`Problem`].
    pub fn add(&mut self, side: Side, name: &str, bytes: Vec<u8>) -> FileId {
        let size = bytes.len() as u64;
        let contents = self.read(side, name, Input::from_bytes(bytes));
        self.keep(side, name, size, contents)
    }

    /// As [`add`](Self::add), but a log is never held whole.
    pub fn add_reader(
        &mut self,
        side: Side,
        name: &str,
        size: Option<u64>,
        reader: impl Read,
    ) -> FileId {
        let mut counted = reader.take(u64::MAX);
        let input = Input::from_reader(&mut counted, size);
        let contents = self.read(side, name, input);
        let size = size.unwrap_or(u64::MAX - counted.limit());
        self.keep(side, name, size, contents)
    }

    /// Adds a file or folder that could not be opened, so that the evidence counts as incomplete.
    pub fn add_unreadable(&mut self, side: Side, name: &str, why: &str) -> FileId {
        let mut contents = Contents::default();
        contents
            .problems
            .push((Problem::new(name, why), Harm::Unread));
        self.keep(side, name, 0, contents)
    }

    /// Says that the job is still running whose captures are, or will be, at or under this path.
    pub fn mark_as_running(&mut self, side: Side, path: &str) {
        let mut contents = Contents::default();
        contents.found.push(Found {
            path: path.into(),
            fingerprint: None,
            artefact: Rc::new(Running),
        });
        self.keep(side, path, 0, contents);
    }

    /// Says that these files came together, as in a folder, so their order is not the user's.
    pub fn mark_as_unordered(&mut self, ids: RangeInclusive<FileId>) {
        let first = self.files.partition_point(|it| it.loaded.id < *ids.start());
        let end = self.files.partition_point(|it| it.loaded.id <= *ids.end());
        for file in &mut self.files[first..end] {
            file.turn = ids.start().0;
        }
        self.answers = Answers::default();
    }

    pub fn remove(&mut self, id: FileId) {
        self.retain(|kept| kept != id);
    }

    /// Removes any number of files in one pass.
    pub fn retain(&mut self, mut keep: impl FnMut(FileId) -> bool) {
        self.files.retain(|file| keep(file.loaded.id));
        self.answers = Answers::default();
        self.store.sweep();
        self.usage = Default::default();
        for file in &self.files {
            self.usage[file.loaded.side as usize] += file.contents.usage;
        }
    }

    pub fn report(&self) -> Report {
        self.analysis().report()
    }

    /// As [`report`](Self::report), without a second copy of every lookup.
    pub fn into_report(mut self) -> Report {
        let analysis = self.answers.analysis.take();
        analysis
            .unwrap_or_else(|| Analysis::of(&self.files, FRAMEWORKS, &self.declared))
            .into_report()
    }

    /// The report on a rerun of every lookup with these edits.
    pub fn report_if(&self, edits: &[Edit]) -> Report {
        self.analysis().report_if(edits)
    }

    pub fn overview(&self) -> Overview {
        self.analysis().overview()
    }

    pub fn has_problems(&self) -> bool {
        self.analysis().has_problems()
    }

    /// Holds the last run against conditions.
    pub fn gate(&self, conditions: &Conditions) -> GateResult {
        self.analysis().gate(conditions)
    }

    /// What a report leaves out of its `compiles`, since only its JSON needs them.
    pub fn compiles(&self) -> Vec<whymiss_report::Compile> {
        self.analysis().listed_compiles().collect()
    }

    /// One for each of the last few runs whose compiles are timed.
    pub fn timelines(&self) -> Vec<Timeline> {
        self.analysis().timelines()
    }

    pub fn compile(&self, place: CompilePlace) -> Option<OpenCompile> {
        self.analysis().compile(place)
    }

    pub fn comparison(&self, subject: Subject) -> Option<Comparison> {
        let (a, b) = self.lookups(subject)?;
        Some(self.analysis().comparison(a, b, self.side_names(subject)))
    }

    /// The reruns of a pair keep the names of their runs.
    fn side_names(&self, Subject { a, b }: Subject) -> [String; 2] {
        let [a, b] = [a, b.unwrap_or(a)].map(|id| {
            let place = PREDICTED.iter().position(|&it| it == id);
            let original = place.and_then(|at| self.answers.edited.get(at));
            *original.unwrap_or(&id)
        });
        match a == b {
            true => ["before", "after"].map(Into::into),
            false => self.analysis().side_names([a, b]),
        }
    }

    /// The sections of a topic, each with its first rows only.
    pub fn sections(&self, topic: &Topic) -> Vec<Section> {
        let abridged = |section: &Section| Section {
            title: section.title.clone(),
            note: section.note.clone(),
            layout: section.layout.clone(),
            rows: section.rows.iter().take(FIRST_ROWS).cloned().collect(),
            ..*section
        };
        self.decoded_sections(topic).iter().map(abridged).collect()
    }

    pub fn rows(&self, topic: &Topic, section: usize, range: Range<usize>) -> Vec<Row> {
        let sections = self.decoded_sections(topic);
        let Some(section) = sections.get(section) else {
            return Vec::new();
        };
        if range.end.min(section.row_count) > section.rows.len() {
            return self.printed_rows(topic, range).unwrap_or_default();
        }
        let rows = section.rows.iter().take(range.end).skip(range.start);
        rows.cloned().collect()
    }

    /// A part of the exact bytes that were hashed for an entry.
    pub fn hashed_bytes(&self, id: LookupId, entry: &str, range: Range<u64>) -> Option<Vec<u8>> {
        let mut last = self.answers.hashed.borrow_mut();
        if !matches!(&*last, Some(last) if last.lookup == id && last.entry == entry) {
            *last = Some(HashedBytes {
                lookup: id,
                entry: entry.to_owned(),
                bytes: self.lookup(id)?.detail.hashed_bytes(entry)?,
            });
        }
        let bytes = &last.as_ref()?.bytes;
        let end = range.end.min(bytes.len() as u64);
        Some(bytes[range.start.min(end) as usize..end as usize].to_vec())
    }

    /// The settings that a what-if can change.
    pub fn controls(&self, id: LookupId) -> Vec<Control> {
        let lookup = self.lookup(id);
        lookup.map_or_else(Vec::new, |lookup| lookup.detail.controls())
    }

    /// Compares a lookup with a rerun of it. The rerun can be opened until the next prediction.
    pub fn predict(&mut self, id: LookupId, edits: &[Edit]) -> Result<Comparison, Problem> {
        self.rerun(&[id], edits, [id, PREDICTED[0]])
    }

    /// Compares the reruns of two lookups, both made with these edits.
    pub fn predict_both(
        &mut self,
        ids: [LookupId; 2],
        edits: &[Edit],
    ) -> Result<Comparison, Problem> {
        self.rerun(&ids, edits, PREDICTED)
    }

    fn rerun(
        &mut self,
        ids: &[LookupId],
        edits: &[Edit],
        [a, b]: [LookupId; 2],
    ) -> Result<Comparison, Problem> {
        let no_lookup =
            |id: LookupId| Problem::new("what-if", format!("there is no lookup {}", id.0));
        let mut reruns = Vec::new();
        for (&id, new_id) in ids.iter().zip(PREDICTED) {
            let original = self.analysis().lookup(id).ok_or(no_lookup(id))?;
            let mut rerun = original.predict(edits)?;
            (rerun.lookup.id, rerun.lookup.run) = (new_id, "what if".into());
            reruns.push(rerun);
        }
        self.answers.predicted = reruns;
        self.answers.edited = ids.to_vec();
        self.answers.hashed.take();
        let is_of_rerun = |topic: &Topic| match topic {
            Topic::Entry { subject, .. } => PREDICTED.contains(&subject.b.unwrap_or(subject.a)),
            Topic::Pieces { lookup, .. } => PREDICTED.contains(lookup),
            Topic::Exhibit { .. } => false,
        };
        let topics = self.answers.topics.get_mut();
        topics.retain(|(topic, _)| !is_of_rerun(topic));
        let comparison = self.comparison(Subject { a, b: Some(b) });
        comparison.ok_or(no_lookup(a))
    }

    /// The verdict, the evidence and the fix, as Markdown for a ticket.
    pub fn reply(&self, masking: Masking) -> String {
        whymiss_explain::markdown(&self.report(), masking)
    }

    /// Repeats the slowest work on the loaded files, and changes nothing. A browser optimises wasm
    /// only after it has run for a while, so a page calls this on a small example while it waits.
    pub fn warm_up(&self) {
        let found = self.files.iter().flat_map(|file| &file.contents.found);
        found.for_each(|found| found.artefact.warm_up());
    }

    fn read(&mut self, side: Side, name: &str, input: Input) -> Contents {
        let usage = &mut self.usage[side as usize];
        let contents = whymiss_ingest::read(&READERS, &mut self.store, *usage, name, input);
        *usage += contents.usage;
        contents
    }

    fn keep(&mut self, side: Side, name: &str, size: u64, contents: Contents) -> FileId {
        let id = FileId(self.next_id);
        self.next_id += 1;
        let loaded = LoadedFile {
            id,
            side,
            name: name.to_owned(),
            size,
            recognised_as: contents.description(),
        };
        self.files.push(File {
            loaded,
            contents,
            turn: id.0,
        });
        self.answers = Answers::default();
        id
    }

    fn analysis(&self) -> &Analysis {
        let analysis = &self.answers.analysis;
        analysis.get_or_init(|| Analysis::of(&self.files, FRAMEWORKS, &self.declared))
    }

    fn lookup(&self, id: LookupId) -> Option<&Inspected> {
        let predicted = self.answers.predicted.iter().find(|it| it.lookup.id == id);
        predicted.or_else(|| self.analysis().lookup(id))
    }

    fn lookups(&self, Subject { a, b }: Subject) -> Option<(&Inspected, Option<&Inspected>)> {
        let later = b.map_or(Some(None), |id| self.lookup(id).map(Some))?;
        Some((self.lookup(a)?, later))
    }

    fn decoded_sections(&self, topic: &Topic) -> Rc<Vec<Section>> {
        let mut topics = self.answers.topics.borrow_mut();
        if let Some((_, sections)) = topics.iter().find(|(known, _)| known == topic) {
            return sections.clone();
        }
        let sections = Rc::new(self.decode(topic).unwrap_or_default());
        if topics.len() == REMEMBERED_TOPICS {
            topics.remove(0);
        }
        topics.push((topic.clone(), sections.clone()));
        sections
    }

    /// Where a pair's sections are those of one lookup, it is the later that has the entry.
    fn printed_rows(&self, topic: &Topic, range: Range<usize>) -> Option<Vec<Row>> {
        let Topic::Entry { subject, name } = topic else {
            return None;
        };
        let mut ids = subject.b.into_iter().chain([subject.a]);
        ids.find_map(|id| self.lookup(id)?.detail.printed_rows(name, range.clone()))
    }

    fn decode(&self, topic: &Topic) -> Option<Vec<Section>> {
        match topic {
            Topic::Exhibit { title } => self.analysis().exhibit(title),
            Topic::Pieces { lookup, name } => {
                let lacking = || Section::remark("Bytes", "They are not in the inputs.");
                let pieces = self.lookup(*lookup)?.detail.pieces(name);
                Some(vec![pieces.unwrap_or_else(lacking)])
            }
            Topic::Entry { subject, name } => {
                let (a, b) = self.lookups(*subject)?;
                let mut sections = a.detail.sections(name, b.map(|it| &*it.detail));
                let names = self.side_names(*subject);
                sections.iter_mut().for_each(|it| it.name_sides(&names));
                Some(sections)
            }
        }
    }
}
