use whymiss_ingest::failure::Failure::{self, *};

use super::errors::failed;
use crate::causes::logs::other_machine;
use crate::prelude::*;

cause! {
    id: "load-failed",
    severity: Cause,
    title: "The entry failed to load",
    explanation: "The key is right, but the entry could not be read or turned into an executable. \
        JAX logs that as a miss. A damaged file, a lack of memory or of rights, a busy lock, a \
        compile-only client and other known errors each get advice of their own.",
    fix: "If the error does not say what to fix, run again with \
        JAX_RAISE_PERSISTENT_CACHE_ERRORS=1 to see the traceback. Two runs with an empty directory \
        show whether only this entry is at fault.",
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    let error = lookup.ended_by(Why::LoadFailed)?;
    let known = Failure::of(error).and_then(|failure| match failure {
        Damaged => Some((
            "the file is damaged",
            "A job was killed while writing it, the disk was full, or two wrote at once.",
        )),
        OtherCompression => Some((
            "the file is not compressed as this process expects",
            "If Python 3.14 shares the directory with an older Python, the file is sound: one writes \
             zstd and the other zlib, under one key. Then run `pip install zstandard` under the \
             older Python, which gives it keys of its own. Otherwise the file is damaged, and has \
             to be removed.",
        )),
        Unparsed => Some((
            "the back end cannot parse the executable",
            "The file decompressed, so it is whole. Another build of jaxlib or of the plugin may \
             have written it: run twice with an empty directory, and if the second run hits, give \
             each build a directory of its own.",
        )),
        OutOfMemory => Some((
            "there was too little memory",
            "Keep the entry: nothing shows that it is damaged. Free memory on the device or the host \
             before this call, for example by compiling before the large arrays are made.",
        )),
        CompileOnlyClient => Some((
            "a compile-only client cannot load executables",
            "Keep the entry: it is sound. A process that compiles ahead of time, with no device, can \
             write entries but never load them. The job on the real devices can.",
        )),
        Unimplemented => Some((
            "this back end cannot load executables",
            "Removing the entry will not help. Use a release of jaxlib or of the plugin that can load \
             what it writes.",
        )),
        OtherCpu => Some(("it was compiled for another CPU", other_machine::CAUSE.fix)),
        NoPermission => Some((
            "access was denied",
            "Give this process the right to read the entry.",
        )),
        NoSpace => Some((
            "there is no room for its -atime file",
            "Make room on the cache directory's disk, or raise the quota. The entry can stay.",
        )),
        _ => None,
    });
    let mut finding = failed(&CAUSE, ["Reading", "JAX compiled again"], error, known);
    finding.remedy.steps = match Failure::of(error) {
        Some(Damaged) => vec![
            Step::Before(since(0, 4, 30), "JAX writes it anew by itself."),
            Step::Within(
                since(0, 4, 30),
                "delete the entry: JAX logs \"Writing\" but never replaces an existing file.",
            ),
        ],
        Some(NoPermission) => vec![Step::Within(
            since(0, 4, 31),
            "a read can also write an -atime file, and so need the right to write.",
        )],
        _ => Vec::new(),
    };
    Some(finding)
}
