//! Where the time went: a lane for each costly function, and a bar for each compile.

use std::rc::Rc;

use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};
use whymiss_protocol::Request;
use whymiss_report::{Bar, CompilePlace, Lane, Layout, OpenCompile, Overview, Section, duration};
use yew::prelude::*;

use super::sender::use_sender;
use super::widgets::{arrow_keys, failure, note, tab_index};
use super::{compile, rows};
use crate::format;
use crate::query::{answered, use_query};
use crate::state::{Action, Route};

#[derive(Properties, PartialEq)]
pub struct TimelinesProps {
    pub overview: Rc<Overview>,
    pub route: Route,
    pub chosen: Option<CompilePlace>,
}

#[component]
pub fn Timelines(
    TimelinesProps {
        overview,
        route,
        chosen,
    }: &TimelinesProps,
) -> Html {
    let send = use_sender();
    let answer = use_query::<Option<OpenCompile>>(chosen.map(Request::Compile));
    let open = match answered(&answer) {
        Some((&Request::Compile(place), Some(open))) => Some((place, open)),
        _ => None,
    };
    let (panel, clicked) = (use_node_ref(), use_mut_ref(|| None));
    let (to_reveal, shown, node) = (clicked.clone(), open.map(|it| it.0), panel.clone());
    use_effect(move || {
        if to_reveal
            .borrow_mut()
            .take_if(|it| Some(*it) == shown)
            .is_some()
        {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            let panel = node.cast::<web_sys::Element>();
            panel.inspect(|it| it.scroll_into_view_with_scroll_into_view_options(&options));
        }
    });
    let all = &overview.timelines;
    // One scale, so that two runs can be compared by eye.
    let length = all.iter().map(|it| it.length).fold(0.0, f64::max);
    let runs = all.iter().enumerate().map(|(run, timeline)| {
        let (route, clicked) = (route.clone(), clicked.clone());
        let onopen = send.0.reform(move |(index, event): (usize, MouseEvent)| {
            // The arrow keys must not scroll their own lane out of sight.
            *clicked.borrow_mut() = event.is_trusted().then_some(CompilePlace(run, index));
            Action::Go(route.with_compile(CompilePlace(run, index)))
        });
        let lanes = timeline.lanes.iter().enumerate().map(|(at, it)| {
            let own = open.filter(|(place, open)| place.0 == run && open.lane == Some(at));
            lane(it, length, own.map(|it| it.0.1), &onopen)
        });
        html! {
            <div class="lanes">
                if all.len() > 1 { <h3>{&timeline.run}</h3> }
                {timeline.whose.as_deref().map(note)}
                {for lanes}
            </div>
        }
    });
    let mut notes: Vec<_> = all.iter().filter_map(|it| it.note.clone()).collect();
    notes.dedup();
    notes.extend((overview.runs_left_out > 0).then(|| {
        let runs = format::count(overview.runs_left_out, "earlier run");
        format!("Not drawn: {runs}.")
    }));
    let phases = all.iter().take(1).flat_map(|it| &it.phases).enumerate();
    let tables = all
        .iter()
        .map(|it| table(&it.table, (all.len() > 1).then_some(&it.run)));
    // A first compile that nobody asked for would only push the hash tree down.
    let is_wanted = |it: &OpenCompile| route.compile.is_some() || it.reason.is_some();
    html! {
        <section class="timeline panel" aria-label="Timeline">
            <div class="bar">
                <h2>{"Where the time went"}</h2>
                <ul class="legend" aria-hidden="true">
                    {for phases.map(|(at, name)| html! { <li class={format!("phase-{at}")}>{name}</li> })}
                    <li class="repeat">{"needless recompile"}</li>
                </ul>
            </div>
            {for runs}
            <div class="lane axis" aria-hidden="true">
                <div class="track">{for [0.0, length / 2.0, length].map(|it| html! { <span>{if it > 0.0 { duration(it) } else { "0".into() }}</span> })}</div>
            </div>
            {for notes.iter().map(|it| note(it))}
            if let Some(section) = &overview.before_and_after {
                <details class="section" open=true><summary>{&section.title}</summary>{table(section, section.note.as_ref())}</details>
            }
            <details class="section"><summary>{"As a table"}</summary>{for tables}</details>
            <div class="opened" ref={panel}>
                {open.filter(|it| is_wanted(it.1)).map(|(place, open)| compile::view(open, place, route, &send))}
                {failure(&answer)}
            </div>
        </section>
    }
}

/// `chosen` is the place of the open compile, if it is in this lane.
fn lane(
    lane: &Lane,
    length: f64,
    chosen: Option<usize>,
    onopen: &Callback<(usize, MouseEvent)>,
) -> Html {
    let is_chosen = |it: &Bar| chosen.is_some_and(|index| (it.first..=it.last).contains(&index));
    let stop = lane.bars.iter().position(is_chosen);
    let bars = lane.bars.iter().enumerate().map(|(index, bar)| {
        let opens = bar.opens;
        html! {
            <button class={classes!("span", "stop", bar.is_repeat.then_some("repeat"))} style={style(bar, length)}
                title={bar.label.clone()} aria-label={bar.label.clone()} aria-pressed={(stop == Some(index)).to_string()}
                tabindex={tab_index(index == stop.unwrap_or(0))} onclick={onopen.reform(move |event| (opens, event))} />
        }
    });
    html! {
        <div class="lane">
            <code class="name" title={lane.name.clone()}>{&lane.name}</code>
            <div class="track" role="group" aria-label={format!("{}: {}", lane.name, lane.summary)}
                onkeydown={arrow_keys("ArrowLeft", "ArrowRight")}>{for bars}</div>
            <small>{&lane.summary}</small>
        </div>
    }
}

/// The phases are stops of one gradient, so that a bar is one element.
fn style(bar: &Bar, length: f64) -> String {
    let share = |part: f64, whole: f64| (10_000.0 * part / whole.max(1e-9)) as u32;
    let [trace, lower, compile, read] = bar.seconds;
    let [a, b, c] = [trace, trace + lower, trace + lower + compile]
        .map(|it| share(it, trace + lower + compile + read));
    let (left, width) = (share(bar.start, length), share(bar.end - bar.start, length));
    format!("--left:{left};--width:{width};--a:{a};--b:{b};--c:{c}")
}

fn table(section: &Section, caption: Option<&String>) -> Html {
    let Layout::Table { columns } = &section.layout else {
        return Html::default();
    };
    html! { <div>{caption.map(|it| note(it))}<div>{rows::table(section, columns)}</div></div> }
}
