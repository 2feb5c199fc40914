//! A JAX lookup, inspected.

use std::cell::RefCell;
use std::rc::Rc;

use whymiss_jax_program::{Diff, Program, TextModule};
use whymiss_report::{Source, Verification};
use whymiss_xla_proto::{CompileOptions, Topology as Decoded};

use crate::chain::{self, Chain};
use crate::ending::{Ending, Reason};
use crate::entry::{self, Content, KeyEntry};
use crate::files::module::HashedModule;
use crate::inputs::Inputs;
use crate::parts::{Parts, value};
use crate::{ingredients, options};

pub struct JaxLookup {
    pub inputs: Inputs,
    pub parts: Rc<Parts>,
    pub chain: Chain,

    /// The diff that a finding was made from, with the later module. It is likely to be opened next.
    pub(crate) last_diff: RefCell<Option<(Rc<HashedModule>, Diff)>>,
}

impl JaxLookup {
    pub fn new(inputs: Inputs, parts: Rc<Parts>, ingredients: &[KeyEntry]) -> Self {
        let (module, is_new) = (module_name(&inputs, &parts), parts.is_newer_than_tables());
        Self {
            chain: chain::hash(ingredients, module, &inputs.record, is_new),
            inputs,
            parts,
            last_diff: RefCell::default(),
        }
    }

    pub fn of(inputs: Inputs) -> Self {
        let parts = Parts::of(&inputs);
        let ingredients = ingredients::of(&parts, &inputs.record);
        Self::new(inputs, Rc::new(parts), &ingredients)
    }

    pub fn module(&self) -> Option<&str> {
        module_name(&self.inputs, &self.parts)
    }

    pub fn ending(&self) -> &Ending {
        &self.inputs.record.ending
    }

    /// The text of the error, which may be empty, if the lookup ended for this reason.
    pub fn ended_by(&self, reason: Reason) -> Option<&str> {
        let ending = self.ending();
        (ending.why() == Some(reason) || ending.lent == Some(reason)).then(|| ending.error())
    }

    pub fn program(&self) -> Option<Program<'_>> {
        value(&self.parts.module)?;
        let module = self.inputs.module.as_ref()?;
        module.program(self.parts.reading).ok()
    }

    /// Whether the bytecode can be read, and gives the digest that JAX recorded, if there is one.
    pub fn has_usable_bytecode(&self) -> bool {
        let source = self.entry(entry::COMPUTATION).map(|it| it.source);
        value(&self.parts.module).is_some_and(|module| module.hash.is_ok())
            && source != Some(Source::Captured)
    }

    /// The module as JAX printed it, if the bytecode is of no use.
    pub fn printed_instead(&self) -> Option<TextModule> {
        let printed = self.inputs.printed.as_ref();
        printed.filter(|_| !self.has_usable_bytecode())?.parse()
    }

    pub fn entries_from(&self, source: Source) -> impl Iterator<Item = &KeyEntry> {
        let entries = self.chain.entries.iter();
        entries.filter(move |it| it.source == source)
    }

    /// Whether the key rests on a release's rules, with nothing to show that they are the right ones.
    pub fn is_unverified(&self) -> bool {
        let is_computed = |it: &KeyEntry| !matches!(it.source, Source::Logged | Source::Unknown);
        self.chain.verification != Some(Verification::Verified)
            && self.chain.entries.iter().any(is_computed)
    }

    /// Whether a capture from a release that is newer than the tables holds all that was hashed.
    pub fn is_taken_from_capture(&self) -> bool {
        self.parts.is_newer_than_tables() && self.inputs.record.is_whole()
    }

    pub fn digest(&self, name: &str) -> Option<&str> {
        self.entry(name)?.digest.as_deref()
    }

    pub fn entry(&self, name: &str) -> Option<&KeyEntry> {
        self.chain.entries.iter().find(|it| &*it.name == name)
    }

    /// The hashed bytes of an entry, where they are kept. A module's are made only on request.
    pub fn bytes(&self, name: &str) -> Option<&Rc<Vec<u8>>> {
        match self.entry(name)?.content.as_ref()? {
            Content::Bytes(bytes) => Some(bytes),
            Content::Hashed(..) => None,
        }
    }

    pub fn hashed_bytes(&self, name: &str) -> Option<Rc<Vec<u8>>> {
        self.entry(name)?.content.as_ref()?;
        self.bytes(name).cloned().or_else(|| {
            let module = self.inputs.module.as_ref()?;
            module.hashed_bytes(self.parts.reading).map(Rc::new)
        })
    }

    /// What the back end says of itself, by path. The long list of CPU features is left out.
    pub fn topology_fields(&self) -> Vec<(String, String)> {
        let (topology, schema) = (value(&self.parts.topology), &self.parts.schema);
        let serialized = topology.and_then(|it| it.serialized_by(schema.jaxlib()));
        let mut rows = Decoded::rows(&serialized.unwrap_or_default(), schema).unwrap_or_default();
        rows.retain(|(path, _)| path != "features");
        rows
    }

    /// The options behind the digest, read back from the hashed bytes where they are a proto.
    pub fn hashed_options(&self) -> Option<CompileOptions> {
        let bytes = self.bytes(entry::OPTIONS)?;
        if self.parts.original_form {
            return Some(options::scrubbed(value(&self.parts.options)?, &self.parts));
        }
        CompileOptions::parse(bytes).ok()
    }
}

fn module_name<'a>(inputs: &'a Inputs, parts: &'a Parts) -> Option<&'a str> {
    let own = value(&parts.module).and_then(|module| module.name.as_deref());
    own.or(inputs.record.module.as_deref())
}
