//! How a view sends an [`Action`] up to the app.

use std::cell::RefCell;

use super::prelude::*;
use crate::browser::download;
use crate::engine::Engine;

thread_local! {
    /// There is only ever one app.
    pub static RECEIVER: RefCell<Callback<Action>> = RefCell::default();
}

pub fn send(action: Action) {
    RECEIVER.with_borrow(|receiver| receiver.emit(action));
}

pub fn sends(action: Action) -> Callback<MouseEvent> {
    Callback::from(move |_| send(action.clone()))
}

pub fn goes_to(route: Route) -> Callback<MouseEvent> {
    sends(Action::Go(route))
}

/// Does the work in the background. If it fails, an alert has `failure` and then the cause.
pub fn attempt(failure: &'static str, work: impl Future<Output = Result<(), String>> + 'static) {
    spawn_local(async move {
        if let Err(cause) = work.await {
            send(Action::Alert(format!("{failure}: {cause}.")));
        }
    });
}

/// Downloads the content once it has come.
pub fn save(file_name: String, content: impl Future<Output = Result<Blob, String>> + 'static) {
    attempt("Nothing was saved", async move {
        content.await.map(|it| download(&file_name, &it))
    });
}

pub fn saves_answer(
    engine: Engine,
    request: Request,
    file_name: String,
    to_blob: fn(JsValue) -> Result<Blob, String>,
) -> Callback<MouseEvent> {
    Callback::from(move |_| {
        let answer = engine.ask(request.clone());
        save(file_name.clone(), async move { to_blob(answer.await?) });
    })
}
