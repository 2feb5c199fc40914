//! Inspects an example out of sight, while the user is still choosing files.
//!
//! A browser compiles each wasm function when it is first called, and optimises it only after it
//! has run for a while. Without this, both would happen in the middle of the user's first answer.

use super::{prelude::*, results::Results};
use crate::browser::document;
use crate::state::Example;

const EXAMPLE: &str = "transformer";
/// Enough for Chromium to optimise every loop over a module's operations and attributes.
const ROUNDS: usize = 40;

#[autoprops]
#[component]
pub fn WarmUp(catalogue: Rc<Catalogue>) -> Html {
    let engine = use_query_context().engine;
    let overview = use_state(|| None);
    let detached = use_memo((), |()| document().create_element("div").ok());
    let show = overview.setter();
    use_effect_with((), move |()| {
        let inputs = catalogue.example(Some(EXAMPLE)).map(Example::inputs);
        let inputs = inputs.unwrap_or_default();
        engine.load(&inputs);
        spawn_local(async move {
            show.set(engine.overview().await.ok().map(Rc::new));
            for _ in 0..ROUNDS {
                if !engine.holds(&inputs) || engine.ask(Request::WarmUp).await.is_err() {
                    break;
                }
            }
            show.set(None);
        });
    });
    let (Some(overview), Some(detached)) = ((*overview).clone(), (*detached).clone()) else {
        return Html::default();
    };
    create_portal(html! { <Results {overview} /> }, detached)
}
