use std::mem::replace;

/// Changes of one kind that come closer together than this are undone as one.
const PAUSE_MS: f64 = 800.0;
const MAX_STEPS: usize = 200;

/// A value with all its changes, each under a name such as "clear run A".
#[derive(Default)]
pub struct History<T> {
    pub current: T,
    past: Vec<(T, String)>,
    future: Vec<(T, String)>,
    last_typed_at: Option<f64>,
}

/// The changes that Undo and Redo would make.
#[derive(Clone, Default, PartialEq)]
pub struct Steps {
    pub undo: Option<String>,
    pub redo: Option<String>,
}

impl yew::html::ImplicitClone for Steps {}

impl<T: Default + PartialEq> History<T> {
    pub fn starting_with(current: T) -> Self {
        Self {
            current,
            ..Self::default()
        }
    }

    pub fn change(&mut self, value: T, name: String) {
        if value != self.current {
            self.past.drain(..self.past.len().saturating_sub(MAX_STEPS));
            self.past.push((replace(&mut self.current, value), name));
            self.future.clear();
            self.last_typed_at = None;
        }
    }

    /// As `change`, for a keystroke.
    pub fn type_in(&mut self, value: T, name: String, now_ms: f64) {
        let goes_on = self.last_typed_at.is_some_and(|at| now_ms - at < PAUSE_MS);
        match goes_on && self.steps().undo.as_ref() == Some(&name) {
            true => self.current = value,
            false => self.change(value, name),
        }
        self.last_typed_at = Some(now_ms);
    }

    pub fn undo(&mut self) {
        if let Some((value, name)) = self.past.pop() {
            self.future.push((replace(&mut self.current, value), name));
            self.last_typed_at = None;
        }
    }

    pub fn redo(&mut self) {
        if let Some((value, name)) = self.future.pop() {
            self.past.push((replace(&mut self.current, value), name));
        }
    }

    pub fn steps(&self) -> Steps {
        let [undo, redo] = [&self.past, &self.future].map(|it| Some(it.last()?.1.clone()));
        Steps { undo, redo }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keystrokes_are_undone_together_until_a_pause_or_another_field() {
        let mut history = History::starting_with(0);
        for (value, field, now_ms) in [
            (1, "A", 0.0),
            (2, "A", 100.0),
            (3, "A", 5000.0),
            (4, "B", 5100.0),
        ] {
            history.type_in(value, field.into(), now_ms);
        }
        for expected in [3, 2, 0] {
            history.undo();
            assert_eq!(history.current, expected);
        }
        assert_eq!(history.steps().undo, None);
    }

    #[test]
    fn a_change_ends_what_could_be_redone() {
        let mut history = History::starting_with(0);
        history.change(1, "add".into());
        history.undo();
        assert_eq!(history.steps().redo.as_deref(), Some("add"));
        history.change(2, "clear".into());
        assert_eq!(history.steps().redo, None);
    }
}
