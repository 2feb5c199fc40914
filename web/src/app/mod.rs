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
    engine: Engine,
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
    Engine(Event),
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
            let route = fragment.route().ok().filter(|it| *it != Route::default());
            scope.send_future(async move {
                let work = saved::read(&file).await;
                Message::Open(
                    Origin::Page,
                    work.map(|it| Work {
                        route: route.unwrap_or(it.route),
                        ..it
                    }),
                )
            });
        }
        Self {
            state: State {
                catalogue: catalogue.clone(),
                embedded,
                awaits_files: is_blank && !embedded,
                ..State::default()
            },
            engine: Engine::new(host.clone(), scope.callback(Message::Engine)),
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
            Message::Engine(Event::Progress(progress)) => self.state.progress = Some(progress),
            Message::Engine(Event::Dropped { files, cause }) => {
                self.state.forget(&files, cause);
                self.loaded = self.state.draft().inputs.clone();
            }
            Message::Loaded(revision, overview) => self.state.finish_loading(revision, overview),
        }
        if self.loaded != self.state.draft().inputs {
            self.load();
        }
        if !self.state.embedded {
            self.address.follow(
                &self.state.desk.own.current,
                self.state.desk.has_unsaved_work(),
            );
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let on_action = self.scope.callback(Message::Action);
        views::page(&self.state, &context.props().host, &self.engine, on_action)
    }
}

impl App {
    fn act(&mut self, action: Action) {
        // In a frame there is no way back to a lesson, so it takes no input.
        let takes_input = !(self.state.embedded && self.state.route.example.is_some());
        if !matches!(action, Action::Go(_) | Action::Edit(..) | Action::Alert(_)) {
            self.state.alerts.clear();
        }
        match action {
            Action::Go(route) => self.go(route),
            Action::Restart(route) => {
                self.go(route);
                self.state
                    .desk
                    .restore(&self.state.route, &self.state.catalogue);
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
            Action::Cancel => self.engine.cancel(),
            Action::Retry => self.load(),
            Action::Saved if self.state.docs.is_none() && self.state.route.example.is_none() => {
                self.state.desk.kept = self.state.draft().clone()
            }
            Action::Edit(setting, edit) => self.edit(&setting, edit),
            Action::Try(edits, route) => {
                self.set_edits(edits.into(), "try the fix".into());
                self.go(route);
            }
            Action::Undo => self.state.desk.shown_mut(&self.state.route).undo(),
            Action::Redo => self.state.desk.shown_mut(&self.state.route).redo(),
            Action::ResetEdits => self.set_edits(Rc::default(), "reset the edits".into()),
            Action::Alert(alert) => self.state.alerts.push(alert),
            Action::Saved | Action::Dismiss => {}
        }
    }

    /// Back and Forward only change the view: the work has moved on since the link was opened.
    fn follow(&mut self, fragment: &Fragment, is_new: bool, show: fn(&mut Self, Route)) {
        self.state.alerts.clear();
        match (fragment.route(), fragment.get("data").filter(|_| is_new)) {
            (Err(cause), _) => self.state.refuse("This link", &cause),
            (Ok(route), None) => {
                show(self, route);
                // An example whose files were cleared is whole again when it is chosen anew.
                if is_new && self.state.inputs().is_empty() {
                    self.state
                        .desk
                        .restore(&self.state.route, &self.state.catalogue);
                }
            }
            (Ok(route), Some(data)) => {
                self.address.link = None;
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
        if let Err(cause) = work.and_then(|work| self.open(name, work)) {
            self.state.refuse(subject, &cause);
            if matches!(origin, Origin::Parent) {
                embed::report_error(cause);
            }
            return;
        }
        let own = self.state.desk.own.current.clone();
        match origin {
            Origin::Link(data) if has_files => self.address.link = Some((data, own)),
            Origin::Page => self.state.desk.kept = own,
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
        self.engine.load(&self.loaded);
        let overview = self.engine.overview();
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
