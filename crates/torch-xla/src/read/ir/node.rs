//! One line of a dumped graph.
//!
//! A dump may have millions, each of short pieces. On those, a loop over the bytes is quicker than
//! the searches of `str`.

pub const INPUT: &str = "xla::device_data";
const ROOT: &str = ", ROOT=";
/// Attributes that repeat a node's shape, or say where it came from or lies.
const INCIDENTAL: [&str; 5] = [
    ", xla_shape=",
    ", location=",
    ", scope=",
    ", device=",
    ", metadata=",
];

/// One line of the form `%name = shape op(operands), attributes`.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub name: &'a str,
    pub op: &'a str,
    pub is_root: bool,
    shape: &'a str,
    operands: &'a str,
    attributes: &'a str,
}

impl<'a> Node<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim_start();
        let unmarked = line.strip_prefix("ROOT ");
        let (name, rest) = split_at_first(unmarked.unwrap_or(line), b' ')?;
        let rest = rest.strip_prefix("= ")?;
        let (shape, rest) = split_outside_brackets(rest, b' ')?;
        let (op, rest) = split_at_first(rest, b'(')?;
        let (operands, attributes) = split_outside_brackets(rest, b')')?;
        let has_root_index = attributes.as_bytes().contains(&b'R') && attributes.contains(ROOT);
        Some(Self {
            name: name.strip_prefix('%').unwrap_or(name),
            is_root: unmarked.is_some() || has_root_index,
            shape,
            op,
            operands,
            attributes,
        })
    }

    pub fn root_index(&self) -> Option<usize> {
        self.attributes.rsplit_once(ROOT)?.1.parse().ok()
    }

    pub fn parameter_number(&self) -> Option<usize> {
        self.operands.parse().ok()
    }

    /// The shape as it is hashed, without a layout.
    pub fn plain_shape(&self) -> &'a str {
        split_at_first(self.shape, b'{').map_or(self.shape, |(plain, _)| plain)
    }

    /// Each operand's node, and which of its outputs it is.
    pub fn operands(&self) -> impl Iterator<Item = (&'a str, usize)> {
        references(self.operands).map(|name| match split_at_first(name, b'.') {
            Some((node, output)) if is_number(node) => (node, output.parse().unwrap_or(0)),
            _ => (name, 0),
        })
    }

    /// The HLO computations that its attributes name.
    pub fn callees(&self) -> impl Iterator<Item = &'a str> {
        references(self.attributes)
    }

    /// The node without its place among the roots, which shifts when a root is added.
    pub fn unnumbered(self) -> Self {
        let attributes = self.attributes.split(ROOT).next().unwrap_or_default();
        Self { attributes, ..self }
    }

    /// The pieces that say what it does, without its own name or those of its operands.
    pub fn gist(&self) -> impl Iterator<Item = &'a str> {
        let is_literal = split_at_first(self.operands, b'%').is_none();
        let attributes = self.kept_attributes().flat_map(|it| it.split('%'));
        let own = [self.shape, self.op].into_iter();
        own.chain(is_literal.then_some(self.operands))
            .chain(attributes.map(|piece| split_name(piece).1))
    }

    /// The line without what is incidental.
    pub fn brief(&self) -> String {
        let (name, shape, op, operands) = (self.name, self.shape, self.op, self.operands);
        let attributes: String = self.kept_attributes().collect();
        format!("%{name} = {shape} {op}({operands}){attributes}")
    }

    /// The attributes that count, each with the comma before it.
    fn kept_attributes(&self) -> impl Iterator<Item = &'a str> {
        let mut rest = self.attributes;
        let attributes = std::iter::from_fn(move || {
            let body = rest.strip_prefix(',')?;
            let length = split_outside_brackets(body, b',').map_or(body.len(), |(it, _)| it.len());
            let attribute;
            (attribute, rest) = rest.split_at(1 + length);
            Some(attribute)
        });
        attributes.filter(|it| !INCIDENTAL.iter().any(|name| it.starts_with(name)))
    }
}

/// The name after each `%`.
fn references(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let name;
        (name, text) = split_name(split_at_first(text, b'%')?.1);
        Some(name)
    })
}

fn split_name(text: &str) -> (&str, &str) {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-');
    text.split_at(text.bytes().take_while(is_in_name).count())
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn split_at_first(text: &str, separator: u8) -> Option<(&str, &str)> {
    let end = text.bytes().position(|byte| byte == separator)?;
    Some((&text[..end], &text[end + 1..]))
}

fn split_outside_brackets(text: &str, separator: u8) -> Option<(&str, &str)> {
    let mut depth = 0usize;
    let end = text.bytes().position(|byte| {
        let is_outside = depth == 0;
        depth = depth.saturating_add_signed(DEPTH_CHANGES[usize::from(byte)].into());
        is_outside && byte == separator
    })?;
    Some((&text[..end], &text[end + 1..]))
}

/// By byte. Brackets come too often for a branch on each to be foreseen.
static DEPTH_CHANGES: [i8; 256] = {
    let mut changes = [0; 256];
    changes[b'(' as usize] = 1;
    changes[b'[' as usize] = 1;
    changes[b'{' as usize] = 1;
    changes[b')' as usize] = -1;
    changes[b']' as usize] = -1;
    changes[b'}' as usize] = -1;
    changes
};
