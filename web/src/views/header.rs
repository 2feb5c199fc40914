use super::{prelude::*, share::Share, theme, welcome};
use crate::state::Work;

#[autoprops]
#[component]
pub fn Header(catalogue: &Rc<Catalogue>, work: &Work) -> Html {
    let (sharing, menu) = (use_state(|| false), use_node_ref());
    let to_close = menu.clone();
    let close_menu = move |_| drop(to_close.cast::<HtmlElement>().map(|it| it.hide_popover()));
    let is_empty = !work.has_inputs() && work.view.example.is_none() && work.view.docs.is_none();
    html! {
        <header class="top">
            <h1><a href="#">{"whymiss"}</a></h1>
            <p class="tagline">{"Why did it compile again?"}</p>
            <nav aria-label="Main">
                <button class="menu-button" popovertarget="menu">{"Examples"}</button>
                <div id="menu" class="menu" popover="auto" ref={menu} onclick={close_menu}>
                    {welcome::contents(catalogue)}
                </div>
                <a href="#docs=capture">{"How to capture"}</a>
                <a href="#docs">{"Docs"}</a>
                <button disabled={is_empty} onclick={sets(&sharing, true)}>{"Share"}</button>
                <button class="theme" aria-label="Switch between light and dark"
                    title="Switch between light and dark" onclick={|_| _ = theme::toggle()} />
            </nav>
            if *sharing { <Share work={work.clone()} onclose={sets(&sharing, false)} /> }
        </header>
    }
}
