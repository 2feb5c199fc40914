//! The page's state, and every way in which it changes.

use std::rc::Rc;

use gloo_events::EventListener;
use wasm_bindgen::JsValue;
use whymiss_report::{Edit, FileId, Overview, Setting, Side};
use yew::prelude::*;

use crate::browser::{Host, NamedBlob, blob_of, window};
use crate::embed;
use crate::engine::{Engine, Event, Progress};
use crate::state::link::{self, Fragment};
use crate::state::{Catalogue, Edits, Input, Route, Scene, saved};
use crate::views;

#[derive(Properties, PartialEq)]
pub struct AppProps {
    pub host: Host,
    pub catalogue: Rc<Catalogue>,
}

pub struct App {
    pub engine: Engine,
    pub embedded: bool,
    /// Whether the page opened with nothing to show, and has been given nothing since.
    pub awaits_files: bool,
    /// The inspector's route. It stays as it is while the docs cover it.
    pub route: Route,
    pub docs: Option<Route>,
    /// The user's files, kept while an example is shown.
    pub own: Vec<Input>,
    example: Vec<Input>,
    pub edits: Edits,
    pub overview: Rc<Overview>,
    /// Counts the changes to the files that have been asked for, and that `overview` reflects.
    asked: u32,
    pub revision: u32,
    pub progress: Option<Progress>,
    /// What went wrong in the page itself, rather than in a file.
    pub alerts: Vec<String>,
    pastes: u32,
    _on_history: EventListener,
}

pub enum Action {
    AddressChanged,
    Go(Route),
    /// Opens a scene that came as the named thing, such as "This link".
    Open(String, Result<Scene, String>),
    Posted(Result<Scene, String>),
    /// Files that may turn out to be saved work.
    Receive(Side, Vec<NamedBlob>),
    Add(Side, Vec<NamedBlob>),
    Paste(Side, String),
    Remove(FileId),
    Clear(Side),
    Cancel,
    Engine(Event),
    Loaded(u32, Result<Overview, String>),
    Edit(Setting, Option<Edit>),
    Undo,
    Redo,
    ResetEdits,
    Alert(String),
    Dismiss,
}

impl Component for App {
    type Message = Action;
    type Properties = AppProps;

    fn create(context: &Context<Self>) -> Self {
        let link = context.link().clone();
        let fragment = Fragment::current();
        let embedded = fragment.get("embed").is_some();
        views::theme::start(fragment.get("theme"));
        link.send_message(Action::AddressChanged);
        if embedded {
            embed::connect(link.callback(Action::Posted));
        }
        Self {
            engine: Engine::new(context.props().host.clone(), link.callback(Action::Engine)),
            embedded,
            awaits_files: !embedded
                && fragment.route() == Ok(Route::default())
                && fragment.get("data").is_none(),
            route: Route::default(),
            docs: None,
            own: Vec::new(),
            example: Vec::new(),
            edits: Edits::default(),
            overview: Rc::default(),
            asked: 0,
            revision: 0,
            progress: None,
            alerts: Vec::new(),
            pastes: 0,
            _on_history: EventListener::new(&window(), "popstate", move |_| {
                link.send_message(Action::AddressChanged);
            }),
        }
    }

    fn update(&mut self, context: &Context<Self>, action: Action) -> bool {
        match action {
            Action::AddressChanged => self.follow_address(context),
            Action::Go(route) => self.go(context, route),
            Action::Open(what, scene) => {
                if let Err(cause) = scene.and_then(|scene| self.open(context, scene)) {
                    self.refuse(&what, &cause);
                }
            }
            Action::Posted(scene) => {
                if let Err(cause) = scene.and_then(|scene| self.open(context, scene)) {
                    self.refuse("The message", &cause);
                    embed::report_error(cause);
                }
            }
            Action::Receive(side, files) => context.link().send_future(receive(side, files)),
            Action::Add(side, files) => self.add(context, side, files),
            Action::Paste(side, text) => self.paste(context, side, &text),
            Action::Remove(id) => self.keep(context, |input| input.id != id),
            Action::Clear(side) => self.keep(context, |input| input.side != side),
            Action::Cancel => self.engine.cancel(),
            Action::Engine(Event::Progress(progress)) => self.progress = Some(progress),
            Action::Engine(Event::Dropped { files, cause }) => self.forget(&files, cause),
            Action::Loaded(revision, overview) => self.loaded(revision, overview),
            Action::Edit(setting, edit) => self.edits.set(setting, edit, js_sys::Date::now()),
            Action::Undo => self.edits.undo(),
            Action::Redo => self.edits.redo(),
            Action::ResetEdits => self.edits.replace(Rc::default()),
            Action::Alert(alert) => self.alerts.push(alert),
            Action::Dismiss => self.alerts.clear(),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        views::page(self, context)
    }
}

impl App {
    pub fn inputs(&self) -> &[Input] {
        match self.route.example {
            Some(_) => &self.example,
            None => &self.own,
        }
    }

    pub fn is_loading(&self) -> bool {
        self.asked != self.revision
    }

    pub fn scene(&self) -> Scene {
        let is_own = self.route.example.is_none();
        Scene {
            route: self.route.clone(),
            inputs: if is_own { self.own.clone() } else { Vec::new() },
            edits: self.edits.current.to_vec(),
        }
    }

