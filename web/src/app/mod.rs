//! Connects the state to the views, the worker and the address bar.

mod address;
mod changes;

use web_sys::ScrollRestoration;
use yew::prelude::*;

use self::address::Address;
use crate::browser::{Host, blob_of, history, listen, window};
use crate::engine::{Engine, Event};
use crate::prelude::*;
use crate::state::link::{self, Fragment};
use crate::state::{Action, Catalogue, Input, Route, State, Work, saved};
use crate::{embed, format, views};

#[derive(Properties, PartialEq)]
pub struct AppProps {
    pub host: Host,
    pub catalogue: Rc<Catalogue>,
}

pub struct App {
    state: State,
    /// For the user's files, and for examples. A file that has changed on disk cannot be read again,
    /// so the first never lets go of one for an example.
    engines: [Engine; 2],
    scope: html::Scope<Self>,
    address: Address,
    /// The files that the engine was last told to hold.
    loaded: Rc<[Input]>,
    pastes: u32,
}

pub enum Message {
    Action(Action),
    AddressChanged,
    Open(Origin, Result<Work, String>),
    Add(Vec<Input>),
    /// With whether it is from the engine of the examples.
    Engine(bool, Event),
    Loaded(u32, Result<Overview, String>),
}

pub enum Origin {
    File(Rc<str>),
    /// With its `data`.
    Link(String),
    /// `--html` put it into this page.
    Page,
    /// The page that embeds this one.
    Parent,
}

impl Component for App {
    type Message = Message;
    type Properties = AppProps;

    fn create(context: &Context<Self>) -> Self {
        let (AppProps { host, catalogue }, scope) = (context.props(), context.link());
        let fragment = Fragment::current();
        let embedded = fragment.get("embed").is_some();
        views::start(scope.callback(Message::Action), fragment.get("theme"));
        // The browser would restore it before the page has the content.
        _ = history().set_scroll_restoration(ScrollRestoration::Manual);
        let on_history = scope.callback(|()| Message::AddressChanged);
        on_history.emit(());
        let on_step = move |_: &web_sys::Event| on_history.emit(());
        listen(&window(), "popstate", on_step).forget();
        if embedded {
            embed::connect(scope.callback(|work| Message::Open(Origin::Parent, work)));
        }
        let has_data = fragment.get("data").is_some();
        let built_in = host.work().filter(|_| !has_data);
        let is_blank = fragment.route() == Ok(Route::default()) && !has_data && built_in.is_none();
        if let Some(file) = built_in {
            scope.send_future(async move { Message::Open(Origin::Page, saved::read(&file).await) });
        }
        let on_event = |is_example| scope.callback(move |it| Message::Engine(is_example, it));
        Self {
            state: State {
                catalogue: catalogue.clone(),
                embedded,
                awaits_files: is_blank && !embedded,
                ..State::default()
            },
            engines: [false, true].map(|it| Engine::new(host.clone(), on_event(it))),
            scope: scope.clone(),
            address: Address::default(),
            loaded: Rc::default(),
            pastes: 0,
        }
    }

    fn update(&mut self, _: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Action(action) => self.act(action),
            Message::AddressChanged => {
                let is_new = self.address.arrive();
                self.state.scroll = self.address.scroll();
                self.follow(&Fragment::current(), is_new, |app, it| app.state.show(it));
            }
            Message::Open(origin, work) => self.open_from(origin, work),
            Message::Add(files) => self.add(files),
            Message::Engine(is_example, Event::Progress(progress)) => {
                let is_shown = is_example == self.state.route.example.is_some();
                self.state.progress = is_shown.then_some(progress);
            }
            Message::Engine(is_example, Event::Dropped(files, cause)) => {
                self.state.forget(is_example, &files, cause);
                self.loaded = self.state.inputs().clone();
            }
            Message::Loaded(revision, overview) => self.state.finish_loading(revision, overview),
        }
        if self.loaded != *self.state.inputs() {
            self.load();
        }
        if !self.state.embedded {
            let (drafts, address) = (&self.state.drafts, &mut self.address);
            address.follow(&drafts.own.current, drafts.has_unsaved_work());
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        views::page(&self.state, &context.props().host, self.engine())
    }
}

impl App {
    fn engine(&self) -> &Engine {
        &self.engines[usize::from(self.state.route.example.is_some())]
    }

