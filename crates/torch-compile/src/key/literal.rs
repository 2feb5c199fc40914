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
    let inside = |open, close| python::items(text, open, close).filter(|it| it.len() <= MAX_ITEMS);
    let all = |parts: &[&str]| {
        let values = parts.iter().map(|it| value(it.trim(), depth));
        Some(values.collect::<Option<Vec<_>>>()?.concat())
    };
    let filled = |empty, count, items: Vec<u8>, [one, many]: [u8; 2]| match count {
        0 => vec![empty],
        1 => [&[empty], &items[..], &[one]].concat(),
        _ => [&[empty, op::MARK], &items[..], &[many]].concat(),
    };
    if let Some(parts) = inside('[', ']') {
        let adders = [op::APPEND, op::APPENDS];
        Some(filled(op::EMPTY_LIST, parts.len(), all(&parts)?, adders))
    } else if let Some(parts) = inside('{', '}') {
        let pair = |text| all(&<[_; 2]>::from(python::split_once(text, ":")?));
        let pairs: Vec<_> = parts.into_iter().map(pair).collect::<Option<_>>()?;
        let adders = [op::SETITEM, op::SETITEMS];
        Some(filled(op::EMPTY_DICT, pairs.len(), pairs.concat(), adders))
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
    let is_name = text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| python::is_in_name(c) || c == '.');
    Some(match text {
        "None" => vec![op::NONE],
        "True" => vec![op::TRUE],
        "False" => vec![op::FALSE],
        "set()" => vec![op::EMPTY_SET],
        _ if is_name && text != "inf" => {
            let (module, name) = text.rsplit_once('.')?;
            [string(module), string(name), vec![op::STACK_GLOBAL]].concat()
        }
        _ if let Ok(number) = text.parse() => integer(number),
        _ if let Ok(it) = text.parse::<f64>() => [&[op::FLOAT][..], &it.to_be_bytes()].concat(),
        _ => string(python::unquoted(text).filter(|it| !it.contains('\\'))?),
    })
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
