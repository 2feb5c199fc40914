use std::collections::BTreeMap;

use whymiss_core::{causes_reference, schemas};

use crate::support::{assert_fresh, repository};

/// A trial that `./dev advice` has seen pass.
#[derive(serde::Deserialize)]
struct Tried {
    cause: String,
    release: String,
    about: Option<String>,
    code: Option<String>,
    cure: Option<String>,
}

#[test]
fn the_causes_page_is_the_catalogue_with_its_trials() {
    let text = std::fs::read_to_string(repository("tests/advice/tried.json")).unwrap();
    let mut trials: BTreeMap<String, Vec<Tried>> = BTreeMap::new();
    for (_, value) in serde_json::from_str::<serde_json::Map<_, _>>(&text).unwrap() {
        let tried: Tried = serde_json::from_value(value).unwrap();
        trials.entry(tried.cause.clone()).or_default().push(tried);
    }
    let reference = causes_reference();
    let mut page = String::new();
    let (tried, all) = (trials.len(), reference.matches("\n### ").count());
    let mut id = "";
    for line in reference.lines() {
        if line.starts_with("<!--") {
            page += &format!(
                "The advice of {tried} of these {all} causes is *tried*: `./dev advice` makes the cause with the\n\
                 real framework on CPU, follows the advice and sees it work. Of the others, most need a GPU, a\n\
                 TPU or several hosts, or have nothing to fix. A finding leaves out the sentences of its\n\
                 advice that are for other releases.\n\n"
            );
        }
        id = line.strip_prefix("### ").unwrap_or(id);
        page += &format!("{line}\n");
        if line.starts_with("- Affects: ") {
            let tried = trials.remove(id).unwrap_or_default();
            let each = tried.iter().map(|it| {
                format!(
                    "on {}{}",
                    it.release,
                    it.about
                        .as_ref()
                        .map(|it| format!(" ({it})"))
                        .unwrap_or_default()
                )
            });
            page += &format!(
                "- Tried: {}\n",
                each.reduce(|a, b| format!("{a}; {b}"))
                    .unwrap_or("no".into())
            );
            if let Some((code, cure)) = tried
                .iter()
                .find_map(|it| it.code.as_ref().zip(it.cure.as_ref()))
            {
                page += &format!(
                    "\nThis makes it:\n\n```python\n{code}```\n\nThis cures it:\n\n```python\n{cure}```\n"
                );
            }
        }
    }
    assert!(trials.is_empty(), "trials of no cause: {:?}", trials.keys());
    assert_fresh("docs/causes.md", &page);
}

#[test]
fn every_option_and_variable_that_a_cause_names_is_in_the_table_of_settings() {
    let path = repository("crates/jax-key/src/settings/options.tsv");
    let table = std::fs::read_to_string(path).unwrap();
    let reference = causes_reference();
    let words = reference.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let is_name = |word: &&str| word.to_lowercase().starts_with("jax_") && *word != "jax_cache";
    for name in words.filter(is_name) {
        let is_its = |row: &&str| row.starts_with(&format!("{}\t", name.to_lowercase()));
        let row = table
            .lines()
            .rfind(is_its)
            .unwrap_or_else(|| panic!("no option {name}"));
        let reads_variable = row.split('\t').nth(4).unwrap().contains('v');
        assert!(
            reads_variable || name.starts_with("jax_"),
            "JAX does not read {name}"
        );
    }
}

#[test]
fn the_published_schemas_are_the_ones_in_use() {
    assert_fresh("docs/schemas/config.schema.json", &schemas::config());
    assert_fresh("docs/schemas/topology.schema.json", &schemas::topology());
}

#[test]
fn the_limits_page_ends_with_every_limit() {
    const HEADING: &str = "| Limit | Most | Applies to |\n|---|---|---|\n";
    let page = std::fs::read_to_string(repository("docs/limits.md")).unwrap();
    let prose = page.split(HEADING).next().unwrap();
    let row = |it: &whymiss_limits::Limit| {
        format!("| {} | {} | {} |\n", it.name, it.amount(), it.applies_to)
    };
    let rows: String = whymiss_limits::ALL.iter().map(row).collect();
    assert_fresh("docs/limits.md", &format!("{prose}{HEADING}{rows}"));
}