    fn act(&mut self, action: Action) {
        let state = &mut self.state;
        let is_own = state.route.example.is_none();
        if !matches!(action, Action::Go(_) | Action::Edit(..) | Action::Alert(_)) {
            state.alerts.clear();
        }
        if !matches!(action, Action::Go(_) | Action::Alert(_)) {
            state.replaced_by = None;
        }
        match action {
            Action::Go(route) => self.go(route),
            Action::Restart(route) => {
                self.go(route);
                self.state.start_example_again();
            }
            // In a frame there is no way back to a lesson, so it takes no input.
            Action::Receive(..) | Action::Paste(..) if state.embedded && !is_own => {}
            Action::Receive(files) => self.scope.send_future(receive(files)),
            Action::Paste(_, text) if let Some(fragment) = Fragment::of_link(&text) => {
                self.follow(&fragment, true, Self::go);
            }
            Action::Paste(side, text) => {
                self.pastes += 1;
                let name = format!("pasted text {}", self.pastes);
                self.add(vec![Input::new(side, &name, blob_of(text))]);
            }
            Action::Remove(id) => self.remove(|it| it.id == id, |name| format!("remove {name}")),
            Action::Clear(side) => {
                let run = format::letter(side);
                self.remove(|it| it.side == side, |_| format!("clear run {run}"));
            }
            Action::Swap => self.swap(),
            Action::Cancel => self.engine().cancel(),
            Action::Retry => self.load(),
            Action::Saved if state.docs.is_none() && is_own => {
                state.drafts.kept = state.draft().clone()
            }
            Action::Edit(setting, edit) => self.edit(&setting, edit),
            Action::Try(edits, route) => {
                self.set_edits(edits, "try the fix");
                self.go(route);
            }
            Action::Undo => state.drafts.shown_mut().undo(),
            Action::Redo => state.drafts.shown_mut().redo(),
            Action::ResetEdits => self.set_edits(Vec::new(), "reset the edits"),
            Action::Alert(alert) => state.alerts.push(alert),
            Action::Saved | Action::Dismiss => {}
        }
    }

    /// Back and Forward only change the view, since the work has moved on from a link's. After a
    /// reload there is no such work.
    fn follow(&mut self, fragment: &Fragment, is_new: bool, show: fn(&mut Self, Route)) {
        self.state.alerts.clear();
        self.state.replaced_by = None;
        let route = match fragment.route() {
            Ok(route) => route,
            Err(cause) => return self.state.refuse("This link", &cause),
        };
        let is_free = match route.is_example() {
            true => self.state.route.example.is_none(),
            false => self.state.drafts.is_untouched(),
        };
        if let Some(data) = fragment.get("data").filter(|_| is_new || is_free) {
            self.address.link.take_if(|_| !route.is_example());
            return self.scope.send_future(async {
                Message::Open(Origin::Link(data.clone()), link::read(route, data).await)
            });
        }
        let is_chosen_anew = is_new && route.docs.is_none() && self.state.docs.is_none();
        show(self, route);
        if is_chosen_anew {
            self.state.start_example_again();
        }
    }

    fn open_from(&mut self, origin: Origin, work: Result<Work, String>) {
        let (subject, name) = match &origin {
            Origin::File(name) => (&**name, &**name),
            Origin::Link(_) => ("This link", "a link"),
            Origin::Page => ("The work in this page", "this page"),
            Origin::Parent => ("The message", "a message"),
        };
        self.state.alerts.clear();
        let has_files = matches!(&work, Ok(it) if it.has_inputs() && it.view.example.is_none());
        let opened = work.and_then(|work| match (&origin, Fragment::current().route()) {
            // It is loaded even if the address shows something else, as after a reload.
            (Origin::Page, Ok(shown)) if shown != Route::default() => {
                self.state.drafts.own.current = work.into();
                Ok(())
            }
            _ => self.open(name, work),
        });
        if let Err(cause) = &opened {
            self.state.refuse(subject, cause);
        }
        let own = self.state.drafts.own.current.clone();
        match (origin, opened) {
            (Origin::Link(data), Ok(())) if has_files => self.address.link = Some((data, own)),
            (Origin::Page, Ok(())) => self.state.drafts.kept = own,
            (Origin::Parent, Err(cause)) => embed::report_error(cause),
            _ => {}
        }
    }

    /// Shows a route and makes it a step in the browser's history.
    fn go(&mut self, route: Route) {
        // A frame's history is its parent's too.
        if !self.state.embedded {
            self.address.push(&route);
        }
        self.state.scroll = None;
        self.state.show(route);
    }

    fn load(&mut self) {
        let revision = self.state.start_loading();
        self.loaded = self.state.inputs().clone();
        self.engine().load(&self.loaded);
        let overview = self.engine().overview();
        let loaded = async move { Message::Loaded(revision, overview.await) };
        self.scope.send_future(loaded);
    }
}

async fn receive(files: Vec<Input>) -> Message {
    match &files[..] {
        [Input { name, blob, .. }] if saved::is_saved_work(blob).await => {
            Message::Open(Origin::File(name.clone()), saved::read(blob).await)
        }
        _ => Message::Add(files),
    }
}
