use whymiss_jax_program::Profile;

use crate::compiles::passage::Passage;
use crate::prelude::*;

cause! {
    id: "large-constant",
    severity: Cause,
    title: "A large array is baked into the program",
    explanation: "An array that a jitted function closes over becomes a constant. It is copied, \
        hashed and folded at each compile, and stored in the entry. The seconds are those of the \
        whole compile.",
    fix: "Pass the array to the jitted function as an argument.",
}

const MIN_BYTES: u64 = 16 << 20;

pub fn detect(passage: &Passage, profile: Option<&Profile>) -> Option<Finding> {
    // A capture has only the text of a very large module.
    let printed = || {
        passage
            .lookup
            .inputs
            .printed
            .as_ref()?
            .parse()?
            .largest_omitted_constant()
    };
    let constant = profile.map_or_else(printed, |it| it.largest_constant.clone());
    let constant = constant.filter(|it| it.bytes >= MIN_BYTES)?;
    let (function, size) = (&passage.compile.function, constant.bytes >> 20);
    let finding = CAUSE.finding(format!(
        "{function} closes over an array of {size} MiB, which is baked into its program."
    ));
    Some(
        finding
            .seconds(Some(passage.seconds()))
            .program("constant", &constant.value_type)
            .at(constant.at.as_deref()),
    )
}
