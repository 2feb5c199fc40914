use whymiss_jax_program::is_users;

use crate::prelude::*;

cause! {
    id: "constant-changed",
    severity: Cause,
    title: "A constant changed",
    explanation: "Python scalars, static arguments and arrays that a function closes over are \
        baked into the program when it is traced.",
    fix: "Pass the value as an ordinary argument of the jitted function, rather than closing over \
        it or marking it static.",
    is_one_finding: true,
}

pub fn finding(change: &Change) -> Finding {
    let [a, b] = program_diff::values(change);
    // A random key is two numbers, of which one is the seed.
    CAUSE.finding(match &change.shape[..] {
        [] | [..=2] => format!("A constant that is baked into the program went from {a} to {b}."),
        [length] => format!(
            "An array of {length} elements that is baked into the program has other values."
        ),
        _ => format!(
            "A {} array that is baked into the program has other values.",
            change.shape.iter().join(" by ")
        ),
    })
}

/// The user cannot add an argument to a library's function, so a library has its own cure.
pub fn fit_advice(later: &JaxLookup, mut finding: Finding) -> Finding {
    const CURES: &[(&str, &str)] = &[
        (
            "numpyro/",
            "NumPyro bakes the model's data into its sampler. Make the data an argument with \
            MCMC(..., jit_model_args=True).",
        ),
        (
            "optax/",
            "Optax bakes its schedule and its hyperparameters into the step. Keep them the same in every \
            launch, or build the optimizer with optax.inject_hyperparams and a number as the rate, and \
            set opt_state.hyperparams[\"learning_rate\"] from the schedule outside jit.",
        ),
    ];
    if *finding.cause != CAUSE {
        return finding;
    }
    let (program, call) = (later.program(), later.inputs.compile.as_deref());
    let place = finding.evidence.first().and_then(|it| it.at.clone());
    let place = place.unwrap_or_default();
    let facts = later.parts.facts().into_iter();
    let sources = facts.flat_map(|it| &it.source_files).map(String::as_str);
    let files = Vec::from_iter(itertools::chain!(
        program.iter().flat_map(|it| it.libraries_at(&place)),
        [&*place],
        call.and_then(|it| it.function.defined_at.as_deref()),
        sources.filter(|it| it.contains("numpyro/infer/hmc")),
    ));
    // JAX keeps only the innermost frames, which may all be a library's.
    for evidence in &mut finding.evidence {
        if let Some(line) = call.and_then(|it| it.called_at.as_deref())
            && !evidence.at.as_deref().is_some_and(is_users)
        {
            evidence.at = Some(line.into());
        }
    }
    let is_in = |name: &str, file: &str| file.replace('\\', "/").contains(name) && !is_users(file);
    let is_involved = |package: &str| files.iter().any(|it| is_in(package, it));
    let cure = CURES.iter().find(|(package, _)| is_involved(package));
    finding.each(cure, |it, (_, cure)| it.advice(*cure))
}
