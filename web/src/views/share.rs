use wasm_bindgen_futures::spawn_local;
use whymiss_protocol::Request;
use yew::prelude::*;

use super::sender::use_sender;
use super::widgets::{Copy, Dialog, button, note};
use crate::browser::{download, from_js};
use crate::engine::Engine;
use crate::format;
use crate::query::use_query_context;
use crate::state::{Action, Work, link, saved};

const ANSWER: &str = "the findings, the timeline and the digests, with tokens, users and hosts masked, and none of your files";

#[derive(Properties, PartialEq)]
pub struct ShareProps {
    pub work: Work,
    pub onclose: Callback<()>,
}

#[component]
pub fn Share(ShareProps { work, onclose }: &ShareProps) -> Html {
    let (url, with_files) = (use_state(|| None), use_state(|| false));
    let (set_url, engine) = (url.setter(), use_query_context().engine);
    let is_masked = !work.inputs.is_empty() && !*with_files;
    use_effect_with((work.clone(), is_masked), |(work, is_masked)| {
        let (work, is_masked) = (work.clone(), *is_masked);
        spawn_local(async move {
            let link = async {
                link::write(&if is_masked {
                    masked(&engine).await?
                } else {
                    work
                })
                .await
            };
            set_url.set(Some((is_masked, link.await)));
        });
    });
    // The link on show must never hold more than the box says.
    let link = match url.as_ref().filter(|it| it.0 == is_masked).map(|it| &it.1) {
        None => note("Making the link…"),
        Some(Err(cause)) => note(&format!("No link can be made: {cause}.")),
        Some(Ok(None)) if is_masked => {
            note("This answer is too large for a link. Copy the reply instead.")
        }
        Some(Ok(None)) => note("These files are too large for a link. Save them as one file."),
        Some(Ok(Some(url))) => link_field(url),
    };
    let items = if is_masked {
        vec![ANSWER.into()]
    } else {
        contents(work)
    };
    let (send, fault) = (use_sender(), use_state(|| None));
    let (saved, set_fault) = (work.clone(), fault.setter());
    let save = Callback::from(move |_| {
        let (saved, set_fault, send) = (saved.clone(), set_fault.clone(), send.clone());
        spawn_local(async move {
            let written = saved::write(&saved)
                .await
                .map(|it| download(saved::FILE_NAME, &it));
            if written.is_ok() {
                send.send(Action::Saved);
            }
            set_fault.set(written.err());
        });
    });
    html! {
        <Dialog title="Share" onclose={onclose.clone()}>
            <h3>{"As a link"}</h3>
            <p>{"Whoever gets the link gets:"}</p>
            <ul class="shared-items">{for items.into_iter().map(|item| html! { <li>{item}</li> })}</ul>
            if !work.inputs.is_empty() {
                <p><label>
                    <input type="checkbox" checked={*with_files} onchange={move |_| with_files.set(!*with_files)} />
                    {" Include my files"}
                </label></p>
            }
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

async fn masked(engine: &Engine) -> Result<Work, String> {
    Ok(Work {
        answer: Some(from_js(engine.ask(Request::SharedAnswer).await?)?),
        ..Work::default()
    })
}

fn link_field(url: &str) -> Html {
    let remark = if url.starts_with("file:") {
        "It has the path of this copy of whymiss, and opens only where that path exists."
    } else {
        "All of it is after the #, which browsers do not send to the server."
    };
    html! {<>
        <div class="bar">
            <input class="url" readonly=true aria-label="The link" value={url.to_owned()} />
            <Copy text={url.to_owned()} what="the link" label="Copy link" class="primary" />
        </div>
        {note(remark)}
    </>}
}

fn contents(
    Work {
        route,
        inputs,
        edits,
        answer,
        ..
    }: &Work,
) -> Vec<String> {
    if answer.is_some() {
        return vec![ANSWER.into()];
    }
    let mut contents = Vec::new();
    if let Some(example) = &route.example {
        contents.push(format!(
            "the name of the example \"{example}\", and none of your files"
        ));
    }
    if !inputs.is_empty() {
        contents.push(format!(
            "the whole content of {} ({}), with nothing masked: {}",
            format::count(inputs.len(), "file"),
            format::size(inputs.iter().map(|input| input.size).sum()),
            format::first_few(inputs.iter().map(|input| &*input.name)),
        ));
    }
    if !edits.is_empty() {
        let names = format::first_few(edits.iter().map(|edit| edit.setting.name()));
        contents.push(format!("your what-if values for {names}"));
    }
    contents.push(
        match route.docs {
            Some(_) => "this page of the docs, and none of your files",
            None => "the lookup, entry and tab that are open",
        }
        .into(),
    );
    contents
}
