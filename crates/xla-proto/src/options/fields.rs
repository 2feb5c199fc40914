//! The options as named rows, to list and to compare.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::devices::DEVICE_ASSIGNMENT;
use super::overrides::OVERRIDES;
use super::{CompileOptions, DeviceAssignment, INNER, Part};
use crate::display;
use crate::schema::{Label, Schema};
use crate::wire::Entry;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Such as `executable_build_options.num_partitions` or `env_option_overrides.xla_foo`.
    pub path: String,
    /// The last part of the path; `field 412` if the schema does not know it.
    pub name: String,
    pub value: String,
    /// Whether jaxlib gives it this value before flags, JAX or the program have a say.
    pub is_default: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldChange {
    pub path: String,
    pub name: String,
    /// `None` if that side's schema lacks the field, or has it unset rather than zero.
    pub a: Option<String>,
    pub b: Option<String>,
    pub only_in_one_schema: bool,
    /// Each side that has the field holds its own release's default, so nobody set it.
    pub both_default: bool,
}

impl CompileOptions {
    /// The fields that are set, or whose default has been taken away, in order of number.
    pub fn fields(&self, schema: &Schema) -> Vec<Field> {
        let rows = self
            .rows(schema)
            .into_iter()
            .filter(|row| row.is_written || !row.is_default);
        let field = |row: Row| Field {
            path: row.path,
            name: row.name,
            value: row.value.unwrap_or_else(|| "unset".to_owned()),
            is_default: row.is_default,
        };
        rows.map(field).collect()
    }

    /// Every field that the schema or the options have.
    fn rows(&self, schema: &Schema) -> Vec<Row> {
        let defaults = Self::defaults(schema);
        let mut rows = Vec::new();
        for part in Part::ALL {
            let present = self.part(part).fields().map(|entries| entries[0].0);
            let numbers: BTreeSet<u32> = schema
                .members(part.owner())
                .map(|member| member.tag())
                .chain(present)
                .collect();
            for number in numbers {
                match (part, number) {
                    (Part::Top | Part::Build, INNER) => {}
                    (Part::Top, OVERRIDES) => {
                        rows.extend(self.overrides().into_iter().map(Row::of_override))
                    }
                    _ => {
                        let entries = self.part(part).field(number);
                        let is_default = entries == defaults.part(part).field(number);
                        rows.push(Row {
                            is_default,
                            ..Row::of_field(schema, part, number, entries)
                        });
                    }
                }
            }
        }
        rows
    }
}

/// The fields that differ, matched by name since releases renumber and rename them.
pub fn diff(
    a: &CompileOptions,
    a_schema: &Schema,
    b: &CompileOptions,
    b_schema: &Schema,
) -> Vec<FieldChange> {
    let (a_rows, b_rows) = (a.rows(a_schema), b.rows(b_schema));
    let a_paths: HashSet<&str> = a_rows.iter().map(|row| row.path.as_str()).collect();
    let b_by_path: HashMap<&str, &Row> =
        b_rows.iter().map(|row| (row.path.as_str(), row)).collect();
    let in_a = a_rows
        .iter()
        .map(|row| (Some(row), b_by_path.get(row.path.as_str()).copied()));
    let only_in_b = b_rows
        .iter()
        .filter(|row| !a_paths.contains(row.path.as_str()))
        .map(|row| (None, Some(row)));
    in_a.chain(only_in_b)
        .filter_map(|(a, b)| change(a, b))
        .collect()
}

fn change(a: Option<&Row>, b: Option<&Row>) -> Option<FieldChange> {
    let either = a.or(b)?;
    let same = match (a, b) {
        // A release that makes presence explicit does not thereby change a value.
        (Some(a), Some(b)) => a.value == b.value || (a.is_zero && b.is_zero && a.label != b.label),
        _ => !either.is_written && (either.is_default || either.value.is_none()),
    };
    (!same).then(|| FieldChange {
        path: either.path.clone(),
        name: either.name.clone(),
        a: a.and_then(|row| row.value.clone()),
        b: b.and_then(|row| row.value.clone()),
        only_in_one_schema: either.label.is_some() && a.and(b).is_none(),
        both_default: a.into_iter().chain(b).all(|row| row.is_default),
    })
}

struct Row {
    path: String,
    name: String,
    value: Option<String>,
    /// `None` for overrides and unknown fields.
    label: Option<Label>,
    is_written: bool,
    is_zero: bool,
    is_default: bool,
}

impl Row {
    fn of_field(schema: &Schema, part: Part, number: u32, entries: &[Entry]) -> Self {
        let member = schema.numbered(part.owner(), number.into());
        let label = member.map(|member| member.label);
        let name = display::name(member, number);
        let devices = match (part, entries) {
            (Part::Build, [(DEVICE_ASSIGNMENT, value)]) => {
                value.bytes().and_then(DeviceAssignment::decode)
            }
            _ => None,
        };
        let is_unset = entries.is_empty() && label == Some(Label::Explicit);
        let value = || {
            devices.map_or_else(
                || display::field(schema, member, entries),
                |devices| devices.to_string(),
            )
        };
        Self {
            path: format!("{}{name}", part.prefix()),
            name,
            value: (!is_unset).then(value),
            label,
            is_written: !entries.is_empty(),
            is_zero: entries.iter().all(|(_, value)| value.is_zero()),
            is_default: false,
        }
    }

    fn of_override((name, value): (String, String)) -> Self {
        Self {
            path: format!("env_option_overrides.{name}"),
            name,
            value: Some(value),
            label: None,
            is_written: true,
            is_zero: false,
            is_default: false,
        }
    }
}
