//! The address bar, the browser's history and the question before leaving.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsValue;

use crate::browser::window;
use crate::state::link::{self, Fragment};
use crate::state::{Draft, Route};

pub struct Address {
    /// The number of the current step of the history, which the step holds as its state.
    step: Option<u64>,
    scrolls: BTreeMap<u64, f64>,
    /// The `data` of the link that was opened, with the work that it holds.
    pub link: Option<(String, Draft)>,
    asks_before_leaving: Rc<Cell<bool>>,
    _on_leaving: EventListener,
}

/// A step of the history that has just become the current one.
pub struct Arrival {
    /// False after Back or Forward.
    pub is_new: bool,
    pub scroll: Option<f64>,
}

impl Address {
    pub fn new() -> Self {
        if let Ok(history) = window().history() {
            // The browser would restore it before the page has the content.
            history
                .set_scroll_restoration(web_sys::ScrollRestoration::Manual)
                .ok();
        }
        let asks = Rc::<Cell<bool>>::default();
        let asks_before_leaving = asks.clone();
        let options = EventListenerOptions::enable_prevent_default();
        let _on_leaving =
            EventListener::new_with_options(&window(), "beforeunload", options, move |event| {
                if asks.get() {
                    event.prevent_default();
                }
            });
        Self {
            step: None,
            scrolls: BTreeMap::new(),
            link: None,
            asks_before_leaving,
            _on_leaving,
        }
    }

    pub fn arrive(&mut self) -> Arrival {
        let known = window()
            .history()
            .and_then(|it| it.state())
            .ok()
            .and_then(|it| it.as_f64());
        // After a reload, the step is known to the browser but its work is not here.
        let is_new = known.is_none() || self.step.is_none();
        if let Some(left) = self.step {
            self.scrolls
                .insert(left, window().scroll_y().unwrap_or(0.0));
        }
        let step = known.unwrap_or_else(|| (js_sys::Math::random() * 1e15).floor());
        self.step = Some(step as u64);
        self.replace(None);
        Arrival {
            is_new,
            scroll: self.scrolls.get(&(step as u64)).copied(),
        }
    }

    pub fn push(&mut self, route: &Route) {
        if let (true, Ok(history)) = (
            Fragment::current().route().as_ref() != Ok(route),
            window().history(),
        ) {
            history
                .push_state_with_url(&JsValue::NULL, "", Some(&link::href(route)))
                .ok();
            self.arrive();
        }
    }

    /// Keeps a link's `data` in the address for as long as that is the work, so that a reload
    /// brings it back. Otherwise a reload asks first, if work would be lost.
    pub fn follow(&self, own: &Draft, is_unsaved: bool) {
        let fragment = Fragment::current();
        let Ok(route) = fragment.route() else {
            return self.asks_before_leaving.set(is_unsaved);
        };
        let is_own = route.example.is_none() && route.lesson.is_none() && route.docs.is_none();
        let data = self
            .link
            .as_ref()
            .filter(|(_, held)| held == own && is_own)
            .map(|it| &it.0);
        if self.link.is_some() && is_own && fragment.get("data").as_ref() != data {
            let data = data.map(|it| format!("&data={it}")).unwrap_or_default();
            self.replace(Some(&format!("{}{data}", link::href(&route))));
        }
        self.asks_before_leaving.set(is_unsaved && data.is_none());
    }

    fn replace(&self, address: Option<&str>) {
        let state = self.step.map_or(JsValue::NULL, |it| (it as f64).into());
        window()
            .history()
            .and_then(|it| it.replace_state_with_url(&state, "", address))
            .ok();
    }
}
