//! Connects the state to the views, the worker and the address bar.

mod address;
mod changes;

use std::rc::Rc;

use gloo_events::EventListener;
use whymiss_report::{Overview, Side};
use yew::prelude::*;

use self::address::Address;
use crate::browser::{Host, NamedBlob, window};
use crate::engine::{Engine, Event};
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
    _on_history: EventListener,
}

pub enum Message {
    Action(Action),
    AddressChanged,
    Open(Origin, Result<Work, String>),
    Add(Side, Vec<NamedBlob>),
    /// With whether it is from the engine of the examples.
    Engine(bool, Event),
    Loaded(u32, Result<Overview, String>),
}

pub enum Origin {
    File(String),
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
        let (AppProps { host, catalogue }, scope) = (context.props(), context.link().clone());
        let fragment = Fragment::current();
        let embedded = fragment.get("embed").is_some();
        views::focus::keep();
        views::theme::start(fragment.get("theme"));
        scope.send_message(Message::AddressChanged);
        if embedded {
            embed::connect(scope.callback(|work| Message::Open(Origin::Parent, work)));
        }
        let built_in = host.work().filter(|_| fragment.get("data").is_none());
        let is_blank = fragment.route() == Ok(Route::default())
            && fragment.get("data").is_none()
            && built_in.is_none();
        if let Some(file) = built_in {
            scope.send_future(async move { Message::Open(Origin::Page, saved::read(&file).await) });
        }
        Self {
            state: State {
                catalogue: catalogue.clone(),
                embedded,
                awaits_files: is_blank && !embedded,
                ..State::default()
            },
            engines: [false, true].map(|is_example| {
                Engine::new(
                    host.clone(),
                    scope.callback(move |it| Message::Engine(is_example, it)),
                )
            }),
            scope: scope.clone(),
            address: Address::new(),
            loaded: Rc::default(),
            pastes: 0,
            _on_history: EventListener::new(&window(), "popstate", move |_| {
                scope.send_message(Message::AddressChanged)
            }),
        }
    }

    fn update(&mut self, _: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Action(action) => self.act(action),
            Message::AddressChanged => {
                let arrival = self.address.arrive();
                self.state.scroll = arrival.scroll;
                self.follow(&Fragment::current(), arrival.is_new, Self::show);
            }
            Message::Open(origin, work) => self.open_from(origin, work),
            Message::Add(side, files) => self.add(side, files),
            Message::Engine(is_example, Event::Progress(progress)) => {
                let is_shown = is_example == self.state.route.example.is_some();
                self.state.progress = is_shown.then_some(progress);
            }
            Message::Engine(is_example, Event::Dropped { files, cause }) => {
                self.state.forget(is_example, &files, cause);
                self.loaded = self.state.draft().inputs.clone();
            }
            Message::Loaded(revision, overview) => self.state.finish_loading(revision, overview),
        }
        if self.loaded != self.state.draft().inputs {
            self.load();
        }
        if !self.state.embedded {
            self.address.follow(
                &self.state.drafts.own.current,
                self.state.drafts.has_unsaved_work(),
            );
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let on_action = self.scope.callback(Message::Action);
        views::page(&self.state, &context.props().host, self.engine(), on_action)
    }
}

impl App {
    fn engine(&self) -> &Engine {
        &self.engines[usize::from(self.state.route.example.is_some())]
    }

