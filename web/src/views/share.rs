use super::prelude::*;
use crate::browser::{download, from_js};
use crate::engine::Engine;
use crate::state::{Work, link, names, saved, total_size};

const ANSWER: &str = "the findings, the timeline and the digests, with tokens, users and hosts masked, and none of your files";

#[autoprops]
#[component]
pub fn Share(work: &Work, onclose: Callback<Event>) -> Html {
    let (engine, with_files) = (use_query_context().engine, use_state(|| false));
    let is_masked = !work.files.is_empty() && !*with_files;
    let made = use_future((work.clone(), is_masked), |(work, is_masked)| async move {
        (is_masked, make_link(work, is_masked, engine).await)
    });
    // The link on show must never hold more than the box says.
    let link = match made.filter(|it| it.0 == is_masked).map(|it| it.1) {
        None => note("Making the link…"),
        Some(Err(cause)) => note(format!("No link can be made: {cause}.")),
        Some(Ok(None)) if is_masked => {
            note("This answer is too large for a link. Copy the reply instead.")
        }
        Some(Ok(None)) => note("These files are too large for a link. Save them as one file."),
        Some(Ok(Some(url))) => link_field(url.into()),
    };
    let fault = use_state(|| None);
    let (to_save, set_fault) = (work.clone(), fault.setter());
    let save = Callback::from(move |_| {
        let (writing, set_fault) = (saved::write(to_save.clone()), set_fault.clone());
        spawn_local(async move {
            let written = writing.await;
            if let Ok(file) = &written {
                download(saved::FILE_NAME, file);
                send(Action::Saved);
            }
            set_fault.set(written.err());
        });
    });
    html! {
        <Dialog title="Share" {onclose}>
            <h3>{"As a link"}</h3>
            <p>{"Whoever gets the link gets:"}</p>
            <ul class="shared-items">
                if is_masked || work.answer.is_some() { <li>{ANSWER}</li> } else { {contents(work)} }
            </ul>
            if !work.files.is_empty() { <p>{checkbox("Include my files", &with_files)}</p> }
            {link}
            <h3>{"As a file"}</h3>
            <div class="bar">
                {note("It holds all your files and edits, with nothing masked. Drop it on this page to go on.")}
                {button("Save as a file", save)}
            </div>
            if let Some(cause) = &*fault { <p class="caution" role="alert">{format!("Nothing was saved: {cause}.")}</p> }
        </Dialog>
    }
}

async fn make_link(
    mut work: Work,
    is_masked: bool,
    engine: Engine,
) -> Result<Option<String>, String> {
    if is_masked {
        work = Work::default();
        work.answer = Some(from_js(engine.ask(Request::SharedAnswer).await?)?);
    }
    link::write(&work).await
}

fn link_field(url: AttrValue) -> Html {
    html! {<>
        <div class="bar">
            <input class="url" readonly=true aria-label="The link" value={&url} />
            <CopyButton text={&url} what="the link" label="Copy link" class="primary" />
        </div>
        {note(match url.starts_with("file:") {
            true => "It has the path of this copy of whymiss, and opens only where that path exists.",
            false => "All of it is after the #, which browsers do not send to the server.",
        })}
    </>}
}

fn contents(work: &Work) -> Html {
    let files = format::count(work.files.len(), "file");
    let size = format::size(total_size(&work.files));
    let settings = format::first_few(work.edits.iter().map(|edit| edit.setting.name()));
    html! {<>
        if let Some(example) = &work.view.example {
            <li>{format!("the name of the example \"{example}\", and none of your files")}</li>
        }
        if !work.files.is_empty() {
            <li>{format!("the whole content of {files} ({size}), with nothing masked: {}", names(&work.files))}</li>
        }
        if !work.edits.is_empty() { <li>{format!("your what-if values for {settings}")}</li> }
        <li>{match work.view.docs {
            Some(_) => "this page of the docs, and none of your files",
            None => "the lookup, entry and tab that are open",
        }}</li>
    </>}
}
