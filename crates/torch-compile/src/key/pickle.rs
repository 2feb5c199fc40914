//! Reads a pickle as a tree of values, each with the opcodes that make it. Nothing is run or imported.

use std::collections::HashMap;
use std::ops::Range;

use whymiss_limits::{PICKLE_DEPTH, PICKLE_VALUES};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(usize);

pub struct Pickle {
    pub protocol: u8,
    /// Without the protocol, the frames and the final STOP.
    pub ops: Vec<u8>,
    pub nodes: Vec<Node>,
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

#[derive(Clone, Copy, Debug, PartialEq)]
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
        let pickle = Self {
            protocol,
            ops: Vec::new(),
            nodes: Vec::new(),
            root: NodeId(0),
            has_memo: false,
        };
        let mut reader = Reader {
            rest: &bytes[2..],
            pickle,
            stack: Vec::new(),
            marks: Vec::new(),
            memo: HashMap::new(),
        };
        loop {
            let offset = bytes.len() - reader.rest.len();
            match reader.step() {
                Ok(true) => {}
                Ok(false) => return Ok(reader.pickle),
                Err(fault) => return Err(format!("at byte {offset}, {fault}")),
            }
        }
    }

    pub fn content(&self, id: NodeId) -> &[u8] {
        let node = &self[id];
        match node.kind {
            Kind::LongInt(length)
            | Kind::Str(length)
            | Kind::Bytes(length)
            | Kind::OldGlobal(length) => &self.ops[node.span.end - length..node.span.end],
            _ => &[],
        }
    }

    /// Of a dict.
    pub fn pairs(&self, id: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        let items = if self[id].kind == Kind::Dict {
            &self[id].items[..]
        } else {
            &[]
        };
        items.chunks_exact(2).map(|it| (it[0], it[1]))
    }

    pub fn get(&self, dict: NodeId, key: &str) -> Option<NodeId> {
        self.pairs(dict)
            .find(|it| self.content(it.0) == key.as_bytes())
            .map(|it| it.1)
    }

    /// The dict of an object's attributes.
    pub fn state(&self, id: NodeId) -> Option<NodeId> {
        let &[_, _, state] = &self[id].items[..] else {
            return None;
        };
        // A class with slots has a pair, of which they are the second.
        let state = if self[state].kind == Kind::Tuple {
            *self[state].items.last()?
        } else {
            state
        };
        (self[id].kind == Kind::Object && self[state].kind == Kind::Dict).then_some(state)
    }
}

impl std::ops::Index<NodeId> for Pickle {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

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
    /// False at the end.
    fn step(&mut self) -> Result<bool, String> {
        let start = self.pickle.ops.len();
        let code = self.number(1)? as u8;
        let kind = match code {
            op::STOP => {
                self.pickle.ops.truncate(start);
                self.pickle.root = self.pop(1)?[0];
                let is_all = self.rest.is_empty()
                    && self.stack.is_empty()
                    && self.pickle[self.pickle.root].span.start == 0;
                return if is_all {
                    Ok(false)
                } else {
                    Err("the pickle stops, and something is left over".into())
                };
            }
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
            _ => return self.combine(code, start).map(|()| true),
        };
        self.push(kind, Vec::new(), start).map(|()| true)
    }

