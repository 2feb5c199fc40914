//! Where files go in: the two runs, and what each file was recognised as.

use web_sys::HtmlInputElement;
use whymiss_report::LoadedFile;

use super::{drops::use_drops, incoming::listed_files, prelude::*};
use super::{preview::Preview, virtual_list::use_virtual_list};

/// Drops are taken even if it is not visible, or the browser would leave the page to show the file.
#[autoprops]
#[component]
pub fn Runs(overview: &Rc<Overview>, inputs: &Rc<[Input]>, is_visible: bool) -> Html {
    let (target, viewed) = (use_drops(), use_state(|| None));
    // The element is always there. Yew places an empty component by its next sibling, and panics
    // if one render removes that sibling and puts something before the component.
    html! { <div class="runs">
        if is_visible {
            for side in [Side::A, Side::B] {
                <Run {side} {overview} is_target={target == Some(side)} viewed={&viewed} />
            }
        }
        if let Some(input) = inputs.iter().find(|it| Some(it.id) == *viewed) {
            <Preview input={input.clone()} onclose={sets(&viewed, None)} />
        }
    </div> }
}

type Viewed = UseStateHandle<Option<FileId>>;

#[autoprops]
#[component]
fn Run(side: &Side, overview: &Rc<Overview>, is_target: bool, viewed: &Viewed) -> Html {
    let side = *side;
    let files = Vec::from_iter(overview.files.iter().filter(|file| file.side == side));
    let list = use_virtual_list(files.len());
    let name = format!("Run {}", format::letter(side));
    let caption = match (files.len(), side) {
        (0, Side::A) => String::new(),
        (0, Side::B) => "optional, to compare with".into(),
        (count, _) => format::count(count, "file"),
    };
    let pick = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let files = input.files().map(|list| listed_files(list, side));
        // So that the same file can be chosen again.
        input.set_value("");
        if let Some(files) = files.filter(|it| !it.is_empty()) {
            send(Action::Receive(files));
        }
    };
    let rows = files[list.range()].iter().map(|it| file_row(it, viewed));
    html! {
        <section id={format!("run-{}", format::letter(side))} aria-label={name.clone()}
            class={classes!("run", "panel", files.is_empty().then_some("empty"), is_target.then_some("target"))}>
            <div class="bar">
                <h2>{&name}</h2>
                <span class="caption">{caption}</span>
                <label class="button">
                    {"Choose files"}<input type="file" class="visually-hidden" multiple=true onchange={pick} />
                </label>
                <label class="button">
                    {"Folder"}<input type="file" class="visually-hidden" webkitdirectory=true onchange={pick} />
                </label>
                if !files.is_empty() { {button("Clear", sends(Action::Clear(side)))} }
            </div>
            if files.is_empty() {
                <p class="invitation">
                    {"Drop files, a folder or an archive."}
                    <small>{"Nothing leaves this page."}</small>
                </p>
            } else {
                {list.view("files", format!("Files of {name}"), rows.collect())}
            }
            <Paste {side} />
        </section>
    }
}

fn file_row(file: &LoadedFile, viewed: &Viewed) -> Html {
    let kind = file.recognised_as.as_deref();
    html! {
        <div class="file" key={file.id.0}>
            if file.name.starts_with("pasted text ") {
                <span><button class="link name" title="View" aria-label={format!("View {}", file.name)}
                    onclick={sets(viewed, Some(file.id))}><bdi>{&file.name}</bdi></button></span>
            } else {
                <span class="name" title={file.name.clone()}><bdi>{&file.name}</bdi></span>
            }
            <span class={classes!("kind", kind.is_none().then_some("unused"))} title={file.recognised_as.clone()}>
                {kind.unwrap_or("not used")}
            </span>
            <span class="size">{format::size(file.size)}</span>
            <button class="icon" aria-label={format!("Remove {}", file.name)} title="Remove"
                onclick={sends(Action::Remove(file.id))}>{"×"}</button>
        </div>
    }
}

#[autoprops]
#[component]
fn Paste(side: &Side) -> Html {
    let (side, text) = (*side, use_state(String::new));
    let typed = text.clone();
    let add = Callback::from(move |()| {
        if !typed.trim().is_empty() {
            send(Action::Paste(side, (*typed).clone()));
            typed.set(String::new());
        }
    });
    let onclick = add.reform(drop);
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Enter" && !event.shift_key() {
            event.prevent_default();
            add.emit(());
        }
    };
    html! {
        <div class="paste-row">
            <textarea class="paste" rows="1" spellcheck="false" value={(*text).clone()} {onkeydown}
                aria-label={format!("Paste text into run {}", format::letter(side))}
                placeholder="Paste a log, a bug report or flags"
                oninput={text.setter().to_callback().reform(input_value)} />
            if !text.is_empty() { {button("Add", onclick)} }
        </div>
    }
}
