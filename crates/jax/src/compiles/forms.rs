//! A log gives one name to a function, to its gradient and to all lambdas. This tells them apart by
//! the outline of their arguments.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use whymiss_model::{Program, interned};

use crate::prelude::*;

pub fn guess(compiles: &mut [Compile]) {
    // With only the "Compiling" lines copied, no trace shows.
    let shows_traces = compiles.iter().any(|it| it.phases.trace_seconds.is_some());
    let (mut forms, mut functions) = (HashMap::new(), HashSet::new());
    for it in compiles.iter_mut().filter(|it| !it.is_operation()) {
        let arrays = it.signature.iter().flat_map(|it| it.arrays());
        let outline = Program::outline_of(arrays.map(|it| {
            let family = it.dtype.trim_end_matches(char::is_numeric);
            (family, it.sizes().count())
        }));
        let is_nameless = it.through.is_some()
            || (&*it.function.name == "<lambda>" && it.function.defined_at.is_none());
        // grad or vmap of a jitted function compiles it in other forms, without tracing it.
        let is_plain = !is_nameless && (it.phases.trace_seconds.is_some() || !shows_traces);
        let own = || (!is_plain).then(|| Rc::<str>::from(format!("{outline:x}")));
        let key = (it.function.name.clone(), outline);
        let known = forms.entry(key).or_insert_with(own);
        let form = match &it.called_at {
            Some(line) if is_nameless => Some(line.clone()),
            None if is_nameless && it.signature.is_none() => Some(it.id.0.to_string().into()),
            _ => known.clone().filter(|_| !is_plain),
        };
        if form.is_some() {
            Rc::make_mut(&mut it.function).form = form;
            it.function = interned(&mut functions, it.function.clone());
        }
    }
}
