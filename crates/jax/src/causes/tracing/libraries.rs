//! What to do where a library makes the call or the value. A new cure is one row, with a trial.

use whymiss_model::Owner;
use whymiss_report::ChangeKind::*;

use self::Needs::*;
use crate::prelude::*;

/// The package, the kinds of change, what else must hold, and the remedy.
type Cure = (Text, &'static [ChangeKind], Needs, Text);
type Text = &'static str;

/// Keeps a cure to the case that it was tried on. A library has many ways to recompile.
enum Needs {
    Nothing,
    /// A trait of the leaf that changed.
    Trait(Text),
    /// The start of what the user called.
    Call(Text),
    /// That the shapes differ in their first size alone.
    BatchSize,
}

/// The first that fits is used.
#[rustfmt::skip]
const CURES: &[Cure] = &[
    ("optax", &[Object, Function], Trait("from optax"), "Make the optimizer once, and keep it. To change a rate, build it with \
        optax.inject_hyperparams, and set opt_state.hyperparams[\"learning_rate\"]."),
    ("equinox", &[Static], Trait("metadata"), "Keep that field the same, or declare it without static=True and store a jnp.asarray in it."),
    ("equinox", &[Static], Trait("number"), "eqx.filter_jit makes all but arrays static. Pass jnp.asarray(value) in place of the Python number. \
        If it sets a shape, round it to a few values instead."),
    ("flax", &[Static], Trait("from flax.nnx"), "NNX keeps plain attributes in the graph definition. Keep this one the same or, in a module \
        of your own, hold it in an nnx.Variable."),
    ("flax", &[Object, Static], Trait("from flax.training"), "A TrainState's apply_fn and a module's fields are static. Make the model once, and \
        change the state with state.replace(params=...)."),
    ("numpyro", &[Function, Object], Call("MCMC."), "Make one MCMC(..., jit_model_args=True), and call its run() with datasets of one shape."),
    ("keras", &[Function], Nothing, "Each new model, and each model.compile(), makes the jitted steps anew. Compile one model once, and change \
        a rate with model.optimizer.learning_rate.assign(). Where each must be new, only a persistent cache can help."),
    ("keras", &[Shape], BatchSize, "Keras compiles for each size of batch. Use a number of samples that batch_size divides, and pad what \
        you pass to predict() to one size."),
    ("orbax", &[Placement, WeakType], Nothing, "Orbax restores committed arrays. If this came from a checkpoint, start alike: make each Python \
        number a jnp array, and jax.device_put(state, device) before the first call."),
];

/// Gives the reason the cure for its library, if there is one.
pub fn fit(all: &Recompiles, reason: &mut Reason) {
    let series = || all.series.iter().filter(|it| it.kind == reason.kind);
    let has = |wanted: &str| series().flat_map(Series::leaves).any(|it| it.has(wanted));
    let through = all.first.through.as_deref();
    let is_involved = |package: &str| {
        through.is_some_and(|it| &*it.package == package)
            || all.first.function.owner == Owner::Library(package.into())
            || has(&format!("from {package}"))
            || function_has(all, &format!("beside {package}"))
    };
    let holds = |needs: &Needs| match *needs {
        Nothing => true,
        Trait(wanted) => has(wanted),
        Call(start) => through.is_some_and(|it| it.call.starts_with(start)),
        BatchSize => series().all(|it| {
            let arrays = it.leaves().filter_map(|leaf| leaf.array());
            arrays.map(|it| it.sizes().skip(1).join(",")).all_equal()
        }),
    };
    let fits = |(package, kinds, needs, _): &&Cure| {
        kinds.contains(&reason.kind) && is_involved(package) && holds(needs)
    };
    if let Some((.., remedy)) = CURES.iter().find(fits) {
        reason.finding.remedy = (*remedy).into();
    }
}

/// The library, and the user's call of it, if the function's leaf has this trait.
pub fn responsible<'a>(all: &'a Recompiles, wanted: &str) -> Option<(&'a str, &'a str)> {
    let through = all.first.through.as_ref()?;
    function_has(all, wanted).then_some((&through.package, &through.call))
}

/// What the user called, such as `lax.scan`, if JAX itself made the call for it.
pub fn call_of_jax(all: &Recompiles) -> Option<&str> {
    let through = all.first.through.as_ref()?;
    (&*through.package == "jax").then_some(&through.call)
}

pub fn function_has(all: &Recompiles, wanted: &str) -> bool {
    let mut function = all.first.signature.iter().flat_map(|it| it.leaves.first());
    function.any(|it| it.has(wanted))
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use whymiss_model::{Difference, LibraryCall, Plain, Value};

    use super::*;

    /// For a function that was compiled again within the user's call of a library.
    fn advice([package, call]: [&str; 2], kind: ChangeKind, values: [Value; 2]) -> String {
        let (package, call) = (package.into(), call.into());
        let compile = Compile {
            through: Some(Rc::new(LibraryCall { package, call })),
            signature: Some(Rc::default()),
            ..Compile::default()
        };
        let difference = Difference::stated("x", kind, values.map(Some));
        let mut all = Recompiles::starting_with(&compile, &compile);
        all.add(&compile, vec![difference]);
        let reason = crate::causes::tracing::reasons(&all).remove(0);
        reason.finding.remedy.text.to_string()
    }

    fn new_values(kind: ChangeKind, traits: &[&str]) -> [Value; 2] {
        ["#1", "#2"].map(|shown| {
            Value::Plain(Plain {
                kind,
                shown: shown.into(),
                digest: None,
                traits: traits.iter().map(|&it| it.into()).collect(),
            })
        })
    }

    #[test]
    fn only_a_batchs_size_is_blamed_on_keras() {
        let of = |shapes: [&str; 2]| {
            let arrays = shapes.map(|it| Value::Array(Array::parse(it)));
            advice(["keras", "Sequential.fit"], Shape, arrays)
        };
        assert!(of(["f32[8,5]", "f32[3,5]"]).contains("batch_size divides"));
        assert!(of(["f32[8,5]", "f32[8,7]"]).starts_with("Pad `x` to one shape"));
    }

    #[test]
    fn only_an_mcmc_is_told_to_jit_its_models_arguments() {
        let of = |call| advice(["numpyro", call], Function, new_values(Function, &[]));
        assert!(of("MCMC.run").contains("jit_model_args=True"));
        assert!(!of("SVI.run").contains("MCMC"));
    }

    #[test]
    fn only_a_train_state_is_told_to_replace_its_parameters() {
        let of = |kind, from| {
            advice(
                ["flax", "jit"],
                kind,
                new_values(kind, &["from flax", from]),
            )
        };
        assert!(of(Object, "from flax.training").contains("state.replace"));
        assert!(!of(Object, "from flax.nnx").contains("TrainState"));
        assert!(!of(Static, "field").contains("TrainState"));
    }
}
