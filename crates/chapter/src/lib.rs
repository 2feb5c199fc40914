//! Lists the causes in a folder, so that a new one needs only its file and its `mod` line.

use std::fs;

use proc_macro::{Span, TokenStream};

/// `chapter!("Title")` declares `CHAPTER`, with the cause of each file beside the calling one.
///
/// `chapter!("Title"; Input => Output)` also declares `detect`. It calls each file's `detect` that
/// takes an `Input`: first those that a last part such as `; a, b` names, then the rest by name.
#[proc_macro]
pub fn chapter(input: TokenStream) -> TokenStream {
    let input = input.to_string();
    let (title, rest) = input.split_at(input.rfind('"').map_or(0, |at| at + 1));
    let mut parts = rest.split(';').skip(1);
    let (types, first) = (parts.next(), parts.next().unwrap_or_default());
    let mut files = files_beside_caller();
    files.sort_by_key(|(name, _)| {
        (
            first
                .split(',')
                .position(|it| it.trim() == name)
                .unwrap_or(usize::MAX),
            name.clone(),
        )
    });
    let each = |is_wanted: &dyn Fn(&str) -> bool, code: &str| -> String {
        let wanted = files.iter().filter(|(_, source)| is_wanted(source));
        wanted.map(|(name, _)| code.replace("NAME", name)).collect()
    };
    let causes = each(&|source| source.contains("cause!{"), "&NAME::CAUSE,");
    let mut code = format!(
        "pub static CHAPTER: whymiss_model::Chapter = whymiss_model::Chapter {{ title: {title}, causes: &[{causes}] }};"
    );
    if let Some((input, output)) = types.and_then(|it| it.split_once("=>")) {
        let takes_input = |source: &str| {
            let parameters = source
                .split_once("pubfndetect(")
                .and_then(|it| it.1.split_once(")->"));
            parameters.is_some_and(|it| {
                it.0.trim_end_matches(',')
                    .ends_with(&format!(":{}", squeezed(input)))
            })
        };
        let calls = each(&takes_input, "found.extend(NAME::detect(input));");
        code += &format!(
            "pub fn detect(input: {input}) -> Vec<{output}> {{ let mut found = Vec::new(); {calls} found }}"
        );
    }
    code.parse()
        .expect("the title is a string, and the types are types")
}

/// Each module's name, and its source without spaces.
fn files_beside_caller() -> Vec<(String, String)> {
    // An editor's analysis may have no file, and then sees an empty chapter.
    let folder = Span::call_site()
        .local_file()
        .and_then(|it| fs::read_dir(it.parent()?).ok());
    let paths = folder.into_iter().flatten().flatten().map(|it| it.path());
    let read = |path: std::path::PathBuf| {
        let name = path
            .file_name()?
            .to_str()?
            .strip_suffix(".rs")
            .filter(|it| *it != "mod")?;
        Some((name.to_owned(), squeezed(&fs::read_to_string(&path).ok()?)))
    };
    paths.filter_map(read).collect()
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