    /// For the opcodes that are no value by themselves.
    fn combine(&mut self, code: u8, start: usize) -> Result<(), String> {
        let (kind, count) = match code {
            op::FRAME => return self.number(8).map(|_| self.pickle.ops.truncate(start)),
            op::MARK => {
                self.marks.push((self.stack.len(), start));
                return PICKLE_DEPTH
                    .check(self.marks.len())
                    .map_err(|it| format!("the nesting is {it}"));
            }
            op::MEMOIZE => return self.remember(self.memo.len() as u64),
            op::PUT1 => return self.number(1).and_then(|it| self.remember(it)),
            op::PUT4 => return self.number(4).and_then(|it| self.remember(it)),
            op::APPEND | op::BUILD => return self.pop(1).and_then(|it| self.extend(it)),
            op::SETITEM => return self.pop(2).and_then(|it| self.extend(it)),
            op::APPENDS | op::SETITEMS | op::ADDITEMS => {
                return self.since_mark().and_then(|it| self.extend(it.0));
            }
            op::TUPLE | op::FROZENSET => {
                let (items, start) = self.since_mark()?;
                return self.push(
                    if code == op::TUPLE {
                        Kind::Tuple
                    } else {
                        Kind::Set
                    },
                    items,
                    start,
                );
            }
            op::TUPLE1..=op::TUPLE3 => (Kind::Tuple, usize::from(code - op::TUPLE1) + 1),
            op::STACK_GLOBAL => (Kind::Global, 2),
            op::REDUCE | op::NEWOBJ => (Kind::Object, 2),
            op::NEWOBJ_EX => (Kind::Object, 3),
            _ => return Err(format!("there is the opcode {code:#04x}, which no key has")),
        };
        let items = self.pop(count)?;
        let start = self.pickle[items[0]].span.start;
        self.push(kind, items, start)
    }

    fn take(&mut self, length: u64) -> Result<&[u8], String> {
        let (taken, rest) = self
            .rest
            .split_at_checked(length.try_into().map_err(|_| CUT)?)
            .ok_or(CUT)?;
        self.pickle.ops.extend(taken);
        self.rest = rest;
        Ok(taken)
    }

    fn number(&mut self, width: u64) -> Result<u64, String> {
        Ok(self
            .take(width)?
            .iter()
            .rev()
            .fold(0, |all, &it| all << 8 | u64::from(it)))
    }

    fn counted(&mut self, width: u64) -> Result<usize, String> {
        let length = self.number(width)?;
        Ok(self.take(length)?.len())
    }

    fn pop(&mut self, count: usize) -> Result<Vec<NodeId>, String> {
        let floor = self.marks.last().map_or(0, |it| it.0);
        let height = self
            .stack
            .len()
            .checked_sub(count)
            .filter(|&it| it >= floor);
        Ok(self.stack.split_off(height.ok_or(NO_OPERAND)?))
    }

    fn since_mark(&mut self) -> Result<(Vec<NodeId>, usize), String> {
        let (height, start) = self.marks.pop().ok_or(NO_OPERAND)?;
        Ok((self.stack.split_off(height), start))
    }

    fn remember(&mut self, index: u64) -> Result<(), String> {
        self.pickle.has_memo = true;
        self.memo
            .insert(index, *self.stack.last().ok_or(NO_OPERAND)?);
        PICKLE_VALUES
            .check(self.memo.len())
            .map_err(|it| format!("the memo is {it}"))
    }

    fn push(&mut self, kind: Kind, items: Vec<NodeId>, start: usize) -> Result<(), String> {
        let nodes = &mut self.pickle.nodes;
        PICKLE_VALUES
            .check(nodes.len() + 1)
            .map_err(|it| format!("the pickle is {it}"))?;
        self.stack.push(NodeId(nodes.len()));
        nodes.push(Node {
            span: start..self.pickle.ops.len(),
            kind,
            items: Vec::new(),
            depth: 0,
        });
        if items.is_empty() {
            Ok(())
        } else {
            self.extend(items)
        }
    }

    fn extend(&mut self, items: Vec<NodeId>) -> Result<(), String> {
        let below = items.iter().map(|&it| self.pickle[it].depth + 1).max();
        let top = self.stack.last().ok_or(NO_OPERAND)?;
        let node = &mut self.pickle.nodes[top.0];
        if !matches!(
            node.kind,
            Kind::Global | Kind::Tuple | Kind::List | Kind::Set | Kind::Dict | Kind::Object
        ) {
            return Err("something is put into a value that holds nothing".into());
        }
        node.items.extend(items);
        node.span.end = self.pickle.ops.len();
        node.depth = node.depth.max(below.unwrap_or(0));
        PICKLE_DEPTH
            .check(node.depth)
            .map_err(|it| format!("the nesting is {it}"))
    }
}
