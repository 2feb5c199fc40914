//! Work in a URL's fragment, which browsers send to no server.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use js_sys::{Array, Object};
use web_sys::UrlSearchParams;
use whymiss_limits::LINK_LENGTH;

use super::input::InlineFile;
use super::{FORMAT, Route, Work, check_format, total_size};
use crate::browser::{
    compress, decompress, error_message, from_js, from_json, to_js, to_json, window,
};
use crate::prelude::*;

/// More than this is not worth compressing to see if it fits: logs shrink about tenfold.
const MAX_BYTES_TO_COMPRESS: u64 = 30 * LINK_LENGTH.most;

/// The parameters in the address bar.
pub struct Fragment(UrlSearchParams);

impl Fragment {
    pub fn current() -> Self {
        Self::parse(&window().location().hash().unwrap_or_default())
    }

    /// That of a link to any copy of whymiss, if the text is one and nothing else.
    pub fn of_link(text: &str) -> Option<Self> {
        let word = text.split_whitespace().exactly_one().ok()?;
        let (address, hash) = word.split_once('#')?;
        let fragment = Self::parse(hash);
        let mut names = ["v", "example", "lesson", "docs"].into_iter();
        let is_ours = names.any(|it| fragment.0.has(it)) || address == page_address();
        (address.contains("://") && is_ours).then_some(fragment)
    }

    fn parse(hash: &str) -> Self {
        let parameters = UrlSearchParams::new_with_str(hash.trim_start_matches('#'));
        Self(parameters.expect_throw("any text parses"))
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.0.get(name)
    }

    pub fn route(&self) -> Result<Route, String> {
        self.get("v").map_or(Ok(()), |v| check_format(&v))?;
        from_js(Object::from_entries(&self.0).map_err(error_message)?.into())
    }
}

/// A link's `data` parameter, before it is packed.
#[derive(Serialize)]
struct Data<'a> {
    files: Vec<InlineFile>,
    #[serde(flatten)]
    work: &'a Work,
}

pub async fn read(view: Route, data: String) -> Result<Work, String> {
    let damaged = "it is cut short or altered. Ask for it again, or for a saved file";
    let checked = LINK_LENGTH.check(data.len());
    checked.map_err(|exceeded| format!("it is {exceeded}"))?;
    let packed = BASE64.decode(data).map_err(|_| damaged)?;
    let json = decompress(&packed).await.map_err(|_| damaged)?;
    let work = from_json(&String::from_utf8_lossy(&json))?;
    Ok(Work { view, ..work })
}

/// The whole URL, or `None` if the work does not fit in one.
pub async fn write(work: &Work) -> Result<Option<String>, String> {
    if total_size(&work.files) > MAX_BYTES_TO_COMPRESS {
        return Ok(None);
    }
    let mut url = format!("{}#v={FORMAT}", page_address());
    if work.view != Route::default() {
        url = format!("{url}&{}", parameters(&work.view));
    }
    if work.has_inputs() || !work.edits.is_empty() || work.example_sides.is_some() {
        let mut files = Vec::new();
        for input in &*work.files {
            files.push(input.inline().await?);
        }
        let packed = compress(to_json(&Data { files, work }).as_bytes()).await?;
        url = format!("{url}&data={}", BASE64.encode(packed));
    }
    Ok(LINK_LENGTH.check(url.len()).is_ok().then_some(url))
}

/// The route as a relative URL.
pub fn href(route: &Route) -> String {
    format!("#{}", parameters(route))
}

fn parameters(route: &Route) -> String {
    let fields = Object::entries(to_js(route).unchecked_ref::<Object>());
    let is_set = |field: &JsValue| !field.unchecked_ref::<Array>().get(1).is_null();
    let set: Array = fields.iter().filter(is_set).collect();
    let parameters = UrlSearchParams::new_with_str_sequence_sequence(&set);
    parameters.expect_throw("pairs").to_string().into()
}

fn page_address() -> String {
    let url = window().location().href().unwrap_or_default();
    url.split('#').next().unwrap_or_default().to_owned()
}
