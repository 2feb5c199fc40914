//! A module decoded into computations and instructions, borrowing its bytes.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{computation, instruction, module, shape};
use crate::wire::{Entry, Message, Reader};

/// A name is printed at each use, so a long one could make a listing far larger than its module.
const LONGEST_NAME: usize = 120;

pub(super) struct Graph<'a> {
    pub fields: Message<'a>,
    pub computations: Vec<Computation<'a>>,
    by_id: HashMap<i64, usize>,
}

pub(super) struct Computation<'a> {
    pub fields: Message<'a>,
    pub instructions: Vec<Instruction<'a>>,
    by_id: HashMap<i64, usize>,
}

pub(super) struct Instruction<'a>(pub Message<'a>);

impl<'a> Graph<'a> {
    /// For bytes that `HloModule::parse` has accepted.
    pub fn of(bytes: &'a [u8]) -> Self {
        let top = Reader::new(bytes);
        let computations: Vec<_> = top
            .nested(module::COMPUTATIONS)
            .map(Computation::of)
            .collect();
        let by_id = computations
            .iter()
            .map(|one| one.fields.integer(computation::ID))
            .zip(0..)
            .collect();
        Self {
            fields: Message::read(top).unwrap_or_default(),
            computations,
            by_id,
        }
    }

    pub fn position(&self, id: i64) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    /// XLA writes the entry computation last, should its id be missing.
    pub fn entry(&self) -> usize {
        self.position(self.fields.integer(module::ENTRY_ID))
            .unwrap_or(self.computations.len() - 1)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction<'a>> {
        self.computations
            .iter()
            .flat_map(|computation| &computation.instructions)
    }

    /// The entry computation's parameters, by number.
    pub fn parameters(&self) -> Vec<&Instruction<'a>> {
        let instructions = self.computations[self.entry()].instructions.iter();
        let mut parameters: Vec<_> = instructions.filter(|one| one.is_parameter()).collect();
        parameters.sort_by_key(|one| one.0.integer(instruction::PARAMETER_NUMBER));
        parameters
    }
}

impl<'a> Computation<'a> {
    fn of(body: Reader<'a>) -> Self {
        let read = |one| Instruction(Message::read(one).unwrap_or_default());
        let instructions: Vec<_> = body.nested(computation::INSTRUCTIONS).map(read).collect();
        let by_id = instructions
            .iter()
            .map(|one| local_id(one.0.integer(instruction::ID)))
            .zip(0..)
            .collect();
        Self {
            fields: Message::read(body).unwrap_or_default(),
            instructions,
            by_id,
        }
    }

    pub fn name(&self) -> Cow<'_, str> {
        short_name(&self.fields, computation::NAME)
    }

    pub fn position(&self, id: i64) -> Option<usize> {
        self.by_id.get(&local_id(id)).copied()
    }

    pub fn root(&self) -> Option<usize> {
        self.position(self.fields.integer(computation::ROOT_ID))
    }
}

/// Newer releases put the computation's id in the upper half of an instruction's.
fn local_id(id: i64) -> i64 {
    id & 0xffff_ffff
}

fn short_name<'a>(fields: &'a Message, number: u32) -> Cow<'a, str> {
    let name = fields.bytes(number).unwrap_or_default();
    String::from_utf8_lossy(&name[..name.len().min(LONGEST_NAME)])
}

impl<'a> Instruction<'a> {
    pub fn name(&self) -> Cow<'_, str> {
        short_name(&self.0, instruction::NAME)
    }

    pub fn opcode(&self) -> Cow<'_, str> {
        self.0.text(instruction::OPCODE)
    }

    pub fn is_parameter(&self) -> bool {
        self.opcode() == "parameter"
    }

    pub fn shape(&self) -> String {
        shape::text(self.0.bytes(instruction::SHAPE).unwrap_or_default())
    }

    /// The fields that say what it computes, as opposed to its name, its origin and its neighbours.
    pub fn substance(&self) -> impl Iterator<Item = &[Entry<'a>]> {
        use instruction::{
            CALLED, CONTROL_PREDECESSORS, ID, METADATA, NAME, OPERANDS, ORIGINAL_VALUE,
        };
        let others = [
            NAME,
            METADATA,
            ID,
            OPERANDS,
            CONTROL_PREDECESSORS,
            CALLED,
            ORIGINAL_VALUE,
        ];
        self.0
            .fields()
            .filter(move |entries| !others.contains(&entries[0].0))
    }
}
