//! Small parts that many views share.

use gloo_timers::callback::Timeout;
use web_sys::HtmlDialogElement;

use super::prelude::*;
use crate::browser::{self, closest, document, property, select_all, window};
use crate::query::Query;

pub const SHOW_MORE_STEP: usize = 50;

pub fn button(label: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button {onclick}>{label}</button> }
}

/// A handler of any event that gives the state this value.
pub fn sets<T: Clone + 'static, E>(state: &UseStateHandle<T>, value: T) -> Callback<E> {
    let setter = state.setter();
    Callback::from(move |_| setter.set(value.clone()))
}

pub fn checkbox(label: &str, is_checked: &UseStateHandle<bool>) -> Html {
    let onchange = sets(is_checked, !**is_checked);
    html! { <label><input type="checkbox" checked={**is_checked} {onchange} />{" "}{label}</label> }
}

/// A sentence whose parts between backticks are code. All of it stays text.
pub fn prose(text: &str) -> Html {
    if text.matches('`').count() % 2 == 1 {
        return text.into();
    }
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.into(),
        _ => html! { <code>{part}</code> },
    };
    text.split('`').enumerate().map(part).collect()
}

pub fn note(text: impl AsRef<str>) -> Html {
    html! { <p class="note">{prose(text.as_ref())}</p> }
}

pub fn caution(text: impl AsRef<str>) -> Html {
    html! { <p class="caution">{prose(text.as_ref())}</p> }
}

/// Why there is no answer, if the worker failed to give one.
pub fn failure<T>(query: &Query<T>) -> Option<Html> {
    query.0.as_ref()?.1.as_ref().err().map(note)
}

/// A command, with a button that copies it.
pub fn command(text: &str) -> Html {
    html! {
        <div class="command">
            <pre>{text}</pre>
            <CopyButton text={text.to_owned()} what="the command" />
        </div>
    }
}

/// Scrolls to a part of the page that begins too low to be seen, as on a narrow screen.
pub fn reveal(selector: &str) -> Option<()> {
    const VISIBLE_SHARE: f64 = 0.6;
    let part = document().query_selector(selector).ok()??;
    let lowest = VISIBLE_SHARE * window().inner_height().ok()?.as_f64()?;
    (part.get_bounding_client_rect().top() > lowest).then(|| part.scroll_into_view())
}

/// A button for an action whose effect shows in another part of the page.
pub fn link_to(part: &'static str, label: &str, action: Action) -> Html {
    let onclick = move |_| {
        reveal(part);
        send(action.clone());
    };
    html! { <button class="link" {onclick}>{label}</button> }
}

pub fn search_box(label: &'static str, placeholder: &str, text: &UseStateHandle<String>) -> Html {
    html! {
        <input type="search" aria-label={label} placeholder={placeholder.to_owned()} value={(**text).clone()}
            oninput={text.setter().to_callback().reform(input_value)} />
    }
}

/// Of a group that the arrow keys move in, Tab stops at one.
pub fn tab_index(is_the_stop: bool) -> &'static str {
    if is_the_stop { "0" } else { "-1" }
}

/// The value of the field that an event came from.
pub fn input_value(event: InputEvent) -> String {
    let value = event.target().map(|field| property(&field, "value"));
    value.and_then(|it| it.as_string()).unwrap_or_default()
}

/// A row of buttons of which one is pressed: each one's label, whether it is that one, its handler.
pub fn choices(
    class: &'static str,
    label: &'static str,
    choices: impl IntoIterator<Item = (Html, bool, Callback<MouseEvent>)>,
) -> Html {
    let choices = Vec::from_iter(choices);
    let stop = choices.iter().position(|it| it.1).unwrap_or(0);
    html! {
        <div {class} role="group" aria-label={label} onkeydown={arrow_keys("ArrowLeft", "ArrowRight")}>
            for (index, (label, is_chosen, onclick)) in choices.into_iter().enumerate() {
                <button class="stop" aria-pressed={is_chosen.to_string()} {onclick}
                    tabindex={tab_index(index == stop)}>{label}</button>
            }
        </div>
    }
}

/// Lets two keys move among the `.stop` buttons of a group, choosing each in turn.
pub fn arrow_keys(back: &'static str, forward: &'static str) -> Callback<KeyboardEvent> {
    Callback::from(move |event: KeyboardEvent| {
        let step = match event.key() {
            _ if event.alt_key() || event.meta_key() => return,
            key if key == back => -1,
            key if key == forward => 1,
            _ => return,
        };
        if let Some(stop) = neighbour(&event, step) {
            event.prevent_default();
            stop.focus().ok();
            stop.click();
        }
    })
}

fn neighbour(event: &Event, step: isize) -> Option<HtmlElement> {
    let stops = select_all(&closest(event, "[role=group]")?, ".stop");
    let current: HtmlElement = event.target_unchecked_into();
    let index = stops.iter().position(|it| *it == current)?;
    stops.get(index.checked_add_signed(step)?).cloned()
}

/// Returns the text that a copy button shows briefly after a click, and the function that copies.
#[hook]
pub fn use_clipboard() -> (Option<&'static str>, Callback<String>) {
    const FEEDBACK_MS: u32 = 1_500;
    let feedback = use_state(|| None);
    let setter = feedback.setter();
    let copy = Callback::from(move |text| {
        let setter = setter.clone();
        spawn_local(async move {
            let copied = browser::copy(text).await;
            setter.set(Some(if copied { "Copied" } else { "Refused" }));
            Timeout::new(FEEDBACK_MS, move || setter.set(None)).forget();
        });
    });
    (*feedback, copy)
}

/// `what` completes "Copy ..." in the button's tooltip and for screen readers.
#[autoprops]
#[component]
pub fn CopyButton(
    text: AttrValue,
    what: &AttrValue,
    #[prop_or("Copy".into())] label: &AttrValue,
    #[prop_or_default] class: Classes,
    #[prop_or(true)] is_tab_stop: bool,
) -> Html {
    let (feedback, copy) = use_clipboard();
    html! {
        <button {class} title={format!("Copy {what}")} aria-live="polite"
            tabindex={tab_index(is_tab_stop)} onclick={move |_| copy.emit(text.to_string())}>
            {feedback.unwrap_or(label)}
        </button>
    }
}

/// Modal for as long as it is rendered.
#[autoprops]
#[component]
pub fn Dialog(title: &'static str, onclose: Callback<Event>, children: Html) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        node.cast::<HtmlDialogElement>().map(|it| it.show_modal());
    });
    html! {
        <dialog ref={node} aria-label={title} {onclose}>
            <form method="dialog" class="bar"><h2>{title}</h2><button>{"Close"}</button></form>
            {children}
        </dialog>
    }
}

/// Returns the items to show, and a button that shows more.
#[hook]
pub fn use_show_more<'a, T>(first: usize, items: &'a [T]) -> (&'a [T], Html) {
    let extra = use_state(|| 0);
    let (shown, left) = items.split_at(items.len().min(first + *extra));
    let more = html! {
        if !left.is_empty() {
            <button class="link more" onclick={sets(&extra, *extra + SHOW_MORE_STEP)}>
                {format!("Show more ({} left)", left.len())}
            </button>
        }
    };
    (shown, more)
}
