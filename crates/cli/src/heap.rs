//! Asks glibc for a heap in huge pages. Without them, large input spends long on page faults.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

const VARIABLE: &str = "GLIBC_TUNABLES";
/// The heap grows by 16 MiB, which huge pages can fill, and holds every block under 32 MiB.
const TUNABLES: &str =
    "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:glibc.malloc.mmap_threshold=33554432";

/// glibc reads its tunables only as a process starts, so this one starts again, unless some are set.
///
/// Another allocator would do too, but glibc's grows a large buffer without a second copy of it.
pub fn use_huge_pages() {
    if env::var_os(VARIABLE).is_none()
        && let Ok(program) = env::current_exe()
    {
        // This returns only if it fails, and then small pages will do.
        let _ = Command::new(program)
            .args(env::args_os().skip(1))
            .env(VARIABLE, TUNABLES)
            .exec();
    }
}
