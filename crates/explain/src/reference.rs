//! The causes as the Markdown page `docs/causes.md`.

use whymiss_model::Chapter;

const INTRODUCTION: &str = "# Causes

Every finding has one of these ids, and they never change. A *cause* made a lookup miss or
hit wrongly, a *warning* may do so next time or puts the answer in doubt, and a *note* is
for information.

<!-- Generated from crates/*/src/causes by `UPDATE_DOCS=1 cargo test`. -->
";

pub fn reference(chapters: impl Iterator<Item = &'static Chapter>) -> String {
    let mut page = INTRODUCTION.to_owned();
    for chapter in chapters {
        page += &format!("\n## {}\n", chapter.title);
        for cause in chapter.causes {
            let kind = format!("{:?}", cause.severity).to_lowercase();
            page += &format!(
                "\n### {}\n\n**{}** ({kind}). {}\n\n- Fix: {}\n- Affects: {}\n",
                cause.id,
                cause.title,
                cause.explanation,
                cause.remedy(),
                cause.affects
            );
        }
    }
    page
}
