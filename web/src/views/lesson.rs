use yew::prelude::*;

use super::sender::Sender;
use super::widgets::{Choice, choices, prose};
use crate::state::{Action, Catalogue, Route};

/// A frame has no `way_back`, and no links to other lessons.
pub fn lesson(catalogue: &Catalogue, route: &Route, way_back: Option<Html>, send: &Sender) -> Html {
    let Some(lesson) = catalogue.lesson(route) else {
        return Html::default();
    };
    let current = lesson.step_index(route);
    let steps = lesson.steps.iter().enumerate().map(|(index, step)| Choice {
        label: html! {<><span class="number">{index + 1}</span>{prose(&step.label)}</>},
        is_chosen: index == current,
        choose: {
            let step = Route {
                lesson: route.lesson.clone(),
                step: Some((index + 1).to_string()),
                ..Route::default()
            };
            send.on(move || Action::Restart(step.clone()))
        },
    });
    let mut later = catalogue
        .lessons
        .iter()
        .skip_while(|other| other.id != lesson.id);
    let next = later.nth(1).filter(|_| way_back.is_some());
    html! {
        <section class="lesson">
            <div class="bar">
                <h2>{&lesson.title}</h2>
                if let Some(next) = next {
                    <a href={format!("#lesson={}", next.id)}>{"Next: "}{&next.title}</a>
                }
                {way_back}
            </div>
            <p>{prose(&lesson.text)}</p>
            {choices("steps", "Steps of the lesson", steps.collect())}
            <p class="step-text" aria-live="polite">{prose(&lesson.steps[current].text)}</p>
        </section>
    }
}
