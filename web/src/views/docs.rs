//! The manual, which the build renders from `docs/`, and the capture script.

use super::prelude::*;
use crate::browser::{Host, blob_of, document, from_json, window};
use crate::state::link;

const SCRIPT: &str = "whymiss_capture.py";
const CAPTURE_PAGE: &str = "capture";

#[derive(Deserialize)]
struct Page {
    id: String,
    title: String,
    html: Rc<str>,
}

/// `back` is where the inspector was, and `scroll` where the reader was, if they have come back.
#[autoprops]
#[component]
pub fn Docs(host: &Host, route: Route, back: &Route, scroll: Option<f64>) -> Html {
    let pages = use_future(host.clone(), |host| async move {
        from_json::<Rc<[Page]>>(&host.asset("docs.json").await?)
    });
    let place = (route.clone(), scroll, pages.is_some());
    use_effect_with(place, |(route, scroll, _)| {
        let heading = route.at.as_ref().filter(|_| scroll.is_none());
        match heading.and_then(|at| document().get_element_by_id(&format!("at-{at}"))) {
            Some(heading) => heading.scroll_into_view(),
            None => window().scroll_to_with_x_and_y(0.0, scroll.unwrap_or(0.0)),
        }
    });
    let pages = match pages {
        None => return Html::default(),
        Some(Err(cause)) => return note(format!("The docs could not be loaded: {cause}.")),
        Some(Ok(pages)) => pages,
    };
    let id = match (route.docs.as_deref().unwrap_or_default(), pages.first()) {
        ("", Some(first)) => &first.id,
        (id, _) => id,
    };
    let text = match pages.iter().find(|page| page.id == id) {
        // This is the build's own rendering of the project's Markdown, never the user's text.
        Some(page) => Html::from_html_unchecked(page.html.clone().into()),
        None => note(format!("There is no page called \"{id}\".")),
    };
    html! {
        <div class="docs">
            <nav aria-label="Docs">
                <a class="back" href={link::href(back)}>{"← Back to the inspector"}</a>
                for page in pages.iter() {
                    <a href={format!("#docs={}", page.id)} aria-current={(page.id == id).then_some("page")}>
                        {&page.title}
                    </a>
                }
            </nav>
            <article>
                if id == CAPTURE_PAGE { {capture_steps(host.clone())} }
                {text}
            </article>
        </div>
    }
}

fn capture_steps(host: Host) -> Html {
    let script = |host: Host| async move { host.asset(SCRIPT).await.map(blob_of) };
    let onclick = move |_| save(SCRIPT.into(), script(host.clone()));
    html! {
        <ol class="capture panel">
            <li>
                <p>{"Run your program under whymiss. It answers in the terminal, and keeps the capture."}</p>
                {command("whymiss run -o run.zip train.py ARGS")}
            </li>
            <li>
                <p>{"Or, to install nothing, use the script. It needs only Python's standard library."}</p>
                <button class="primary" {onclick}>{"Download "}{SCRIPT}</button>
                {command(&format!("python {SCRIPT} -o run.zip train.py ARGS"))}
            </li>
            <li><p>{"Drop the zip on run A. If a second launch should have hit, drop its zip on run B."}</p></li>
        </ol>
    }
}
