//! Pickles a Python literal from its text, as a pickler with no memo does.

use super::pickle::op;
use crate::python;

const MAX_DEPTH: usize = 16;
/// Python writes longer lists and dicts in batches.
const MAX_ITEMS: usize = 999;

/// `None` if the text is no literal. A dotted name is taken for a global, such as `torch.float32`.
pub fn opcodes(text: &str) -> Option<Vec<u8>> {
    value(text.trim(), MAX_DEPTH)
}

pub fn string(text: &str) -> Vec<u8> {
    counted(text.as_bytes(), [op::STR1, op::STR4])
}

pub fn bytes(content: &[u8]) -> Vec<u8> {
    counted(content, [op::BYTES1, op::BYTES4])
}

fn counted(content: &[u8], [short, long]: [u8; 2]) -> Vec<u8> {
    match u8::try_from(content.len()) {
        Ok(length) => [&[short, length], content].concat(),
        Err(_) => [&[long][..], &(content.len() as u32).to_le_bytes(), content].concat(),
    }
}

fn value(text: &str, depth: usize) -> Option<Vec<u8>> {
    let depth = depth.checked_sub(1)?;
    let inside = |open, close| {
        let parts = python::split(text.strip_prefix(open)?.strip_suffix(close)?, ",");
        Some(Vec::from_iter(
            parts.map(str::trim).filter(|it| !it.is_empty()),
        ))
        .filter(|it| it.len() <= MAX_ITEMS)
    };
    let all = |parts: &[&str]| {
        Some(Option::<Vec<_>>::from_iter(parts.iter().map(|it| value(it.trim(), depth)))?.concat())
    };
    let filled = |empty, items: Vec<u8>, count, [one, many]: [u8; 2]| match count {
        0 => vec![empty],
        1 => [&[empty], &items[..], &[one]].concat(),
        _ => [&[empty, op::MARK], &items[..], &[many]].concat(),
    };
    if let Some(parts) = inside('[', ']') {
        Some(filled(
            op::EMPTY_LIST,
            all(&parts)?,
            parts.len(),
            [op::APPEND, op::APPENDS],
        ))
    } else if let Some(parts) = inside('{', '}') {
        let pairs = Option::<Vec<_>>::from_iter(
            parts
                .iter()
                .map(|it| python::split_once(it, ":").map(<[_; 2]>::from)),
        )?;
        Some(filled(
            op::EMPTY_DICT,
            all(&pairs.concat())?,
            parts.len(),
            [op::SETITEM, op::SETITEMS],
        ))
    } else if let Some(parts) = inside('(', ')') {
        Some(match parts.len() {
            0 => vec![op::EMPTY_TUPLE],
            count @ ..=3 => [all(&parts)?, vec![op::TUPLE1 + count as u8 - 1]].concat(),
            _ => [vec![op::MARK], all(&parts)?, vec![op::TUPLE]].concat(),
        })
    } else {
        scalar(text)
    }
}

fn scalar(text: &str) -> Option<Vec<u8>> {
    let is_name = |it: &str| {
        it.starts_with(char::is_alphabetic)
            && it.chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
    };
    match text {
        "None" => Some(vec![op::NONE]),
        "True" => Some(vec![op::TRUE]),
        "False" => Some(vec![op::FALSE]),
        "set()" => Some(vec![op::EMPTY_SET]),
        _ if is_name(text) && text != "inf" => text
            .rsplit_once('.')
            .map(|(module, name)| [string(module), string(name), vec![op::STACK_GLOBAL]].concat()),
        _ => {
            let float =
                || Some([&[op::FLOAT][..], &text.parse::<f64>().ok()?.to_be_bytes()].concat());
            let quoted = || {
                python::unquoted(text)
                    .filter(|it| !it.contains('\\'))
                    .map(string)
            };
            text.parse()
                .ok()
                .map(integer)
                .or_else(float)
                .or_else(quoted)
        }
    }
}

fn integer(number: i128) -> Vec<u8> {
    let bytes = number.to_le_bytes();
    match number {
        0..=0xff => vec![op::INT1, bytes[0]],
        0x100..=0xffff => vec![op::INT2, bytes[0], bytes[1]],
        _ if i32::try_from(number).is_ok() => [&[op::INT4], &bytes[..4]].concat(),
        _ => {
            let length = (128 - number.max(!number).leading_zeros()) / 8 + 1;
            [&[op::LONG1, length as u8], &bytes[..length as usize]].concat()
        }
    }
}
