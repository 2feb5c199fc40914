//! The start of a loaded text.

use super::prelude::*;
use crate::browser::{bytes_of, slice};

const MAX_SHOWN: u64 = 200_000;

#[autoprops]
#[component]
pub fn Preview(input: &Input, onclose: Callback<Event>) -> Html {
    let text = use_future(input.clone(), |input| async move {
        let bytes = bytes_of(&slice(&input.blob, 0, MAX_SHOWN)?).await?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    });
    html! {
        <Dialog title="Pasted text" {onclose}>
            <pre class="reply-text" tabindex="0">{text.map(|it| it.unwrap_or_else(|cause| cause))}</pre>
            if input.size > MAX_SHOWN {
                {note(format!("These are the first {} of {}.", format::size(MAX_SHOWN), format::size(input.size)))}
            }
        </Dialog>
    }
}
