//! Lists of any length, of which only the rows in view are in the document.

use std::ops::Range;

use super::prelude::*;

/// The same as `--row` in the styles.
const ROW_PX: f64 = 22.0;
const ROWS_BEFORE: usize = 8;
/// Enough for the tallest list that the styles allow.
const ROWS_RENDERED: usize = 56;
/// Browsers cap the height of an element, so longer lists scroll faster than their rows.
const MAX_HEIGHT_PX: f64 = 8_000_000.0;

pub struct VirtualList {
    count: usize,
    node: NodeRef,
    scroll: UseStateSetter<Scroll>,
    /// The first row to render.
    first: usize,
    /// Puts that row in its place.
    style: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Scroll {
    top: f64,
    viewport: f64,
}

#[hook]
pub fn use_virtual_list(count: usize) -> VirtualList {
    let node = use_node_ref();
    let scroll = use_state_eq(Scroll::default);
    let (rendered, setter) = (node.clone(), scroll.setter());
    // A list that has left the document comes back scrolled to the top, and no event says so.
    use_effect(move || {
        if rendered.get().is_none() {
            setter.set(Scroll::default());
        }
    });
    let Scroll { top, viewport } = *scroll;
    let full_height = count as f64 * ROW_PX;
    let height = full_height.min(MAX_HEIGHT_PX);
    // How far down the list would be scrolled if it had its full height.
    let position = match height == full_height {
        true => top,
        false => top * (full_height - viewport) / (height - viewport),
    };
    let first = ((position / ROW_PX) as usize).saturating_sub(ROWS_BEFORE);
    let first = first.min(count.saturating_sub(ROWS_RENDERED));
    let offset = (top - position + first as f64 * ROW_PX) as u32;
    VirtualList {
        count,
        node,
        scroll: scroll.setter(),
        first,
        style: format!("height:{}px;padding-top:{offset}px", height as u32),
    }
}

impl VirtualList {
    /// The rows to render.
    pub fn range(&self) -> Range<usize> {
        self.first..self.count.min(self.first + ROWS_RENDERED)
    }

    /// The rows to fetch: those to render and more, so that a small scroll needs no request.
    pub fn range_to_fetch(&self) -> Range<usize> {
        const BLOCK: usize = 100;
        let start = self.first / BLOCK * BLOCK;
        start.saturating_sub(BLOCK)..self.count.min(start + 2 * BLOCK)
    }

    pub fn view(&self, class: &'static str, label: String, rows: Html) -> Html {
        html! {
            <div class={classes!("window", class)} role="group" aria-label={label} tabindex="0"
                ref={&self.node} onscroll={self.onscroll()} onkeydown={arrow_keys("ArrowUp", "ArrowDown")}>
                <div class="rows" style={self.style.clone()}>{rows}</div>
            </div>
        }
    }

    /// `columns` is a grid template, which the header and each row follow.
    pub fn table(&self, label: String, columns: &str, header: Html, rows: Html) -> Html {
        html! {
            <div class="window grid" role="table" aria-label={label} tabindex="0"
                ref={&self.node} aria-rowcount={(self.count + 1).to_string()}
                style={format!("--columns:{columns}")} onscroll={self.onscroll()}>
                {header}
                <div class="rows" role="rowgroup" style={self.style.clone()}>{rows}</div>
            </div>
        }
    }

    fn onscroll(&self) -> Callback<Event> {
        self.scroll.to_callback().reform(|event: Event| {
            let list: Element = event.target_unchecked_into();
            let (top, viewport) = (list.scroll_top().into(), list.client_height().into());
            Scroll { top, viewport }
        })
    }
}
