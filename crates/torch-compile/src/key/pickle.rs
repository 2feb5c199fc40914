//! Reads a pickle as a tree of values, each with the opcodes that make it. Nothing is run or imported.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use whymiss_limits::{Limit, PICKLE_DEPTH, PICKLE_VALUES};

pub mod op {
    pub const PROTO: u8 = 0x80;
    pub const FRAME: u8 = 0x95;
    pub const STOP: u8 = b'.';
    pub const MARK: u8 = b'(';
    pub const NONE: u8 = b'N';
    pub const TRUE: u8 = 0x88;
    pub const FALSE: u8 = 0x89;
    pub const INT1: u8 = b'K';
    pub const INT2: u8 = b'M';
    pub const INT4: u8 = b'J';
    pub const LONG1: u8 = 0x8a;
    pub const LONG4: u8 = 0x8b;
    pub const FLOAT: u8 = b'G';
    pub const STR1: u8 = 0x8c;
    pub const STR4: u8 = b'X';
    pub const STR8: u8 = 0x8d;
    pub const BYTES1: u8 = b'C';
    pub const BYTES4: u8 = b'B';
    pub const BYTES8: u8 = 0x8e;
    pub const BYTEARRAY8: u8 = 0x96;
    pub const EMPTY_TUPLE: u8 = b')';
    pub const TUPLE: u8 = b't';
    pub const TUPLE1: u8 = 0x85;
    pub const TUPLE3: u8 = 0x87;
    pub const EMPTY_LIST: u8 = b']';
    pub const APPEND: u8 = b'a';
    pub const APPENDS: u8 = b'e';
    pub const EMPTY_DICT: u8 = b'}';
    pub const SETITEM: u8 = b's';
    pub const SETITEMS: u8 = b'u';
    pub const EMPTY_SET: u8 = 0x8f;
    pub const ADDITEMS: u8 = 0x90;
    pub const FROZENSET: u8 = 0x91;
    pub const GLOBAL: u8 = b'c';
    pub const STACK_GLOBAL: u8 = 0x93;
    pub const REDUCE: u8 = b'R';
    pub const NEWOBJ: u8 = 0x81;
    pub const NEWOBJ_EX: u8 = 0x92;
    pub const BUILD: u8 = b'b';
    pub const MEMOIZE: u8 = 0x94;
    pub const PUT1: u8 = b'q';
    pub const PUT4: u8 = b'r';
    pub const GET1: u8 = b'h';
    pub const GET4: u8 = b'j';
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct NodeId(usize);

#[derive(Default)]
pub struct Pickle {
    pub protocol: u8,
    /// Without the protocol, the frames and the final STOP.
    pub ops: Vec<u8>,
    nodes: Vec<Node>,
    pub root: NodeId,
    /// With a memo, a value's opcodes are not those that it would have alone.
    pub has_memo: bool,
}

pub struct Node {
    pub span: Range<usize>,
    pub kind: Kind,
    /// A dict's are keys and values in turn. An object's are what makes it, its arguments, and
    /// whatever is then put into it.
    pub items: Vec<NodeId>,
    depth: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// These four end in their content, which has this length.
    LongInt(usize),
    Str(usize),
    Bytes(usize),
    /// A module and a name, each with a line break.
    OldGlobal(usize),
    Global,
    Tuple,
    List,
    Set,
    Dict,
    Object,
    /// From the memo. It may be a value that holds this one.
    Again(NodeId),
}

impl Pickle {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let &[op::PROTO, protocol @ 2..=5, ..] = bytes else {
            return Err("it does not start as a pickle of protocol 2 to 5".into());
        };
        let mut reader = Reader::default();
        (reader.rest, reader.pickle.protocol) = (&bytes[2..], protocol);
        loop {
            let offset = bytes.len() - reader.rest.len();
            let placed = |fault| format!("at byte {offset}, {fault}");
            if let [op::STOP, ..] = reader.rest {
                return reader.finish().map_err(placed);
            }
            reader.step().map_err(placed)?;
        }
    }

    pub fn content(&self, id: NodeId) -> &[u8] {
        let length = match self[id].kind {
            Kind::LongInt(it) | Kind::Str(it) | Kind::Bytes(it) | Kind::OldGlobal(it) => it,
            _ => 0,
        };
        &self.ops[self[id].span.end - length..][..length]
    }

