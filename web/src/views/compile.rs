//! The open compile: why it happened, where it was called, and its signature.

use whymiss_report::{CompileResult, OpenCompile, ProgramChange};

use super::prelude::*;
use super::signature::{self, Branches};

pub fn view(open: &OpenCompile, place: CompilePlace, route: &Route) -> Html {
    let (compile, route) = (&open.compile, route.with_compile(place));
    let tone = if compile.repeats.is_some() { "bad" } else { "" };
    let opens = |index| goes_to(route.with_compile(CompilePlace(place.0, index)));
    html! {
        <div class="compile" role="region" aria-label="The open compile">
            <div class="bar">
                <h3><code>{&*compile.function}</code><span class="position">{&open.position}</span></h3>
                {open.reason.as_ref().map(|reason| badge(tone, reason))}
                if compile.result == CompileResult::Served { {badge("good", "Cache hit")} }
                <div class="actions">
                    for (index, label) in open.neighbours.iter().zip(["Previous", "Next"]) {
                        <button disabled={index.is_none()} onclick={index.map(opens)}>{label}</button>
                    }
                </div>
            </div>
            <p class="phases">
                if let Some(place) = &compile.called_at { {"Called at "}<code>{&**place}</code>{" · "} }
                {&open.phases}
            </p>
            <div class="signature" role="group" aria-label="Signature">
                <Branches key={compile.id.0} parent={Rc::new(open.signature.clone())} depth=0 />
                {open.program.as_ref().map(|it| program(it, &route))}
            </div>
            if open.signature.leaves == 0 { {note("The evidence does not show its arguments.")} }
            if open.program.is_none() && !compile.lookups.is_empty() { <p>{tree_link(route)}</p> }
        </div>
    }
}

fn program(change: &ProgramChange, route: &Route) -> Html {
    let mut of_pair = route.with_subject(change.subject);
    of_pair.compile = route.compile.clone();
    let value = html! {<>
        if let Some(summary) = &change.summary { {prose(summary)}{" "} }
        {tree_link(of_pair)}
    </>};
    let state = match change.differs {
        Some(true) => html! { <b class="mark">{"differs"}</b> },
        Some(false) => html! { <small>{"the same"}</small> },
        None => html! { <small>{"not known"}</small> },
    };
    let name = signature::name("program");
    signature::row(0, change.differs == Some(true), [name, value, state])
}

fn tree_link(route: Route) -> Html {
    link_to(".evidence", "Open its hash tree", Action::Go(route))
}
