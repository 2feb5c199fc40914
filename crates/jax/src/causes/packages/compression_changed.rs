use whymiss_jax_key::compression;
use whymiss_release::Version;

use crate::prelude::*;

cause! {
    id: "compression-changed",
    severity: Cause,
    title: "Another compression",
    explanation: "JAX compresses entries with zstandard if that package can be imported and with \
        zlib if not, and hashes the choice. Under Python 3.14, JAX 0.7.1 to 0.12.1 hashes zlib \
        whatever is installed.",
    fix: "Run `pip install zstandard` in the environment that lacks it.",
    steps: &[
        Step::Within(since(0, 7, 1).up_to(0, 12, 1), "that has no effect under Python 3.14, so use one version of Python in both."),
    ],
}

pub fn detect(case: &mut Case) -> Option<Finding> {
    let name = entry::COMPRESSION;
    let texts = case.settle_text(name, |it| &it.compression)?;
    Some(finding(case).entry(name).setting(name, texts))
}

pub fn of_entries(files: [&EntryFile; 2]) -> Option<Finding> {
    let [a, b] = [files[0].compression?.name(), files[1].compression?.name()];
    let summary = "The entries are compressed differently, and the choice is part of the key.";
    (a != b).then(|| CAUSE.finding(summary).setting("compression", [a, b]))
}

/// Python 3.14 has a zstd of its own, and with it the `zstandard` package makes no difference.
fn finding<'a>(case: &Case<'a>) -> Finding {
    let decided = |it: &'a Parts| Some((it, compression::decided_by_python(&it.config, it.rules)?));
    let Some((parts, name)) = case.parts().into_iter().find_map(decided) else {
        return CAUSE.finding("One run hashes zstandard as its compression, and the other zlib.");
    };
    let summary = format!(
        "On Python 3.14 and later, {} hashes {name} as its compression whichever packages are \
         installed, and the other run does not.",
        parts.release_name()
    );
    let advice = match name {
        compression::ZLIB => {
            "Use one version of Python for both runs. Removing zstandard from the older one would \
             make the keys equal, but neither could read the other's entries."
        }
        _ => "Install the zstandard package for the older Python, or use one version of Python.",
    };
    let finding = CAUSE.finding(summary).advice(advice);
    let versions = case.parts().map(|it| it.config.python_version.as_ref());
    let pythons = versions.map(|it| it.map(Version::as_str));
    finding.when(!pythons.contains(&None), |it| it.version("python", pythons))
}
