//! All that was found: the answer first, then the evidence.

use super::{inspector::Inspector, lookups::Lookups, prelude::*};
use super::{sections::Sections, timeline::Timelines, verdict};
use crate::state::selection::{rows, selection};

/// `is_about_a_key` says that a lesson's step is shown that has no use for the timeline.
#[autoprops]
#[component]
pub fn Results(
    overview: &Rc<Overview>,
    #[prop_or_default] route: &Route,
    #[prop_or_default] edits: &Rc<[Edit]>,
    #[prop_or_default] steps: &Steps,
    #[prop_or_default] is_about_a_key: bool,
) -> Html {
    let (problems, more) = use_show_more(4, &overview.problems);
    let (compile, subject) = selection(overview, route);
    let (trees, exhibits) = (rows(overview).count(), &overview.exhibits);
    let exhibit = route.exhibit.as_ref().filter(|it| exhibits.contains(it));
    let exhibit = exhibit.or(exhibits.first().filter(|_| trees == 0));
    let evidence = match (exhibit, subject) {
        (Some(title), _) => html! {
            <div class="panel exhibit"><Sections topic={Topic::Exhibit { title: title.clone() }} /></div>
        },
        (None, Some(subject)) => html! {
            <div class={classes!("evidence", (trees > 1).then_some("with-list"))}>
                if trees > 1 { <Lookups {overview} {route} chosen={subject} /> }
                <Inspector {subject} {route} {edits} {steps} is_one_of_many={trees > 1} />
            </div>
        },
        (None, None) if overview.groups.is_empty() => Html::default(),
        (None, None) => note("The open compile made no lookup, so it has no hash tree."),
    };
    let tab = |label: &str, title: Option<&String>| {
        let route = route.with(|it| it.exhibit = title.cloned());
        (label.into(), title == exhibit, goes_to(route))
    };
    let first_tab = match trees {
        0 => None,
        1 => Some(tab("Hash tree", None)),
        _ => Some(tab(&format::count(trees, "hash tree"), None)),
    };
    let tabs = exhibits.iter().map(|title| tab(title, Some(title)));
    let has_answer =
        !overview.groups.is_empty() || !overview.findings.is_empty() || overview.headline.is_some();
    html! {<>
        if !problems.is_empty() {
            <section class="problems" aria-label="Problems">
                <ul>for it in problems { <li><b>{&it.file}</b>{": "}{prose(&it.message)}</li> }</ul>
                {more}
            </section>
        }
        // In a lesson, the step is the answer, and findings would push the tree out of sight.
        if route.lesson.is_none() && has_answer { {verdict::view(overview, route, edits.len())} }
        if !overview.timelines.is_empty() && !is_about_a_key { <Timelines {overview} {route} chosen={compile} /> }
        if !exhibits.is_empty() && route.lesson.is_none() {
            {choices("tabs views", "Views", first_tab.into_iter().chain(tabs))}
        }
        {evidence}
    </>}
}
