//! Where the time went: a lane for each costly function, and a bar for each compile.

use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};
use whymiss_report::{Bar, Lane, OpenCompile, duration};

use super::{compile, prelude::*, rows};

#[autoprops]
#[component]
pub fn Timelines(overview: &Rc<Overview>, route: &Route, chosen: &Option<CompilePlace>) -> Html {
    let answer = use_query::<Option<OpenCompile>>(chosen.map(Request::Compile));
    let open = match answer.answered() {
        Some((&Request::Compile(place), Some(open))) => Some((place, open)),
        _ => None,
    };
    let (panel, clicked) = (use_node_ref(), use_mut_ref(|| None));
    let (to_reveal, shown, node) = (clicked.clone(), open.map(|it| it.0), panel.clone());
    use_effect(move || {
        let revealed = to_reveal.borrow_mut().take_if(|it| Some(*it) == shown);
        if let Some(panel) = revealed.and(node.cast::<Element>()) {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            panel.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
    let all = &overview.timelines;
    // One scale, so that two runs can be compared by eye.
    let length = all.iter().map(|it| it.length).fold(0.0, f64::max);
    let runs = all.iter().enumerate().map(|(run, timeline)| {
        let (route, clicked) = (route.clone(), clicked.clone());
        let onopen = Callback::from(move |(index, event): (usize, MouseEvent)| {
            // The arrow keys must not scroll their own lane out of sight.
            *clicked.borrow_mut() = event.is_trusted().then_some(CompilePlace(run, index));
            send(Action::Go(route.with_compile(CompilePlace(run, index))));
        });
        let lanes = timeline.lanes.iter().enumerate().map(|(at, it)| {
            let own = open.filter(|(place, open)| place.0 == run && open.lane == Some(at));
            lane(it, length, own.map(|it| it.0.1), &onopen)
        });
        html! {
            <div class="lanes">
                if all.len() > 1 { <h3>{&timeline.run}</h3> }
                {timeline.whose.as_ref().map(note)}
                {for lanes}
            </div>
        }
    });
    // A first compile that nobody asked for would only push the hash tree down.
    let wanted = open.filter(|(_, it)| route.compile.is_some() || it.reason.is_some());
    html! {
        <section class="timeline panel" aria-label="Timeline">
            <div class="bar">
                <h2>{"Where the time went"}</h2>
                <ul class="legend" aria-hidden="true">
                    for (at, name) in all.iter().take(1).flat_map(|it| &it.phases).enumerate() {
                        <li class={format!("phase-{at}")}>{name}</li>
                    }
                    <li class="repeat">{"needless recompile"}</li>
                </ul>
            </div>
            {for runs}
            <div class="lane axis" aria-hidden="true">
                <div class="track">
                    for it in [0.0, length / 2.0, length] {
                        <span>{if it > 0.0 { duration(it) } else { "0".into() }}</span>
                    }
                </div>
            </div>
            {for all.iter().flat_map(|it| &it.note).dedup().map(note)}
            if overview.runs_left_out > 0 {
                {note(format!("Not drawn: {}.", format::count(overview.runs_left_out, "earlier run")))}
            }
            if let Some(section) = &overview.before_and_after {
                <details class="section" open=true><summary>{&section.title}</summary>{table(section, section.note.as_ref())}</details>
            }
            <details class="section">
                <summary>{"As a table"}</summary>
                for it in all { {table(&it.table, (all.len() > 1).then_some(&it.run))} }
            </details>
            <div class="opened" ref={panel}>
                {wanted.map(|(place, open)| compile::view(open, place, route))}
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
    html! { <div>{caption.map(note)}<div>{rows::table(section, columns)}</div></div> }
}