    fn act(&mut self, action: Action) {
        // In a frame there is no way back to a lesson, so it takes no input.
        let takes_input = !(self.state.embedded && self.state.route.example.is_some());
        if !matches!(action, Action::Go(_) | Action::Edit(..) | Action::Alert(_)) {
            self.state.alerts.clear();
        }
        if !matches!(action, Action::Go(_) | Action::Alert(_)) {
            self.state.replaced_by = None;
        }
        match action {
            Action::Go(route) => self.go(route),
            Action::Restart(route) => {
                self.go(route);
                self.start_example_again();
            }
            Action::Receive(..) | Action::Paste(..) if !takes_input => {}
            Action::Receive(side, files) => self.scope.send_future(receive(side, files)),
            Action::Paste(side, text) => match Fragment::of_link(&text) {
                Some(fragment) => self.follow(&fragment, true, Self::go),
                None => self.add_text(side, &text),
            },
            Action::Remove(id) => {
                let names = self
                    .state
                    .inputs()
                    .iter()
                    .filter(|it| it.id == id)
                    .map(|it| &*it.name);
                self.keep(
                    |it| it.id != id,
                    format!("remove {}", format::first_few(names)),
                );
            }
            Action::Clear(side) => self.keep(
                |it| it.side != side,
                format!("clear run {}", format::letter(side)),
            ),
            Action::Swap => self.swap(),
            Action::Cancel => self.engine().cancel(),
            Action::Retry => self.load(),
            Action::Saved if self.state.docs.is_none() && self.state.route.example.is_none() => {
                self.state.drafts.kept = self.state.draft().clone()
            }
            Action::Edit(setting, edit) => self.edit(&setting, edit),
            Action::Try(edits, route) => {
                self.set_edits(edits.into(), "try the fix".into());
                self.go(route);
            }
            Action::Undo => self.state.drafts.shown_mut().undo(),
            Action::Redo => self.state.drafts.shown_mut().redo(),
            Action::ResetEdits => self.set_edits(Rc::default(), "reset the edits".into()),
            Action::Alert(alert) => self.state.alerts.push(alert),
            Action::Saved | Action::Dismiss => {}
        }
    }

    /// Back and Forward only change the view, since the work has moved on from a link's. After a
    /// reload there is no such work.
    fn follow(&mut self, fragment: &Fragment, is_new: bool, show: fn(&mut Self, Route)) {
        self.state.alerts.clear();
        self.state.replaced_by = None;
        let route = fragment.route();
        let is_example = route
            .as_ref()
            .is_ok_and(|it| it.example.is_some() || it.lesson.is_some());
        let takes_data = match is_example {
            true => is_new || self.state.route.example.is_none(),
            false => is_new || self.state.drafts.is_untouched(),
        };
        match (route, fragment.get("data").filter(|_| takes_data)) {
            (Err(cause), _) => self.state.refuse("This link", &cause),
            (Ok(route), None) => {
                let is_chosen_anew = is_new && route.docs.is_none() && self.state.docs.is_none();
                show(self, route);
                if is_chosen_anew {
                    self.start_example_again();
                }
            }
            (Ok(route), Some(data)) => {
                self.address.link.take_if(|_| !is_example);
                self.scope.send_future(async {
                    Message::Open(Origin::Link(data.clone()), link::read(route, data).await)
                });
            }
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
        let has_files = work.as_ref().is_ok_and(|it| {
            (!it.inputs.is_empty() || it.answer.is_some()) && it.route.example.is_none()
        });
        // The page's own work is loaded even if the address shows something else, as after a reload.
        let shown = Fragment::current()
            .route()
            .ok()
            .filter(|it| *it != Route::default());
        let opened = work.and_then(|work| match (&origin, shown) {
            (Origin::Page, Some(_)) => {
                self.state.drafts.own.current = work.into();
                Ok(())
            }
            _ => self.open(name, work),
        });
        if let Err(cause) = opened {
            self.state.refuse(subject, &cause);
            if matches!(origin, Origin::Parent) {
                embed::report_error(cause);
            }
            return;
        }
        let own = self.state.drafts.own.current.clone();
        match origin {
            Origin::Link(data) if has_files => self.address.link = Some((data, own)),
            Origin::Page => self.state.drafts.kept = own,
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
        self.show(route);
    }

    fn show(&mut self, route: Route) {
        if let Err(cause) = self.state.show(route) {
            self.state.refuse("This link", &cause);
        }
    }

    fn load(&mut self) {
        let revision = self.state.start_loading();
        self.loaded = self.state.draft().inputs.clone();
        self.engine().load(&self.loaded);
        let overview = self.engine().overview();
        self.scope
            .send_future(async move { Message::Loaded(revision, overview.await) });
    }
}

async fn receive(side: Side, files: Vec<NamedBlob>) -> Message {
    if let [file] = &files[..]
        && saved::is_saved_work(&file.blob).await
    {
        return Message::Open(
            Origin::File(file.name.clone()),
            saved::read(&file.blob).await,
        );
    }
    Message::Add(side, files)
}