    /// Of a dict.
    pub fn pairs(&self, id: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        let items = (self[id].kind == Kind::Dict).then_some(&self[id].items);
        items.into_iter().flatten().copied().tuples()
    }

    pub fn get(&self, dict: NodeId, key: &str) -> Option<NodeId> {
        let mut pairs = self.pairs(dict);
        Some(pairs.find(|it| self.content(it.0) == key.as_bytes())?.1)
    }

    /// The dict of an object's attributes.
    pub fn state(&self, id: NodeId) -> Option<NodeId> {
        let (Kind::Object, &[_, _, mut state]) = (self[id].kind, &self[id].items[..]) else {
            return None;
        };
        // A class with slots has a pair, of which they are the second.
        if self[state].kind == Kind::Tuple {
            state = *self[state].items.last()?;
        }
        (self[state].kind == Kind::Dict).then_some(state)
    }
}

impl std::ops::Index<NodeId> for Pickle {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

#[derive(Default)]
struct Reader<'a> {
    rest: &'a [u8],
    pickle: Pickle,
    stack: Vec<NodeId>,
    /// The height of the stack at each, and its place among the opcodes.
    marks: Vec<(usize, usize)>,
    memo: HashMap<u64, NodeId>,
}

const CUT: &str = "the file ends before the pickle does";
const NO_OPERAND: &str = "an opcode lacks its operands";

