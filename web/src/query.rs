//! How a component asks the worker for what it shows.

use std::rc::Rc;

use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;
use whymiss_protocol::Request;
use yew::prelude::*;

use crate::browser::from_js;
use crate::engine::Engine;

/// Queries are asked again whenever this context changes.
#[derive(Clone, PartialEq)]
pub struct QueryContext {
    pub engine: Engine,
    /// Counts changes to the loaded files.
    pub revision: u32,
    /// The what-if whose result the worker holds.
    pub prediction: Option<Rc<Request>>,
}

pub struct Answer<T> {
    pub request: Rc<Request>,
    pub value: Result<T, String>,
}

#[hook]
pub fn use_query_context() -> QueryContext {
    use_context().expect("the app provides it")
}

/// The latest answer. It is kept until the next one comes, so that nothing flickers.
#[hook]
pub fn use_query<T>(request: Option<Request>) -> Option<Rc<Answer<T>>>
where
    T: DeserializeOwned + 'static,
{
    use_decoded_query(request, from_js)
}

#[hook]
pub fn use_decoded_query<T>(
    request: Option<Request>,
    decode: fn(JsValue) -> Result<T, String>,
) -> Option<Rc<Answer<T>>>
where
    T: 'static,
{
    let answer = use_state(|| None);
    let setter = answer.setter();
    let latest = request.as_ref().and((*answer).clone());
    let query_context = use_query_context();
    // Two workers need not answer in order, and an old answer must not replace a newer one.
    let (asked_count, shown_number) = (use_mut_ref(|| 0_u64), use_mut_ref(|| 0));
    use_effect_with((request, query_context), move |(request, query_context)| {
        *asked_count.borrow_mut() += 1;
        let number = *asked_count.borrow();
        let show = move |answer| {
            if number > *shown_number.borrow() {
                shown_number.replace(number);
                setter.set(answer);
            }
        };
        let Some(request) = request.clone() else {
            return show(None);
        };
        let asked = query_context.engine.ask(request.clone());
        wasm_bindgen_futures::spawn_local(async move {
            let value = asked.await.and_then(decode);
            let request = Rc::new(request);
            show(Some(Rc::new(Answer { request, value })));
        });
    });
    latest
}

/// `None` while there is no answer, or if it is an error.
pub fn value<T>(answer: &Option<Rc<Answer<T>>>) -> Option<&T> {
    answer.as_ref()?.value.as_ref().ok()
}

/// The value with the request that it answers, which may not be the latest request.
pub fn answered<T>(answer: &Option<Rc<Answer<T>>>) -> Option<(&Request, &T)> {
    Some((&answer.as_ref()?.request, value(answer)?))
}
