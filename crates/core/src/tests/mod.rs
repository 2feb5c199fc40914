//! Tests of reading that need the readers of every framework.

mod bombs;
mod triggers;

use whymiss_ingest::{Contents, Input, Store, Usage};
use whymiss_limits::LOOKUPS_SIZE;
use whymiss_model::{Artefacts, Budget};

use crate::frameworks::{FRAMEWORKS, READERS};

fn read(earlier: Usage, path: &str, bytes: Vec<u8>) -> Contents {
    let input = Input::from_bytes(bytes);
    whymiss_ingest::read(&READERS, &mut Store::default(), earlier, path, input)
}

#[test]
fn lookups_past_the_budget_are_left_out_and_their_file_is_named() {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");
    for name in [
        "logs/runs/0.11.0-cold.log",
        "torch_xla/2.9.0/sync_kinds/ir.txt",
        "catalyst/0.15.0-repeat.json",
    ] {
        let bytes = std::fs::read(format!("{fixtures}/{name}")).unwrap();
        let artefacts = Artefacts::new(read(Usage::default(), name, bytes).found);
        let mut budget = Budget::default();
        budget.spend(LOOKUPS_SIZE.most as usize - 9000).unwrap();
        let counts = FRAMEWORKS.iter().map(|it| {
            it.assemble(&artefacts, &Default::default(), &mut budget)
                .lookups()
                .count()
        });
        assert_eq!(counts.sum::<usize>(), 1, "{name}");
        assert_eq!(budget.refusal.unwrap().file, name);
    }
}
