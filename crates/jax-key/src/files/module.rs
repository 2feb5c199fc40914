//! `module.mlirbc`: the program, as bytecode with its locations still in.

use std::cell::RefCell;
use std::rc::Rc;

use sha2::{Digest, Sha256};
use whymiss_ingest::BinaryFormat;
use whymiss_jax_program::{self as program, Facts, Program, Recipe};
use whymiss_model::Artefact;
use whymiss_release::Release;

pub const FORMAT: BinaryFormat = BinaryFormat {
    name: "MLIR bytecode",
    matches: |file| program::is_bytecode(file.head),
    read: |bytes, _| {
        program::check(bytes).map_err(|error| format!("damaged MLIR bytecode: {error}"))?;
        Ok(Rc::new(Module {
            bytes: bytes.clone(),
            digests: RefCell::default(),
        }))
    },
};

pub struct Module {
    bytes: Rc<Vec<u8>>,
    /// Kept, so that a what-if or another dropped file does not hash the program again.
    digests: RefCell<Vec<(Reading, Hashing)>>,
}

type Hashing = Result<Rc<HashedModule>, String>;

/// How a module is read and edited for one lookup.
#[derive(Clone, Copy, PartialEq)]
pub struct Reading {
    pub jaxlib: Option<Release>,
    pub recipe: Recipe,
}

pub struct HashedModule {
    pub name: Option<String>,
    pub facts: Facts,
    /// False if the jaxlib of the reading is not one that could have written it.
    pub fits_release: bool,
    /// SHA-256 after the module's bytes, and their count; or why those bytes cannot be trusted.
    pub hash: Result<(Sha256, u64), String>,
}

impl Module {
    pub fn program(&self, reading: Reading) -> Result<Program<'_>, String> {
        Program::read(&self.bytes, reading.jaxlib).map_err(|error| error.to_string())
    }

    pub fn hashed(&self, reading: Reading) -> Hashing {
        let mut digests = self.digests.borrow_mut();
        if let Some((_, known)) = digests.iter().find(|(known, _)| *known == reading) {
            return known.clone();
        }
        let hashed = self.hash_afresh(reading);
        digests.push((reading, hashed.clone()));
        hashed
    }

    pub fn hashed_bytes(&self, reading: Reading) -> Option<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.bytes.len());
        let mut sink = |part: &[u8]| bytes.extend_from_slice(part);
        let program = self.program(reading).ok()?;
        program.write_hashed(&reading.recipe, &mut sink).ok()?;
        Some(bytes)
    }

    fn hash_afresh(&self, reading: Reading) -> Hashing {
        let program = self.program(reading)?;
        let (mut state, mut size) = (Sha256::new(), 0);
        let mut sink = |part: &[u8]| {
            state.update(part);
            size += part.len() as u64;
        };
        let checked = program.self_check();
        let written = checked.and_then(|_| program.write_hashed(&reading.recipe, &mut sink));
        Ok(Rc::new(HashedModule {
            name: program.name(),
            facts: program.facts(),
            fits_release: reading.jaxlib.is_none_or(|it| program.could_be_from(it)),
            hash: written.map(|_| (state, size)).map_err(|it| it.to_string()),
        }))
    }
}

impl Artefact for Module {
    fn description(&self) -> String {
        "MLIR bytecode".into()
    }

    fn warm_up(&self) {
        for &(reading, _) in self.digests.borrow().iter() {
            std::hint::black_box(self.hash_afresh(reading).ok());
        }
    }
}
