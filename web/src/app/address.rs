//! The address bar, the browser's history and the question before leaving.

use std::collections::BTreeMap;

use gloo_events::EventListener;
use wasm_bindgen::JsValue;
use web_sys::Event;

use crate::browser::{history, listen, window};
use crate::state::link::{self, Fragment};
use crate::state::{Draft, Route};

#[derive(Default)]
pub struct Address {
    /// The number of the current step of the history, which the step holds as its state.
    step: Option<u64>,
    scrolls: BTreeMap<u64, f64>,
    /// The `data` of the link that was opened, with the work that it holds.
    pub link: Option<(String, Draft)>,
    question_before_leaving: Option<EventListener>,
}

impl Address {
    /// Notes that a step has become the current one, and says whether it is a new one, which it
    /// is not after Back or Forward.
    pub fn arrive(&mut self) -> bool {
        let known = history().state().ok().and_then(|it| it.as_f64());
        let step = known.unwrap_or_else(|| js_sys::Math::random() * 1e15);
        let left = self.step.replace(step as u64);
        let scroll = window().scroll_y().unwrap_or(0.0);
        self.scrolls.extend(left.map(|left| (left, scroll)));
        self.replace(None);
        // After a reload, the step is known to the browser but its work is not here.
        known.is_none() || left.is_none()
    }

    /// Where the page was scrolled to when the current step was left.
    pub fn scroll(&self) -> Option<f64> {
        self.scrolls.get(&self.step?).copied()
    }

    pub fn push(&mut self, route: &Route) {
        if Fragment::current().route().as_ref() != Ok(route) {
            let href = link::href(route);
            _ = history().push_state_with_url(&JsValue::NULL, "", Some(&href));
            self.arrive();
        }
    }

    /// Keeps a link's `data` in the address for as long as that is the work, so that a reload
    /// brings it back. Otherwise a reload asks first, if work would be lost.
    pub fn follow(&mut self, own: &Draft, is_unsaved: bool) {
        let (fragment, mut data) = (Fragment::current(), None);
        if let (Some((linked, held)), Ok(route)) = (&self.link, fragment.route())
            && !route.is_example()
            && route.docs.is_none()
        {
            data = (held == own).then_some(linked);
            if fragment.get("data").as_ref() != data {
                let data = data.map(|it| format!("&data={it}")).unwrap_or_default();
                self.replace(Some(&format!("{}{data}", link::href(&route))));
            }
        }
        let ask = || listen(&window(), "beforeunload", Event::prevent_default);
        self.question_before_leaving = (is_unsaved && data.is_none()).then(ask);
    }

    fn replace(&self, address: Option<&str>) {
        let state = self.step.map_or(JsValue::NULL, |it| (it as f64).into());
        history().replace_state_with_url(&state, "", address).ok();
    }
}
