//! The values of a what-if: variables, options, and the topology that a user types.
#![no_main]

use std::cell::RefCell;

use whymiss_fuzz::{LOOKUP, TORCH_XLA_RUN, loaded, unbundle};
use whymiss_report::{Edit, LookupId, Setting};

thread_local! {
    static WORKSPACES: RefCell<[whymiss_core::Workspace; 2]> =
        RefCell::new([loaded(&LOOKUP, &[]), loaded(&TORCH_XLA_RUN, &[])]);
}

libfuzzer_sys::fuzz_target!(|bundle: &[u8]| {
    let edits: Vec<Edit> = unbundle("XLA_FLAGS", bundle)
        .into_iter()
        .map(edit)
        .collect();
    WORKSPACES.with_borrow_mut(|workspaces| {
        for workspace in workspaces {
            let _ = workspace.predict(LookupId(0), &edits);
        }
    });
});

fn edit((name, bytes): whymiss_fuzz::File) -> Edit {
    let kind = match name {
        _ if name.ends_with(".json") => Setting::Document,
        _ if name.starts_with(char::is_lowercase) => Setting::Option,
        _ => Setting::Variable,
    };
    Edit {
        setting: kind(name.to_owned()),
        value: (!bytes.is_empty()).then(|| String::from_utf8_lossy(bytes).into_owned()),
    }
}
