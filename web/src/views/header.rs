use std::rc::Rc;

use web_sys::HtmlElement;
use yew::prelude::*;

use super::share::Share;
use super::{theme, welcome};
use crate::state::{Catalogue, Work};

#[derive(Properties, PartialEq)]
pub struct HeaderProps {
    pub catalogue: Rc<Catalogue>,
    pub work: Work,
}

#[component]
pub fn Header(props: &HeaderProps) -> Html {
    let sharing = use_state(|| false);
    let set_sharing = |open| {
        let setter = sharing.setter();
        Callback::from(move |()| setter.set(open))
    };
    let menu = use_node_ref();
    let close_menu = {
        let menu = menu.clone();
        move |_| drop(menu.cast::<HtmlElement>().map(|menu| menu.hide_popover()))
    };
    let is_empty = props.work.inputs.is_empty()
        && props.work.answer.is_none()
        && props.work.route.example.is_none()
        && props.work.route.docs.is_none();
    html! {
        <header class="top">
            <h1><a href="#">{"whymiss"}</a></h1>
            <p class="tagline">{"Why did it compile again?"}</p>
            <nav aria-label="Main">
                <button class="menu-button" popovertarget="menu">{"Examples"}</button>
                <div id="menu" class="menu" popover="auto" ref={menu} onclick={close_menu}>
                    {welcome::examples(&props.catalogue)}
                    {welcome::lessons(&props.catalogue)}
                </div>
                <a href="#docs=capture">{"How to capture"}</a>
                <a href="#docs">{"Docs"}</a>
                <button disabled={is_empty} onclick={set_sharing(true).reform(drop)}>{"Share"}</button>
                <button class="theme" aria-label="Switch between light and dark"
                    title="Switch between light and dark" onclick={|_| theme::toggle()} />
            </nav>
            if *sharing {
                <Share work={props.work.clone()} onclose={set_sharing(false)} />
            }
        </header>
    }
}
