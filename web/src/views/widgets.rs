//! Small parts that many views share.

use std::rc::Rc;

use gloo_timers::callback::Timeout;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, HtmlDialogElement, HtmlElement};
use yew::prelude::*;

use crate::browser;
use crate::query::Answer;

pub const SHOW_MORE_STEP: usize = 50;

pub fn button(label: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button {onclick}>{label}</button> }
}

/// `kind` is a CSS class.
pub fn badge(kind: &'static str, label: &str) -> Html {
    html! { <span class={classes!("badge", kind)}>{label}</span> }
}

/// A sentence whose parts between backticks are code. All of it stays text.
pub fn prose(text: &str) -> Html {
    if text.matches('`').count() % 2 == 1 {
        return text.into();
    }
    let parts = text.split('`').enumerate();
    parts
        .map(|(index, part)| match index % 2 {
            0 => part.into(),
            _ => html! { <code>{part}</code> },
        })
        .collect()
}

pub fn note(text: &str) -> Html {
    html! { <p class="note">{prose(text)}</p> }
}

/// Why there is no answer, if the worker failed to give one.
pub fn failure<T>(answer: &Option<Rc<Answer<T>>>) -> Option<Html> {
    Some(note(answer.as_ref()?.value.as_ref().err()?))
}

/// A command, with a button that copies it.
pub fn command(text: &str) -> Html {
    html! {
        <div class="command">
            <pre>{text}</pre>
            <Copy text={text.to_owned()} what="the command" />
        </div>
    }
}

/// Scrolls to a part of the page that begins too low to be seen, as on a narrow screen.
pub fn reveal(selector: &str) -> Option<()> {
    const VISIBLE_SHARE: f64 = 0.6;
    let part = browser::document().query_selector(selector).ok()??;
    let screen = browser::window().inner_height().ok()?.as_f64()?;
    (part.get_bounding_client_rect().top() > VISIBLE_SHARE * screen)
        .then(|| part.scroll_into_view())
}

pub fn search_box(label: &'static str, placeholder: &str, text: &UseStateHandle<String>) -> Html {
    let setter = text.setter();
    html! {
        <input type="search" aria-label={label} placeholder={placeholder.to_owned()} value={(**text).clone()}
            oninput={move |event: InputEvent| setter.set(input_value(&event))} />
    }
}

/// Of a group that the arrow keys move in, Tab stops at one.
pub fn tab_index(is_the_stop: bool) -> &'static str {
    if is_the_stop { "0" } else { "-1" }
}

/// The value of the field that an event came from.
pub fn input_value(event: &Event) -> String {
    let field = event.target();
    let value = field.and_then(|field| js_sys::Reflect::get(&field, &"value".into()).ok());
    value
        .and_then(|value| value.as_string())
        .unwrap_or_default()
}

pub struct Choice {
    pub label: Html,
    pub is_chosen: bool,
    pub choose: Callback<MouseEvent>,
}

/// A row of buttons of which one is pressed.
pub fn choices(class: &'static str, label: &'static str, choices: Vec<Choice>) -> Html {
    let stop = choices.iter().position(|it| it.is_chosen).unwrap_or(0);
    let buttons = choices.into_iter().enumerate().map(|(index, choice)| {
        html! {
            <button class="stop" aria-pressed={choice.is_chosen.to_string()} onclick={choice.choose}
                tabindex={tab_index(index == stop)}>
                {choice.label}
            </button>
        }
    });
    html! {
        <div {class} role="group" aria-label={label}
            onkeydown={arrow_keys("ArrowLeft", "ArrowRight")}>
            {for buttons}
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
        if let Some(stop) = neighbour(&event.target_unchecked_into(), step) {
            event.prevent_default();
            stop.focus().ok();
            stop.click();
        }
    })
}

fn neighbour(current: &Element, step: i32) -> Option<HtmlElement> {
    let group = current.closest("[role=group]").ok()??;
    let stops = group.query_selector_all(".stop").ok()?;
    let index = (0..stops.length()).find(|&index| stops.get(index).as_ref() == Some(current))?;
    Some(stops.get(index.checked_add_signed(step)?)?.unchecked_into())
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

#[derive(Properties, PartialEq)]
pub struct CopyProps {
    pub text: String,
    /// Completes "Copy ..." in the button's tooltip and for screen readers.
    pub what: AttrValue,
    #[prop_or("Copy".into())]
    pub label: AttrValue,
    #[prop_or_default]
    pub class: Classes,
    #[prop_or(true)]
    pub is_tab_stop: bool,
}

#[component]
pub fn Copy(props: &CopyProps) -> Html {
    let (feedback, copy) = use_clipboard();
    let text = props.text.clone();
    html! {
        <button class={props.class.clone()} title={format!("Copy {}", props.what)} aria-live="polite"
            tabindex={tab_index(props.is_tab_stop)} onclick={move |_| copy.emit(text.clone())}>
            {feedback.unwrap_or(&props.label)}
        </button>
    }
}

#[derive(Properties, PartialEq)]
pub struct DialogProps {
    pub title: &'static str,
    pub onclose: Callback<()>,
    pub children: Html,
}

/// Modal for as long as it is rendered.
#[component]
pub fn Dialog(props: &DialogProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        node.cast::<HtmlDialogElement>()
            .map(|dialog| dialog.show_modal());
    });
    html! {
        <dialog ref={node} aria-label={props.title} onclose={props.onclose.reform(drop)}>
            <form method="dialog" class="bar"><h2>{props.title}</h2><button>{"Close"}</button></form>
            {props.children.clone()}
        </dialog>
    }
}

/// Returns how many items to show, and a button that shows more.
#[hook]
pub fn use_show_more(first: usize, total: usize) -> (usize, Html) {
    let extra = use_state(|| 0);
    let shown = total.min(first + *extra);
    let more = html! {
        if shown < total {
            <button class="link more" onclick={move |_| extra.set(*extra + SHOW_MORE_STEP)}>
                {format!("Show more ({} left)", total - shown)}
            </button>
        }
    };
    (shown, more)
}
