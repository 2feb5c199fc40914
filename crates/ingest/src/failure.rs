//! What kind of failure an error from reading or writing a cache entry tells of.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    NoFilelock,
    NoBucketPackage,
    NotADirectory,
    NoSpace,
    NoPermission,
    NameTooLong,
    NoAccessTime,
    LockBusy,
    Unreachable,
    OverTwoGib,
    OutOfMemory,
    CompileOnlyClient,
    OtherCpu,
    Unimplemented,
    /// The file does not begin as the reader's compression does.
    OtherCompression,
    /// The file cannot be decompressed.
    Damaged,
    /// The back end cannot parse the executable.
    Unparsed,
    /// The back end failed to serialize the executable, and does not say why.
    Unserialized,
}

/// The first sign that fits wins: running out of memory while decompressing is no damage. One with
/// `&` fits an error that has both its phrases. All are in lower case, and unlikely in a path.
#[rustfmt::skip]
const SIGNS: &[(Failure, &[&str])] = &[
    (Failure::NoFilelock, &["please install&filelock"]),
    (Failure::NoBucketPackage, &["please install&etils", "fsspec should be installed"]),
    (Failure::NoBucketPackage, &["install gcsfs", "install s3fs", "install adlfs"]),
    (Failure::NoBucketPackage, &["no module named 'gcsfs'", "no module named 's3fs'"]),
    (Failure::NoBucketPackage, &["no module named 'fsspec'"]),
    (Failure::NotADirectory, &["fileexistserror", "notadirectoryerror"]),
    (Failure::NoSpace, &["[errno 28]", "no space left", "not enough space"]),
    (Failure::NoSpace, &["quota exceeded&disk", "file too large"]),
    (Failure::NoPermission, &["permissionerror", "permission denied", "permission_denied"]),
    (Failure::NoPermission, &["read-only file system", "forbidden:", "access denied"]),
    (Failure::NoPermission, &["does not have storage."]),
    (Failure::NoPermission, &["invalid credentials", "locate credentials"]),
    (Failure::NameTooLong, &["file name too long"]),
    (Failure::NoAccessTime, &["filenotfounderror&-atime", "no such file&-atime"]),
    (Failure::LockBusy, &["the file lock"]),
    (Failure::Unreachable, &["timeouterror", "timed out", "connectionerror", "connection reset"]),
    (Failure::Unreachable, &["cannot connect", "not connected"]),
    (Failure::Unreachable, &["stale file handle", "input/output error"]),
    (Failure::OverTwoGib, &["maximum protobuf size"]),
    (Failure::OverTwoGib, &["proto& 2gb", "proto& 2gib", "proto& 2 gb", "proto& 2 gib"]),
    (Failure::OutOfMemory, &["out of memory", "error_out_of_memory", "memoryerror", "bad_alloc"]),
    (Failure::OutOfMemory, &["enough memory", "allocate memory", "failed to allocate"]),
    (Failure::OutOfMemory, &["resource_exhausted&memory", "resource_exhausted&allocat"]),
    (Failure::CompileOnlyClient, &["must be constructed with a client"]),
    (Failure::CompileOnlyClient, &["compile-only client", "compile only client", "compileonly"]),
    (Failure::OtherCpu, &["target machine feature"]),
    (Failure::Unimplemented, &["unimplemented", "not implemented"]),
    (Failure::OtherCompression, &["incorrect header check", "unknown frame descriptor"]),
    (Failure::Damaged, &["zstderror", "while decompressing", "eoferror"]),
    (Failure::Unparsed, &["proto deserialization failed", "failed to parse"]),
    (Failure::Unserialized, &["proto serialization failed", "failed to serialize"]),
];

impl Failure {
    /// `None` for an error that is not known, of which nothing can be said with confidence.
    pub fn of(error: &str) -> Option<Self> {
        let error = error.to_ascii_lowercase();
        let fits = |sign: &&str| sign.split('&').all(|phrase| error.contains(phrase));
        let (failure, _) = SIGNS.iter().find(|(_, signs)| signs.iter().any(fits))?;
        Some(*failure)
    }
}
