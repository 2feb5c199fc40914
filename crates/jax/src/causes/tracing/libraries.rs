//! What to do where a library makes the call or the value. A new cure is one row, with a trial.

use whymiss_model::Owner;
use whymiss_report::ChangeKind::*;

use crate::prelude::*;

/// The package, the kinds of change, a trait that the changed leaf needs, and the remedy.
type Cure = (Text, &'static [ChangeKind], Option<Text>, Text);
type Text = &'static str;

/// The first that fits is used.
#[rustfmt::skip]
const CURES: &[Cure] = &[
    ("optax", &[Object, Function], Some("from optax"), "Make the optimizer once, and keep it. To change a rate, build it with \
        optax.inject_hyperparams, and set opt_state.hyperparams[\"learning_rate\"]."),
    ("equinox", &[Static], Some("metadata"), "Keep that field the same, or declare it without static=True and store a jnp.asarray in it."),
    ("equinox", &[Static], Some("number"), "eqx.filter_jit makes all but arrays static. Pass jnp.asarray(value) in place of the Python number."),
    ("flax", &[Static], Some("from flax.nnx"), "NNX keeps plain attributes in the graph definition. Keep this one the same or, in a module \
        of your own, hold it in an nnx.Variable."),
    ("flax", &[Object, Static], Some("from flax"), "A TrainState's apply_fn and a module's fields are static. Make the model once, and \
        change the state with state.replace(params=...)."),
    ("numpyro", &[Function, Object], None, "Make one MCMC(..., jit_model_args=True), and call its run() with each dataset."),
    ("keras", &[Function], None, "Each model.compile() throws the jitted steps away. Call it once, and change a rate with \
        model.optimizer.learning_rate.assign()."),
    ("keras", &[Shape], None, "Keras compiles for each size of batch. Use a number of samples that batch_size divides, and pad what \
        you pass to predict() to one size."),
    ("orbax", &[Placement, WeakType], None, "Orbax restores committed arrays. If this came from a checkpoint, start alike: make each Python \
        number a jnp array, and jax.device_put(state, device) before the first call."),
];

/// Gives the reason the cure for its library, if there is one.
pub fn fit(all: &Recompiles, reason: &mut Reason) {
    let series = || all.series.iter().filter(|it| it.kind == reason.kind);
    let has = |wanted: &str| series().flat_map(Series::leaves).any(|it| it.has(wanted));
    let is_involved = |package: &str| {
        all.first.through.iter().any(|it| &*it.package == package)
            || all.first.function.owner == Owner::Library(package.into())
            || has(&format!("from {package}"))
            || function_has(all, &format!("beside {package}"))
    };
    let fits = |(package, kinds, wanted, _): &&Cure| {
        kinds.contains(&reason.kind) && is_involved(package) && wanted.is_none_or(has)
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

fn function_has(all: &Recompiles, wanted: &str) -> bool {
    let mut function = all.first.signature.iter().flat_map(|it| it.leaves.first());
    function.any(|it| it.has(wanted))
}
