use super::prelude::*;

/// A frame has no `way_back`, and no links to other lessons.
pub fn lesson(catalogue: &Catalogue, route: &Route, way_back: Option<Html>) -> Html {
    let Some(lesson) = catalogue.lesson(route) else {
        return Html::default();
    };
    let current = lesson.step_index(route);
    let steps = lesson.steps.iter().zip(1..).map(|(step, number)| {
        let label = html! {<><span class="number">{number}</span>{prose(&step.label)}</>};
        let place = (route.lesson.clone(), Some(format!("{number}")));
        let route = Route::default().with(|it| (it.lesson, it.step) = place);
        (label, number == current + 1, sends(Action::Restart(route)))
    });
    let mut later = catalogue.lessons.iter().skip_while(|it| it.id != lesson.id);
    html! {
        <section class="lesson">
            <div class="bar">
                <h2>{&lesson.title}</h2>
                if let Some(next) = later.nth(1).filter(|_| way_back.is_some()) {
                    <a href={format!("#lesson={}", next.id)}>{"Next: "}{&next.title}</a>
                }
                {way_back}
            </div>
            <p>{prose(&lesson.text)}</p>
            {choices("steps", "Steps of the lesson", steps)}
            <p class="step-text" aria-live="polite">{prose(&lesson.steps[current].text)}</p>
        </section>
    }
}
