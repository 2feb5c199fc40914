//! Which function was compiled, and which line of the user's called it.

use std::rc::Rc;

use serde::Deserialize;
use whymiss_model::{LibraryCall, paths};

pub const PYTHON: &str = "Python";
const RESUMED: &str = "torch_dynamo_resume_in_";

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Call {
    pub name: Rc<str>,
    /// Empty in a capture without IR.
    pub file: Rc<str>,
    pub line: u32,
    /// The package that has the function, if it is not the user's.
    pub library: Option<Rc<str>>,
    pub called_at: Option<Rc<str>>,
    /// These two are as in a [`Compile`](whymiss_model::Compile).
    pub era: u32,
    pub is_remembered: bool,
    /// The package and the function that the user called to get here.
    through: Option<[Rc<str>; 2]>,
}

pub struct Frame<'a> {
    pub name: &'a str,
    pub file: &'a str,
    pub line: u32,
    pub code: &'a str,
}

impl Call {
    /// From a place such as `train.py:3`.
    pub fn at(name: &str, place: &str) -> Self {
        let (file, line) = place
            .rsplit_once(':')
            .and_then(|(file, line)| Some((file, line.parse().ok()?)))
            .unwrap_or((place, 0));
        Self::of(&[Frame {
            name,
            file,
            line,
            code: "",
        }])
    }

    /// The last frame is the compiled function's.
    pub fn of(stack: &[Frame]) -> Self {
        let Some((own, callers)) = stack.split_last() else {
            return Self::default();
        };
        let library = package_of(own.file);
        let is_in_module = callers
            .last()
            .is_some_and(|it| it.file.ends_with("nn/modules/module.py"));
        // A module's forward is often compiled within a wrapper: torch's own, or a library's decorator.
        let is_wrapper = library.is_some_and(|it| it != PYTHON)
            && is_in_module
            && !own.name.starts_with(RESUMED);
        let user = callers
            .iter()
            .rposition(|it| package_of(it.file).is_none() && !it.file.starts_with('<'));
        // torch may leave out the innermost caller, so the last line counts only if it names the function.
        let user = user.filter(|&at| at + 1 < callers.len() || callers[at].code.contains(own.name));
        let entered = user.and_then(|at| {
            callers[at + 1..].iter().find_map(|it| {
                Some([
                    package_of(it.file).filter(|it| *it != "torch")?.into(),
                    it.name.into(),
                ])
            })
        });
        Self {
            name: if is_wrapper { "forward" } else { own.name }.into(),
            file: own.file.into(),
            line: own.line,
            library: library.map(Into::into),
            called_at: user.map(|at| format!("{}:{}", callers[at].file, callers[at].line).into()),
            through: entered,
            ..Self::default()
        }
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

    pub fn through(&self) -> Option<Rc<LibraryCall>> {
        self.through
            .clone()
            .map(|[package, call]| Rc::new(LibraryCall { package, call }))
    }
}

/// `None` for the user's own code.
pub fn package_of(file: &str) -> Option<&str> {
    let installed = file
        .rsplit_once("-packages")
        .and_then(|it| it.1.split(['/', '\\']).nth(1));
    let is_pythons = paths::file_name(paths::folder(file)).starts_with("python3");
    let is_torchs = ["torch/_dynamo/", "torch/nn/", "torch/optim/"]
        .iter()
        .any(|it| file.contains(it));
    installed
        .or(is_torchs.then_some("torch"))
        .or(is_pythons.then_some(PYTHON))
}
