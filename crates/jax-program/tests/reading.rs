//! What is shown of one program: its facts, its functions and its listing.

mod common;

use common::{Lookup, files, fixture, read, text_module};
use whymiss_jax_program::{Facts, PointerKind, Program, TextModule, diff_text, is_text_module};

fn facts(folder: &str) -> Facts {
    Lookup::load(&fixture(folder)).program().facts()
}

#[test]
fn facts_describe_mains_parameters() {
    for (release, sharding) in [
        ("0.4.30", "{devices=[2,4]<=[8]}"),
        ("0.12.1", r#"[{"x"}, {"y"}]"#),
    ] {
        let facts = facts(&format!("keys/{release}-cpu/sharded"));
        assert_eq!((facts.replicas, facts.partitions), (Some(1), Some(8)));
        assert_eq!(facts.uses_shardy, release == "0.12.1");
        assert_eq!(facts.arguments[0].value_type, "tensor<8x16xf32>");
        let found = facts.arguments[0].sharding.as_ref().unwrap();
        assert!(found.text.contains(sharding) && !found.is_open, "{found:?}");
        assert_eq!(facts.results[0].sharding, None);
    }
    let bytes = read(fixture("programs/pairs/donation.b.mlirbc"));
    let arguments = Program::read(&bytes, None).unwrap().facts().arguments;
    assert_eq!(
        arguments
            .iter()
            .map(|argument| argument.donated)
            .collect::<Vec<_>>(),
        [true, true, false, false]
    );
}

#[test]
fn facts_tell_an_address_from_an_index() {
    let old = &facts("pairs/callback-pointer/a").pointers[0];
    assert_eq!(
        (old.kind, old.address),
        (PointerKind::Callback, Some(93_841_140_512_624))
    );
    assert_eq!(old.at.as_deref(), Some("/home/user/project/train.py:26"));
    assert_eq!(facts("keys/0.12.1-cpu/callback").pointers[0].address, None);
    assert_eq!(
        facts("pairs/partitioner-pointer/a").pointers[0].kind,
        PointerKind::Partitioner
    );
    assert_eq!(facts("keys/0.12.1-tpu/pallas").kernels, 1);
    assert!(
        facts("pairs/constant/a")
            .source_files
            .contains(&"/home/user/project/train.py".to_owned())
    );
}

#[test]
fn a_functions_digest_ignores_its_number_and_its_locations() {
    let functions = |folder: &str| Lookup::load(&fixture(folder)).program().functions();
    let [main, stage, stage_0, tail, _] = &functions("pairs/inner-jit-twice/b")[..] else {
        panic!()
    };
    assert_eq!(
        (stage_0.name.as_str(), stage_0.visibility.as_str()),
        ("stage_0", "private")
    );
    assert_eq!(stage.signature, "(tensor<3xf32>) -> (tensor<3xf32>)");
    assert_eq!(stage.digest, stage_0.digest);
    assert_ne!(stage.digest, tail.digest);
    assert_eq!(main.digest, functions("pairs/inner-jit-twice/a")[0].digest);
    assert_eq!(
        functions("pairs/source-moved/a"),
        functions("pairs/source-moved/b")
    );
    assert_ne!(functions("pairs/constant/a"), functions("pairs/constant/b"));
}

/// An operation's line from its name on, without the names of values, which are ours to choose.
fn without_values(line: &str) -> String {
    let line = line.trim_start();
    let line = if line.starts_with('%') {
        line.split_once(" = ").unwrap().1
    } else {
        line
    };
    let mut pieces = line.split('%');
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| {
        text + piece.trim_start_matches(|c: char| c.is_alphanumeric() || c == '#')
    })
}

