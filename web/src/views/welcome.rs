//! What a visitor with no files sees, and the links to examples and lessons.

use std::rc::Rc;

use whymiss_protocol::Request;
use yew::prelude::*;

use super::widgets::prose;
use crate::query::{use_query, value};
use crate::state::{Catalogue, Route};

#[derive(Properties, PartialEq)]
pub struct WelcomeProps {
    pub catalogue: Rc<Catalogue>,
}

#[component]
pub fn Welcome(props: &WelcomeProps) -> Html {
    let readable = use_query::<Vec<String>>(Some(Request::ReadableInputs));
    let readable = value(&readable).into_iter().flatten();
    html! {
        <div class="welcome">
            {examples(&props.catalogue)}
            {lessons(&props.catalogue)}
            <section>
                <h2>{"What it reads"}</h2>
                <ul class="readable">
                    {for readable.map(|input| html! { <li>{prose(input)}</li> })}
                </ul>
                <p>
                    {"For an exact answer, "}
                    <a href="#docs=capture">{"capture the run"}</a>{"."}
                </p>
            </section>
        </div>
    }
}

pub fn examples(catalogue: &Catalogue) -> Html {
    let items = catalogue.examples.iter().filter_map(|example| {
        let about = example.about.as_ref()?;
        Some(html! {
            <li><a href={format!("#example={}", example.id)}>
                <span>{&example.title}</span><small>{about}</small>
            </a></li>
        })
    });
    html! { <section><h2>{"Recorded examples"}</h2><ul class="links">{for items}</ul></section> }
}

pub fn lessons(catalogue: &Catalogue) -> Html {
    let items = catalogue.lessons.iter().map(|lesson| {
        html! { <li><a href={format!("#lesson={}", lesson.id)}><span>{&lesson.title}</span></a></li> }
    });
    html! { <section><h2>{"Lessons"}</h2><ol class="links">{for items}</ol></section> }
}

pub fn example_banner(catalogue: &Catalogue, route: &Route, way_back: Html) -> Html {
    let example = route.example.as_ref().and_then(|id| catalogue.example(id));
    html! {
        if let Some(example) = example {
            <p class="banner">
                <b>{"Example: "}{&example.title}</b>
                <span>{example.about.clone()}</span>
                {way_back}
            </p>
        }
    }
}
