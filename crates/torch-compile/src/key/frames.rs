//! Writes opcodes as a whole pickle, with the frames that Python's pickler would give them.

use std::ops::Range;

use super::pickle::{Kind, NodeId, Pickle, op};

/// A frame is closed before the next value once it has this size. A text as large has no frame.
const FULL_FRAME: usize = 64 << 10;
/// A smaller frame has no header.
const SMALLEST_FRAME: usize = 4;
const FIRST_FRAMED_PROTOCOL: u8 = 4;

impl Pickle {
    /// What pickling this value alone gives.
    pub fn alone(&self, id: NodeId) -> Vec<u8> {
        let span = self[id].span.clone();
        let (mut bytes, mut open) = (vec![op::PROTO, self.protocol], span.start);
        if self.protocol < FIRST_FRAMED_PROTOCOL {
            return [&bytes, &self.ops[span], &[op::STOP]].concat();
        }
        let mut values = Vec::new();
        if span.len() >= FULL_FRAME {
            self.list_values(id, &mut values);
        }
        for (value, is_large) in values {
            if value.start >= open && (is_large || value.start - open >= FULL_FRAME) {
                frame(&mut bytes, &self.ops[open..value.start]);
                open = if is_large { value.end } else { value.start };
                bytes.extend(&self.ops[value.start..open]);
            }
        }
        let rest = [&self.ops[open..span.end], &[op::STOP]].concat();
        frame(&mut bytes, &rest);
        bytes
    }

    /// In the order in which they start.
    fn list_values(&self, id: NodeId, values: &mut Vec<(Range<usize>, bool)>) {
        let (kind, items) = (self[id].kind, &self[id].items);
        let is_large = matches!(kind, Kind::Str(FULL_FRAME..) | Kind::Bytes(FULL_FRAME..));
        values.push((self[id].span.clone(), is_large));
        items.iter().for_each(|&it| self.list_values(it, values));
    }

    /// The same pickle with other opcodes for some values, none of which holds another.
    pub fn with_replaced(&self, mut values: Vec<(NodeId, Vec<u8>)>) -> Result<Vec<u8>, String> {
        let mut ops = self.ops.clone();
        values.sort_by_key(|it| std::cmp::Reverse(self[it.0].span.start));
        values.dedup_by_key(|it| it.0);
        for (id, replacement) in values {
            ops.splice(self[id].span.clone(), replacement);
        }
        whole(self.protocol, &ops)
    }
}

/// From the opcodes of one value.
pub fn whole(protocol: u8, ops: &[u8]) -> Result<Vec<u8>, String> {
    let pickle = Pickle::parse(&[&[op::PROTO, protocol], ops, &[op::STOP]].concat())?;
    Ok(pickle.alone(pickle.root))
}

fn frame(bytes: &mut Vec<u8>, ops: &[u8]) {
    if ops.len() >= SMALLEST_FRAME {
        bytes.push(op::FRAME);
        bytes.extend((ops.len() as u64).to_le_bytes());
    }
    bytes.extend(ops);
}
