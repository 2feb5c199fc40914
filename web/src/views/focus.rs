//! Keeps the keyboard's place when the button that has the focus is removed or disabled.

use std::cell::RefCell;

use web_sys::{FocusOptions, MutationObserver, MutationObserverInit};

use crate::browser::{closest, document, listen, select_all};
use crate::prelude::*;

const CONTROLS: &str = "button:enabled, textarea, select, input, a[href], summary";
/// Further out than this, a control is no neighbour.
const BOUNDARY: &str = "main, dialog, header";

/// A button, and each of its ancestors with the button's place among that one's controls.
type Place = (Element, Vec<(Element, usize)>);

/// Watches for as long as the page lives.
pub fn keep() -> Option<()> {
    let last = Rc::new(RefCell::new(None));
    for kind in ["focusin", "pointerdown"] {
        let last = last.clone();
        let remember = move |event: &_| {
            last.replace(closest(event, "button").and_then(place_of));
        };
        listen(&document(), kind, remember).forget();
    }
    let on_change = Closure::<dyn Fn()>::new(move || {
        let is_gone =
            |(button, _): &mut Place| !button.is_connected() || button.has_attribute("disabled");
        let lost = last.borrow_mut().take_if(is_gone);
        lost.and_then(restore);
    });
    let options = MutationObserverInit::new();
    options.set_subtree(true);
    options.set_child_list(true);
    options.set_attribute_filter(&js_sys::Array::of1(&"disabled".into()));
    let observer = MutationObserver::new(on_change.into_js_value().unchecked_ref()).ok()?;
    observer.observe_with_options(&document(), &options).ok()
}

fn place_of(button: Element) -> Option<Place> {
    let mut ancestors = Vec::new();
    for ancestor in std::iter::successors(button.parent_element(), |it| it.parent_element()) {
        let controls = select_all(&ancestor, CONTROLS);
        let at = controls.iter().position(|it| **it == button)?;
        let is_last = ancestor.matches(BOUNDARY) == Ok(true);
        ancestors.push((ancestor, at));
        if is_last {
            break;
        }
    }
    Some((button, ancestors))
}

/// To the control that has taken the button's place, or else the one before it.
fn restore((button, ancestors): Place) -> Option<()> {
    let active = document().active_element()?;
    (active == button || active.tag_name() == "BODY").then_some(())?;
    let mut left = ancestors.iter().filter(|it| it.0.is_connected());
    let neighbour = left.find_map(|(ancestor, at)| {
        let controls = select_all(ancestor, CONTROLS);
        controls.get(*at).or(controls.last()).cloned()
    })?;
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    neighbour.focus_with_options(&options).ok()
}
