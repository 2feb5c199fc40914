//! Which function was compiled, and which line of the user's called it.

use crate::prelude::*;

pub const PYTHON: &str = "Python";
const RESUMED: &str = "torch_dynamo_resume_in_";
const TORCHS_FOLDERS: [&str; 3] = ["torch/_dynamo/", "torch/nn/", "torch/optim/"];

#[derive(Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct Call {
    pub name: Rc<str>,
    /// Empty in a capture without IR.
    pub file: Rc<str>,
    pub line: u32,
    /// The package that has the function, if it is not the user's.
    pub library: Option<Rc<str>>,
    pub called_at: Option<Rc<str>>,
    /// These two are as in a [`Compile`].
    pub era: u32,
    pub is_remembered: bool,
    /// The package and the function that the user called to get here.
    pub through: Option<[Rc<str>; 2]>,
}

#[derive(Deserialize)]
pub struct Frame {
    name: String,
    /// The number that the trace gave it.
    filename: u32,
    line: Option<u32>,
    /// The text of that line.
    loc: Option<String>,
}

impl Call {
    pub fn new(name: &str, file: &str, line: u32) -> Self {
        Self {
            name: name.into(),
            file: file.into(),
            line,
            library: package_of(file).map(Into::into),
            ..Self::default()
        }
    }

    /// The last frame is the compiled function's.
    pub fn of(stack: &[Frame], files: &HashMap<u32, String>) -> Option<Self> {
        let file = |it: &Frame| files.get(&it.filename).map_or("", |it| it);
        let (own, callers) = stack.split_last()?;
        let mut call = Self::new(&own.name, file(own), own.line.unwrap_or(0));
        // A module's forward is often compiled within a wrapper: torch's own, or a library's decorator.
        let is_module = |it| file(it).ends_with("nn/modules/module.py");
        let is_of_library = call.library.as_deref().is_some_and(|it| it != PYTHON);
        if is_of_library && callers.last().is_some_and(is_module) && call.resumed().is_none() {
            call.name = "forward".into();
        }
        let is_users = |it| package_of(file(it)).is_none() && !file(it).starts_with('<');
        if let Some(at) = callers.iter().rposition(is_users)
            && let [user, entered @ ..] = &callers[at..]
            // torch may leave out the innermost caller, so the last line counts only if it names the function.
            && (!entered.is_empty() || user.loc.as_ref().is_some_and(|it| it.contains(&own.name)))
        {
            call.called_at = Some(format!("{}:{}", file(user), user.line.unwrap_or(0)).into());
            call.through = entered.iter().find_map(|it| {
                let package = package_of(file(it)).filter(|it| *it != "torch")?;
                Some([package, &it.name].map(Into::into))
            });
        }
        Some(call)
    }

    /// The function that goes on in this frame after a graph break.
    pub fn resumed(&self) -> Option<&str> {
        Some(self.name.strip_prefix(RESUMED)?.rsplit_once("_at_")?.0)
    }

    pub fn place(&self) -> Option<Rc<str>> {
        match (&*self.file, self.line) {
            ("", _) => None,
            (file, 0) => Some(file.into()),
            (file, line) => Some(format!("{file}:{line}").into()),
        }
    }
}

/// `None` for the user's own code.
fn package_of(file: &str) -> Option<&str> {
    let installed = file.rsplit_once("-packages");
    let package = installed.and_then(|it| it.1.split(['/', '\\']).nth(1));
    let is_torchs = TORCHS_FOLDERS.iter().any(|it| file.contains(it));
    let is_pythons = paths::file_name(paths::folder(file)).starts_with("python3");
    let package = package.or(is_torchs.then_some("torch"));
    package.or(is_pythons.then_some(PYTHON))
}