impl Reader<'_> {
    fn finish(mut self) -> Result<Pickle, String> {
        let (root, start) = self.pop(1)?;
        if self.rest != [op::STOP] || !self.stack.is_empty() || start > 0 {
            return Err("the pickle stops, and something is left over".into());
        }
        self.pickle.root = root[0];
        Ok(self.pickle)
    }

    fn step(&mut self) -> Result<(), String> {
        let start = self.pickle.ops.len();
        let code = self.number(1)? as u8;
        let kind = match code {
            op::NONE => Kind::None,
            op::TRUE | op::FALSE => Kind::Bool(code == op::TRUE),
            op::INT1 => Kind::Int(self.number(1)? as i64),
            op::INT2 => Kind::Int(self.number(2)? as i64),
            op::INT4 => Kind::Int((self.number(4)? as i32).into()),
            op::FLOAT => Kind::Float(f64::from_bits(self.number(8)?.swap_bytes())),
            op::LONG1 => Kind::LongInt(self.counted(1)?),
            op::LONG4 => Kind::LongInt(self.counted(4)?),
            op::STR1 => Kind::Str(self.counted(1)?),
            op::STR4 => Kind::Str(self.counted(4)?),
            op::STR8 => Kind::Str(self.counted(8)?),
            op::BYTES1 => Kind::Bytes(self.counted(1)?),
            op::BYTES4 => Kind::Bytes(self.counted(4)?),
            op::BYTES8 | op::BYTEARRAY8 => Kind::Bytes(self.counted(8)?),
            op::GLOBAL => {
                let length = memchr::memchr_iter(b'\n', self.rest).nth(1).ok_or(CUT)? + 1;
                self.take(length as u64)?;
                Kind::OldGlobal(length)
            }
            op::EMPTY_TUPLE => Kind::Tuple,
            op::EMPTY_LIST => Kind::List,
            op::EMPTY_DICT => Kind::Dict,
            op::EMPTY_SET => Kind::Set,
            op::GET1 | op::GET4 => {
                let index = self.number(if code == op::GET1 { 1 } else { 4 })?;
                Kind::Again(*self.memo.get(&index).ok_or("a value is not in the memo")?)
            }
            _ => return self.combine(code, start),
        };
        self.push(kind, start)
    }

    /// For the opcodes that are no value by themselves.
    fn combine(&mut self, code: u8, start: usize) -> Result<(), String> {
        let (kind, (items, start)) = match code {
            op::FRAME => return self.number(8).map(|_| self.pickle.ops.truncate(start)),
            op::MARK => {
                self.marks.push((self.stack.len(), start));
                return check(&PICKLE_DEPTH, "nesting", self.marks.len());
            }
            op::MEMOIZE => return self.remember(self.memo.len() as u64),
            op::PUT1 => return self.number(1).and_then(|it| self.remember(it)),
            op::PUT4 => return self.number(4).and_then(|it| self.remember(it)),
            // These add to the value below their operands.
            op::APPEND | op::BUILD => (None, self.pop(1)?),
            op::SETITEM => (None, self.pop(2)?),
            op::APPENDS | op::SETITEMS | op::ADDITEMS => (None, self.since_mark()?),
            op::TUPLE => (Some(Kind::Tuple), self.since_mark()?),
            op::FROZENSET => (Some(Kind::Set), self.since_mark()?),
            op::TUPLE1..=op::TUPLE3 => (Some(Kind::Tuple), self.pop(code - op::TUPLE1 + 1)?),
            op::STACK_GLOBAL => (Some(Kind::Global), self.pop(2)?),
            op::REDUCE | op::NEWOBJ => (Some(Kind::Object), self.pop(2)?),
            op::NEWOBJ_EX => (Some(Kind::Object), self.pop(3)?),
            _ => return Err(format!("there is the opcode {code:#04x}, which no key has")),
        };
        kind.map_or(Ok(()), |it| self.push(it, start))?;
        self.extend(items)
    }

    fn take(&mut self, length: u64) -> Result<&[u8], String> {
        let length = usize::try_from(length).map_err(|_| CUT)?;
        let taken = self.rest.split_off(..length).ok_or(CUT)?;
        self.pickle.ops.extend(taken);
        Ok(taken)
    }

    fn number(&mut self, width: u64) -> Result<u64, String> {
        let bytes = self.take(width)?.iter();
        Ok(bytes.rfold(0, |all, &it| all << 8 | u64::from(it)))
    }

    fn counted(&mut self, width: u64) -> Result<usize, String> {
        let length = self.number(width)?;
        Ok(self.take(length)?.len())
    }

    /// These two give values from the stack, and the place of their first opcode.
    fn pop(&mut self, count: u8) -> Result<(Vec<NodeId>, usize), String> {
        let floor = self.marks.last().map_or(0, |it| it.0);
        let height = self.stack.len().checked_sub(count.into());
        let height = height.filter(|&it| it >= floor).ok_or(NO_OPERAND)?;
        let start = self.pickle[self.stack[height]].span.start;
        Ok((self.stack.split_off(height), start))
    }

    fn since_mark(&mut self) -> Result<(Vec<NodeId>, usize), String> {
        let (height, start) = self.marks.pop().ok_or(NO_OPERAND)?;
        Ok((self.stack.split_off(height), start))
    }

    fn remember(&mut self, index: u64) -> Result<(), String> {
        let top = *self.stack.last().ok_or(NO_OPERAND)?;
        self.pickle.has_memo = true;
        self.memo.insert(index, top);
        check(&PICKLE_VALUES, "memo", self.memo.len())
    }

    fn push(&mut self, kind: Kind, start: usize) -> Result<(), String> {
        let nodes = &mut self.pickle.nodes;
        self.stack.push(NodeId(nodes.len()));
        nodes.push(Node {
            span: start..self.pickle.ops.len(),
            kind,
            items: Vec::new(),
            depth: 0,
        });
        check(&PICKLE_VALUES, "pickle", nodes.len())
    }

    fn extend(&mut self, items: Vec<NodeId>) -> Result<(), String> {
        use Kind::{Dict, Global, List, Object, Set, Tuple};
        let below = items.iter().map(|&it| self.pickle[it].depth + 1).max();
        let node = &mut self.pickle.nodes[self.stack.last().ok_or(NO_OPERAND)?.0];
        if !matches!(node.kind, Global | Tuple | List | Set | Dict | Object) {
            return Err("something is put into a value that holds nothing".into());
        }
        node.items.extend(items);
        node.span.end = self.pickle.ops.len();
        node.depth = node.depth.max(below.unwrap_or(0));
        check(&PICKLE_DEPTH, "nesting", node.depth as usize)
    }
}

fn check(limit: &'static Limit, what: &str, amount: usize) -> Result<(), String> {
    let checked = limit.check(amount);
    checked.map_err(|exceeded| format!("the {what} is {exceeded}"))
}
