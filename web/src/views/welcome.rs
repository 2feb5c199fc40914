//! What a visitor with no files sees, and the links to examples and lessons.

use super::prelude::*;

#[autoprops]
#[component]
pub fn Welcome(catalogue: &Rc<Catalogue>) -> Html {
    let readable = use_query::<Vec<String>>(Some(Request::ReadableInputs));
    html! {
        <div class="welcome">
            {contents(catalogue)}
            <section>
                <h2>{"What it reads"}</h2>
                <ul class="readable">
                    for input in readable.value().into_iter().flatten() { <li>{prose(input)}</li> }
                </ul>
                <p>{"For an exact answer, "}<a href="#docs=capture">{"capture the run"}</a>{"."}</p>
            </section>
        </div>
    }
}

pub fn contents(catalogue: &Catalogue) -> Html {
    let examples = catalogue.examples.iter().filter_map(|it| {
        let (href, about) = (format!("#example={}", it.id), it.about.as_ref()?);
        Some(html! { <li><a {href}><span>{&it.title}</span><small>{about}</small></a></li> })
    });
    let lessons = catalogue.lessons.iter().map(|it| {
        html! { <li><a href={format!("#lesson={}", it.id)}><span>{&it.title}</span></a></li> }
    });
    html! {<>
        <section><h2>{"Recorded examples"}</h2><ul class="links">{for examples}</ul></section>
        <section><h2>{"Lessons"}</h2><ol class="links">{for lessons}</ol></section>
    </>}
}
