//! The topology: devices, processes, CPU features and TPU shape.

use whymiss_jax_key::files::topology::Device;

use crate::prelude::*;

pub fn of(lookup: &JaxLookup) -> Vec<Section> {
    let Some(topology) = value(&lookup.parts.topology) else {
        return Vec::new();
    };
    let fields = rows::plain(fields(lookup, topology));
    let description = Section::table("Topology", &["Field", "Value"], fields);
    let row = |it: &Device| Row::new([&it.id.to_string(), &it.kind, &it.process_index.to_string()]);
    let devices = topology.devices.iter().map(row).collect();
    let columns = ["Id", "Kind", "Process"];
    let mut sections = vec![
        description.with_note(how_it_is_hashed(lookup, topology)),
        Section::table("Devices that the program runs on", &columns, devices),
    ];
    if let Some(cpu) = &topology.cpu {
        let row = |(sign, label, tone): (char, &str, Tone)| {
            let names = Vec::from_iter(cpu.features.iter().filter_map(|it| it.strip_prefix(sign)));
            (!names.is_empty()).then(|| Row::new([label, &names.join(" ")]).with_tone(tone))
        };
        let states = [('+', "has", Tone::Plain), ('-', "lacks", Tone::Muted)];
        let rows = states.into_iter().filter_map(row).collect();
        let features = Section::table("CPU features", &["The host", "Features"], rows);
        let readable = Section::document("Written out", "topology.json", &topology.readable_json());
        let note = "This file hashes to the same digest, and can be edited by hand.";
        sections.extend([features, readable.with_note(note)]);
    }
    sections
}

pub fn changes(a: &JaxLookup, b: &JaxLookup) -> Vec<Row> {
    let everything = |lookup: &JaxLookup| {
        let topology = value(&lookup.parts.topology)?;
        let mut fields = fields(lookup, topology);
        for it in topology.cpu.iter().flat_map(|cpu| &cpu.features) {
            let state = if it.starts_with('-') { "lacks" } else { "has" };
            let name = it.get(1..).unwrap_or(it);
            fields.push((format!("CPU feature {name}"), state.to_owned()));
        }
        Some(fields)
    };
    let both = everything(a).zip(everything(b));
    both.map_or_else(Vec::new, |(a, b)| rows::changed(&a, &b))
}

fn fields(lookup: &JaxLookup, topology: &Topology) -> Vec<(String, String)> {
    let mut fields = vec![("summary".to_owned(), topology.summary())];
    fields.extend(lookup.topology_fields());
    let fingerprint = topology.fingerprint_by(lookup.parts.jaxlib_release());
    fields.extend(fingerprint.map(|number| ("fingerprint".to_owned(), format!("{number:016x}"))));
    fields
}

fn how_it_is_hashed(lookup: &JaxLookup, topology: &Topology) -> &'static str {
    let size = lookup.bytes(entry::ACCELERATOR).map(|bytes| bytes.len());
    match size {
        _ if !topology.has_description || lookup.parts.original_form => {
            "Only the kinds of the devices are hashed."
        }
        Some(8) => {
            "The fingerprint is hashed, as 8 bytes. The back end computes it from its description."
        }
        Some(_) => "The back end's serialized description is hashed, with every device in it.",
        None => "This file does not have what the release hashes.",
    }
}
