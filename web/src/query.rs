//! How a component waits for what it shows, and asks the worker for it.

use serde::de::DeserializeOwned;
use yew::prelude::*;

use crate::browser::from_js;
use crate::engine::Engine;
use crate::prelude::*;

/// Queries are asked again whenever this context changes.
#[derive(Clone, PartialEq)]
pub struct QueryContext {
    pub engine: Engine,
    /// Counts changes to the loaded files.
    pub revision: u32,
    /// The what-if whose result the worker holds.
    pub prediction: Option<Request>,
}

/// The latest answer, with the request that it answers, which may not be the latest request.
pub struct Query<T>(pub Option<Rc<(Request, Result<T, String>)>>);

impl<T> Query<T> {
    /// `None` while there is no answer, or if it is an error.
    pub fn answered(&self) -> Option<(&Request, &T)> {
        let (request, answer) = self.0.as_deref()?;
        Some((request, answer.as_ref().ok()?))
    }

    pub fn value(&self) -> Option<&T> {
        Some(self.answered()?.1)
    }
}

#[hook]
pub fn use_query_context() -> QueryContext {
    use_context().expect("the app provides it")
}

#[hook]
pub fn use_query<T: DeserializeOwned + 'static>(request: Option<Request>) -> Query<T> {
    let (is_asked, context) = (request.is_some(), use_query_context());
    let answer = use_future((request, context), |(request, context)| {
        let asked = request.clone().map(|it| context.engine.ask(it));
        async { Some(Rc::new((request?, asked?.await.and_then(from_js)))) }
    });
    Query(answer.flatten().filter(|_| is_asked))
}

/// Starts anew whenever the input changes. A result is kept until the next one comes, so that
/// nothing flickers.
#[hook]
pub fn use_future<I, F>(input: I, start: impl FnOnce(I) -> F + 'static) -> Option<F::Output>
where
    I: Clone + PartialEq + 'static,
    F: Future<Output: Clone> + 'static,
{
    let result = use_state(|| None);
    let (setter, started, shown) = (result.setter(), use_mut_ref(|| 0_u64), use_mut_ref(|| 0));
    use_effect_with(input, move |input| {
        *started.borrow_mut() += 1;
        let (number, future) = (*started.borrow(), start(input.clone()));
        spawn_local(async move {
            let output = future.await;
            // Two workers need not answer in order, and an old result must not replace a newer one.
            if number > *shown.borrow() {
                shown.replace(number);
                setter.set(Some(output));
            }
        });
    });
    (*result).clone()
}