#[test]
fn the_listing_is_what_mlir_prints() {
    for path in files(&fixture("programs"), ".generic.mlir") {
        let bytes = read(path.with_extension("").with_extension("mlirbc"));
        let listing = Program::read(&bytes, None).unwrap().listing();
        let printed = String::from_utf8(read(&path)).unwrap();
        let is_operation = |line: &&str| line.contains("\"(") || line.trim_start().starts_with('}');
        let ours: Vec<_> = listing
            .iter()
            .map(|line| line.text.as_str())
            .filter(is_operation)
            .collect();
        let theirs: Vec<_> = printed.lines().filter(is_operation).collect();
        assert_eq!(ours.len(), theirs.len());
        for (ours, theirs) in ours.into_iter().zip(theirs) {
            // Floats are shorter on purpose.
            if !(theirs.contains("constant") && (theirs.contains("f32") || theirs.contains("f64")))
            {
                assert_eq!(without_values(ours), without_values(theirs), "{path:?}");
            }
        }
    }
}

#[test]
fn an_excerpt_is_that_part_of_the_listing() {
    let lookup = Lookup::load(&fixture("keys/0.12.1-cpu/transformer"));
    let program = lookup.program();
    let listing = program.listing();
    let count = listing.len();
    assert!(count > 500);
    for range in [0..0, 0..200, 3..4, 17..460, count - 2..count + 5] {
        let excerpt = program.excerpt(range.clone());
        assert_eq!(excerpt.lines, listing[range.start..range.end.min(count)]);
        assert_eq!(excerpt.line_count, count);
    }
}

#[test]
fn the_listing_has_short_floats_and_elides_large_constants() {
    let listing = Lookup::load(&fixture("pairs/constant/a"))
        .program()
        .listing();
    let find = |text| listing.iter().find(|line| line.text.contains(text));
    assert!(find("dense<0.9> : tensor<f32>").is_some());
    assert!(find("dense<[0.0, 1.0, 2.0, 3.0, ...]> : tensor<256xf32>").is_some());
    assert_eq!(
        find("tanh").unwrap().at.as_deref(),
        Some("/home/user/project/train.py:20")
    );
}

#[test]
fn a_text_dump_is_listed_without_locations() {
    let module = text_module("programs/pairs/table.a.mlir");
    assert_eq!(module.name().as_deref(), Some("jit__lambda"));
    let listing = module.listing();
    assert!(
        listing
            .iter()
            .all(|line| !line.text.contains("loc") && line.text.len() < 200)
    );
    let add = listing
        .iter()
        .find(|line| line.text.contains("stablehlo.add"))
        .unwrap();
    assert!(add.at.as_ref().unwrap().starts_with("<stdin>:"));
    assert_eq!(
        module.functions()[0].signature,
        "(tensor<16x32xf32>) -> (tensor<16x32xf32>)"
    );
}

#[test]
fn text_is_recognised_by_how_it_starts() {
    for path in files(&fixture("programs"), ".mlir") {
        assert!(
            is_text_module(&String::from_utf8(read(&path)).unwrap()),
            "{path:?}"
        );
    }
    assert!(is_text_module(
        "\u{feff}\r\n  %3 = stablehlo.add %1, %2 : tensor<f32>\r\n"
    ));
    for text in [
        "",
        "module load cuda",
        "# a comment\nXLA_FLAGS=1",
        "%x = 3",
        "HloModule jit_f",
    ] {
        assert!(!is_text_module(text), "{text}");
    }
}

#[test]
fn fragments_are_compared_whatever_their_values_are_called() {
    let fragment = |[x, y]: [u32; 2], last: &str| {
        TextModule::parse(&format!(
            "%{x} = stablehlo.sine %arg0 : tensor<f32> loc(#loc{x})\r\n%{y} = stablehlo.{last} %{x}, %{x} : tensor<f32>\r\n}}"
        ))
    };
    let a = fragment([1, 2], "add");
    assert_eq!(diff_text(&a, &fragment([7, 9], "add")).changes, []);
    let found = format!("{:?}", diff_text(&a, &fragment([7, 9], "multiply")).changes);
    assert!(
        found.contains("stablehlo.add")
            && found.contains("stablehlo.multiply")
            && !found.contains("sine")
    );
}

#[test]
fn a_fragment_that_starts_in_a_block_equals_itself() {
    let fragment = TextModule::parse("^bb0(%a: f32):\n%0 = stablehlo.reshape %a : f32");
    assert_eq!(diff_text(&fragment, &fragment).changes, []);
}