    fn follow_address(&mut self, context: &Context<Self>) {
        const LINK: &str = "This link";
        let fragment = Fragment::current();
        match (fragment.route(), fragment.get("data")) {
            (Err(cause), _) => self.refuse(LINK, &cause),
            (Ok(route), None) => self.show(context, route),
            (Ok(route), Some(data)) => context
                .link()
                .send_future(async { Action::Open(LINK.into(), link::read(route, data).await) }),
        }
    }

    /// Shows a route and makes it a step in the browser's history.
    fn go(&mut self, context: &Context<Self>, route: Route) {
        // A frame's history is its parent's too.
        let is_new = !self.embedded && Fragment::current().route().as_ref() != Ok(&route);
        if let (true, Ok(history)) = (is_new, window().history()) {
            let address = link::href(&route);
            history
                .push_state_with_url(&JsValue::NULL, "", Some(&address))
                .ok();
        }
        self.show(context, route);
    }

    fn show(&mut self, context: &Context<Self>, route: Route) {
        self.docs = route.docs.is_some().then(|| route.clone());
        if self.docs.is_some() {
            return;
        }
        let catalogue = &context.props().catalogue;
        let route = match catalogue.resolve(route) {
            Ok(route) => route,
            Err(cause) => return self.refuse("This link", &cause),
        };
        let last = std::mem::replace(&mut self.route, route);
        if !self.route.edits_alike(&last) {
            let step = catalogue.step(&self.route);
            self.edits = Edits::starting_with(step.map_or(&[], |step| &step.edits));
        }
        if self.route.example != last.example {
            let example = self.route.example.as_ref();
            self.example = example.map_or(Vec::new(), |id| catalogue.inputs(id));
            self.load(context);
        }
    }

    fn open(&mut self, context: &Context<Self>, scene: Scene) -> Result<(), String> {
        context.props().catalogue.resolve(scene.route.clone())?;
        if scene.route.example.is_none() && scene.route.lesson.is_none() {
            self.own = scene.inputs;
        }
        self.go(context, scene.route);
        // A lesson's step brings edits of its own.
        if self.route.lesson.is_none() || !scene.edits.is_empty() {
            self.edits = Edits::starting_with(&scene.edits);
        }
        self.load(context);
        Ok(())
    }

    fn add(&mut self, context: &Context<Self>, side: Side, files: Vec<NamedBlob>) {
        // The user's files take the place of an example, and are never mixed with it.
        let mut inputs = self.scene().inputs;
        let added = files.into_iter();
        inputs.extend(added.map(|file| Input::new(side, &file.name, file.blob)));
        self.work_on(context, inputs);
    }

    fn paste(&mut self, context: &Context<Self>, side: Side, text: &str) {
        self.pastes += 1;
        let name = format!("pasted text {}", self.pastes);
        let blob = blob_of(text.as_bytes());
        self.add(context, side, vec![NamedBlob { name, blob }]);
    }

    fn keep(&mut self, context: &Context<Self>, wanted: impl Fn(&Input) -> bool) {
        let inputs = self.inputs().iter().filter(|input| wanted(input));
        self.work_on(context, inputs.cloned().collect());
    }

    fn work_on(&mut self, context: &Context<Self>, inputs: Vec<Input>) {
        self.own = inputs;
        self.edits = Edits::default();
        self.go(context, Route::default());
        self.load(context);
    }

    fn load(&mut self, context: &Context<Self>) {
        self.alerts.clear();
        self.awaits_files = false;
        self.progress = None;
        self.asked += 1;
        self.engine.load(self.inputs());
        let (revision, overview) = (self.asked, self.engine.overview());
        context
            .link()
            .send_future(async move { Action::Loaded(revision, overview.await) });
    }

    fn loaded(&mut self, revision: u32, overview: Result<Overview, String>) {
        if revision != self.asked {
            return;
        }
        self.revision = revision;
        self.progress = None;
        self.overview = Rc::new(overview.unwrap_or_else(|cause| {
            self.alerts.push(format!("Nothing can be shown: {cause}."));
            Overview::default()
        }));
    }

    /// The engine has unloaded these files, and its overview without them is on the way.
    fn forget(&mut self, files: &[Input], cause: Option<String>) {
        let mut ids: Vec<_> = files.iter().map(|file| file.id).collect();
        ids.sort_unstable();
        for inputs in [&mut self.own, &mut self.example] {
            inputs.retain(|input| ids.binary_search(&input.id).is_err());
        }
        let names = views::format::some_of(files.iter().map(|file| &*file.name));
        self.alerts.extend(match cause {
            _ if files.is_empty() => None,
            None => Some(format!("Cancelled: {names} not loaded.")),
            Some(cause) => Some(format!(
                "The worker stopped on {names} ({cause}). It was restarted with the other files."
            )),
        });
    }

    fn refuse(&mut self, what: &str, cause: &str) {
        self.alerts = vec![format!("{what} cannot be opened: {cause}.")];
    }
}

async fn receive(side: Side, files: Vec<NamedBlob>) -> Action {
    match &files[..] {
        [file] if saved::is_saved_work(&file.blob).await => {
            Action::Open(file.name.clone(), saved::read(&file.blob).await)
        }
        _ => Action::Add(side, files),
    }
}
