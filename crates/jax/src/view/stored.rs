//! What an entry of a cache folder holds, and how it differs from another.

use super::options::changes_table;
use crate::prelude::*;

pub fn of(file: &EntryFile, name: &str) -> Option<Section> {
    match name {
        entry::COMPUTATION => program_listing(file),
        entry::OPTIONS => options_table(file),
        _ => None,
    }
}

pub fn between(a: &EntryFile, b: &EntryFile, name: &str) -> Option<Section> {
    match name {
        entry::OPTIONS => Some(changes_table(&a.option_changes(b))),
        entry::COMPUTATION => {
            let changes = a.program_changes(b).into_iter();
            let rows = changes.map(|it| rows::change(&it.subject, [&it.a, &it.b]));
            let title = "Changes in the optimised HLO";
            Some(Section::of_pair(title, "What", &[], rows.collect()))
        }
        _ => None,
    }
}

fn program_listing(file: &EntryFile) -> Option<Section> {
    let lines = file.program()?.listing().into_iter();
    let rows = lines.map(|line| Row::new([line.text].into_iter().chain(line.source)));
    Some(Section::listing("Optimised HLO", rows.collect()))
}

fn options_table(file: &EntryFile) -> Option<Section> {
    let options = file.options()?;
    let mut fields = options.options.fields(&options.schema());
    fields.sort_by_key(|field| field.is_default);
    let rows = fields.into_iter().map(|it| Row::new([it.name, it.value]));
    let table = Section::table("Stored options", &["Field", "Value"], rows.collect());
    let jaxlib = options.span();
    let note = format!("The nearest defaults are those of jaxlib {jaxlib}.");
    Some(table.with_note(note))
}
