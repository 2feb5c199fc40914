//! The verdict as Markdown for a ticket.

use super::prelude::*;
use crate::browser::from_js;

#[component]
pub fn Reply() -> Html {
    let (engine, previewing) = (use_query_context().engine, use_state(|| false));
    let (feedback, copy) = use_clipboard();
    let copy_masked = move |_| {
        let (reply, copy) = (engine.ask(Request::Reply { masked: true }), copy.clone());
        attempt("There is no reply", async move {
            from_js(reply.await?).map(|text| copy.emit(text))
        });
    };
    html! {
        <div class="actions">
            {button("Preview", sets(&previewing, true))}
            <button class="primary reply" aria-live="polite" onclick={copy_masked}
                title="Markdown for a ticket, with tokens, home folders and host names masked">
                {feedback.unwrap_or("Copy reply")}
            </button>
            if *previewing { <Dialog title="Reply" onclose={sets(&previewing, false)}><Preview /></Dialog> }
        </div>
    }
}

#[component]
fn Preview() -> Html {
    let masked = use_state(|| true);
    let reply = use_query::<String>(Some(Request::Reply { masked: *masked }));
    let Some(text) = reply.value() else {
        return failure(&reply).unwrap_or_else(|| note("Writing…"));
    };
    html! {<>
        <pre class="reply-text" tabindex="0">{text}</pre>
        <div class="bar">
            {checkbox("Mask tokens, home folders and host names", &masked)}
            <CopyButton text={text.clone()} what="this reply" class="primary" />
        </div>
    </>}
}
