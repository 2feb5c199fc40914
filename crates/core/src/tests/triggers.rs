//! Past the start of a file, only the lines that hold a trigger are parsed.

use super::*;

/// Whether the text would be parsed, and how many artefacts it holds.
fn far_into_a_file(text: &str) -> (bool, usize) {
    let found = read(Usage::default(), "a.log", text.into()).found;
    (
        whymiss_ingest::text::has_trigger(&READERS, text),
        found.len(),
    )
}

#[test]
fn what_is_stated_far_into_a_file_is_found() {
    let key = format!("jit_step-{}", "ab".repeat(32));
    for stated in [
        "JAX_ENABLE_X64=1",
        "JAX_ENABLE_X64: 1",
        "JAX_enable_x64=1",
        "PT_XLA_DEBUG    1",
        "setenv PT_XLA_DEBUG 1",
        "ENV JAX_PLATFORMS cpu",
        "| XLA_USE_BF16 | 1 |",
        "os.environ['TPU_MEGACORE'] = '1'",
        "LIBTPU_INIT_ARGS=--a=1",
        r"JAX\_ENABLE\_X64=1",
        "\x1b[1mJAX_ENABLE_X64\x1b[0m=1",
        "<b>JAX_ENABLE_X64</b>=1",
        "JAX version: 0.6.0",
        "JAX v0.6.0",
        "jax==0.6.0",
        "jax[cuda12]==0.6.0",
        "jax.__version__ = '0.6.0'",
        "jaxlib                                   0.6.0",
        "jaxlib                                   \x1b[36m0.6\x1b[0m.0",
        "jax-cuda12-plugin 0.6.0",
        "libtpu-nightly==0.1.5",
        "torch-xla @ https://example.org/torch_xla-2.6.0-cp310.whl",
        "Name: jax\nVersion: 0.6.0",
        "python train.py --nojax_enable_x64",
        "jax_enable_x64=True",
        "xla_cpu_enable_fast_math: true",
        &key,
        &format!("{}-cache", key.replace("jit_", "")),
    ] {
        let record = |line| serde_json::json!({"message": line}).to_string();
        let prefixed = |line| format!("[1,3]<stdout>:{line}");
        let labelled = |line| format!("[default0]:{line}\r");
        let wrappings: [&dyn Fn(_) -> String; 4] = [&str::to_owned, &record, &prefixed, &labelled];
        for wrap in wrappings {
            let text = stated.lines().map(wrap).collect::<Vec<_>>().join("\n");
            assert_eq!(far_into_a_file(&text), (true, 1), "{text:?}");
        }
    }
}

#[test]
fn a_trigger_in_a_loggers_name_or_in_prose_is_a_false_alarm() {
    for line in [
        "INFO:JAX.train:88: loss=0.1",
        "\x1b[32mINFO\x1b[0m \x1b[34mJAX\x1b[0m loss=0.1",
        "INFO:XLA_TRAIN:88: loss=0.1",
        "INFO JAX_train: loss=0.1",
        "INFO:jax:88: loss=0.1",
        "INFO:jax_train:88: loss=0.1",
        "INFO:jax._src.xla_bridge: loss=0.1",
        "INFO:torch_xla.core:88: loss=0.1",
        "step 3 of jit_step ran on TPU_0 with XLA_FLAGS as before, and a warm kv-cache",
    ] {
        let is_of_jax = line.contains("jax._src.") || line.starts_with("step 3");
        assert_eq!(
            far_into_a_file(line),
            (false, usize::from(is_of_jax)),
            "{line}"
        );
    }
}
