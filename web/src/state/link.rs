//! Work in a URL's fragment, which browsers send to no server.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;
use web_sys::UrlSearchParams;
use whymiss_limits::LINK_LENGTH;

use super::route::Route;
use super::work::{FORMAT, InlineWork, Work, check_format};
use crate::browser::{
    compress, decompress, error_message, from_js, from_json, to_js, to_json, window,
};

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
        let (address, hash) = text
            .trim()
            .split_once('#')
            .filter(|_| !text.trim().contains(char::is_whitespace))?;
        let fragment = Self::parse(hash);
        let is_ours = ["v", "example", "lesson", "docs"]
            .iter()
            .any(|it| fragment.get(it).is_some());
        (address.contains("://") && (is_ours || address == page_address())).then_some(fragment)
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

/// Unpacks a link's `data` parameter.
pub async fn read(route: Route, data: String) -> Result<Work, String> {
    let damaged = || "it is cut short or altered. Ask for it again, or for a saved file".to_owned();
    LINK_LENGTH
        .check(data.len())
        .map_err(|exceeded| format!("it is {exceeded}"))?;
    let packed = URL_SAFE_NO_PAD.decode(data).map_err(|_| damaged())?;
    let json = decompress(&packed).await.map_err(|_| damaged())?;
    let inline: InlineWork = from_json(&String::from_utf8_lossy(&json))?;
    let work = inline.into_work()?;
    Ok(Work { route, ..work })
}

/// The whole URL, or `None` if the work does not fit in one.
pub async fn write(work: &Work) -> Result<Option<String>, String> {
    if work.inputs.iter().map(|input| input.size).sum::<u64>() > MAX_BYTES_TO_COMPRESS {
        return Ok(None);
    }
    let mut url = format!("{}#v={FORMAT}", page_address());
    if work.route != Route::default() {
        url = format!("{url}&{}", parameters(&work.route));
    }
    if !work.inputs.is_empty()
        || !work.edits.is_empty()
        || work.answer.is_some()
        || work.example_sides.is_some()
    {
        let json = to_json(&InlineWork::of(work).await?);
        let data = URL_SAFE_NO_PAD.encode(compress(json.as_bytes()).await?);
        url = format!("{url}&data={data}");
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
