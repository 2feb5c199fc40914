//! Every ceiling that whymiss puts on its input. The table in `docs/limits.md` is made from it.

const MIB: u64 = 1 << 20;

macro_rules! limits {
    ($($constant:ident $name:literal = $most:expr, $unit:literal, $applies_to:literal;)*) => {
        $(
            #[doc = $applies_to]
            pub const $constant: Limit =
                Limit { name: $name, most: $most, unit: $unit, applies_to: $applies_to };
        )*
        pub const ALL: &[Limit] = &[$($constant),*];
    };
}

limits! {
    FILE_SIZE "file size" = 640 * MIB, "bytes",
        "A file that is held in memory. Logs are streamed, and may be any size.";
    UNPACKED_SIZE "unpacked size" = 640 * MIB, "bytes",
        "All that is held in memory for one file or archive.";
    UNPACKED_TEXT_SIZE "unpacked text size" = 4096 * MIB, "bytes",
        "All that is streamed from one archive or compressed file.";
    COMPRESSION_RATIO "compression ratio" = 1_000, "times",
        "All that a file unpacks to, against the packed bytes that have been read of it.";
    REPETITION "repetition" = 400, "times",
        "Unpacked text that is parsed and adds nothing new, against the packed bytes that have been read.";
    RATIO_FLOOR "ratio floor" = MIB, "bytes",
        "For those two, a smaller file counts as this large. The files of run A, or of run B, share it.";
    LOADED_SIZE "loaded size" = 896 * MIB, "bytes",
        "All that is held in memory for the files of run A, or of run B. The bytes of equal files count once.";
    ARCHIVE_MEMBERS "archive members" = 500_000, "members",
        "One archive, with the archives inside it.";
    ARCHIVE_NESTING "archive nesting" = 6, "levels",
        "Archives and compression inside one another.";
    ARCHIVE_PROBLEMS "archive problems" = 1_000, "problems",
        "Those that are listed for one archive. The rest are counted.";
    MEMBER_HEADER "member header" = MIB, "bytes",
        "The long name and the other extensions that come before one member of a tar.";
    MEMBER_PATH "member path" = 4_096, "bytes",
        "The path of one member of an archive.";
    MEMBER_DEPTH "member depth" = 100, "levels",
        "The folders around one member of an archive.";
    JSON_SIZE "JSON size" = 32 * MIB, "bytes",
        "A config, a topology or another JSON document.";
    JSON_VALUES "JSON values" = 1_000_000, "values",
        "One JSON document, or the configuration of one Mosaic kernel.";
    LINE_LENGTH "line length" = 4 * MIB, "bytes",
        "One line of text.";
    KEPT_LINES "kept lines" = 384 * MIB, "bytes",
        "The lines of one text file that say something new, of each kind. Later ones are left out.";
    LOOKUPS_SIZE "lookups size" = 320 * MIB, "bytes",
        "The lookups of run A, or of run B: about 5 KiB each (8 KiB for PyTorch/XLA), and their flags. Later ones are left out, or list no flags.";
    HEADING_LINES "heading lines" = 10_000, "lines",
        "Between the tag of a PyTorch/XLA graph and its root hashes. Past that, the tag is taken for other text.";
    TRACE_RECORD "trace record" = 128 * MIB, "bytes",
        "One record of a torch.compile trace, of a kind that is read.";
    PICKLE_VALUES "pickle values" = 4_000_000, "values",
        "The hashed bytes of one torch.compile key.";
    PICKLE_DEPTH "pickle depth" = 200, "levels",
        "Values inside one another in those bytes.";
    STORED_PROGRAM_SIZE "stored program size" = 64 * MIB, "bytes",
        "The optimised program that is kept from one cache entry.";
    MAX_RIEGELI_SIZE "Riegeli size" = 512 * MIB, "bytes",
        "What the records of a GPU executable in one cache entry unpack to.";
    TEXT_IR_SIZE "text IR size" = 256 * MIB, "bytes",
        "A file of text IR.";
    TEXT_IR_LINES "text IR lines" = 2_000_000, "lines",
        "A file of text IR.";
    PASTED_IR_SIZE "pasted IR size" = 64 * MIB, "bytes",
        "All the text IR among the other lines of one file.";
    STATEMENT_LINES "statement lines" = 300, "lines",
        "One setting in a script or a dump, with its continuation lines.";
    STATEMENT_SIZE "statement size" = 65_536, "bytes",
        "One setting that runs over several lines, or is built from others.";
    SETTINGS "settings" = 1_000, "names",
        "The variables, or the options, that one text file sets.";
    REVERSED_LOG "reversed log" = 96 * MIB, "bytes",
        "The lines that are kept of a log that is not in order of time, to sort it.";
    MODULE_PARTS "module parts" = 12_000_000, "parts",
        "The operations, values, attributes, types, strings and references in one module.";
    LISTING_SIZE "listing size" = 256 * MIB, "bytes",
        "The text that a module is printed as. The rest is left out.";
    NAME_LENGTH "name length" = 512, "bytes",
        "The name of a dialect or an operation.";
    VERSION_LENGTH "version length" = 256, "bytes",
        "A package's version, with its suffix.";
    LINK_LENGTH "link length" = 65_536, "characters",
        "A link that the page makes or opens. Larger work is saved as a file.";
    REGION_DEPTH "region depth" = 200, "levels",
        "Regions inside one another in a module.";
    ATTRIBUTE_DEPTH "attribute depth" = 200, "levels",
        "Attributes and types inside one another in a module.";
    MESSAGE_DEPTH "message depth" = 64, "levels",
        "Messages inside one another in a proto.";
    PROTO_SIZE "proto size" = 256 * MIB, "bytes",
        "One HLO module, or one set of compile options.";
    PROTO_FIELDS "proto fields" = 2_000_000, "fields",
        "The fields of one message in a proto, or the instructions of one HLO module.";
    FLAG_COUNT "flag count" = 10_000, "flags",
        "The flags of one variable in a config, or its added prefixes.";
    FLAGS_LENGTH "flags length" = 131_072, "bytes",
        "A value of XLA_FLAGS whose effect on the compile options is worked out.";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub name: &'static str,
    pub most: u64,
    pub unit: &'static str,
    pub applies_to: &'static str,
}

impl Limit {
    pub fn check(&'static self, amount: impl TryInto<u64>) -> Result<(), Exceeded> {
        match amount.try_into() {
            Ok(amount) if amount <= self.most => Ok(()),
            _ => Err(Exceeded(self)),
        }
    }

    /// The ceiling with its unit, such as "4 MiB".
    pub fn amount(&self) -> String {
        if self.unit == "bytes" && self.most.is_multiple_of(MIB) {
            format!("{} MiB", self.most / MIB)
        } else {
            format!("{} {}", self.most, self.unit)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("over the \"{}\" limit of {}", .0.name, .0.amount())]
pub struct Exceeded(pub &'static Limit);

/// Holds the first value in `text` to [`JSON_VALUES`]. Parsed, a value takes up to 100 times its text.
pub fn check_json(text: &[u8]) -> Result<(), Exceeded> {
    if JSON_VALUES.check(text.len()).is_ok() {
        return Ok(());
    }
    let (mut values, mut depth, mut is_quoted) = (1_u64, 0_u64, false);
    let mut bytes = text.iter();
    while let Some(byte) = bytes.next() {
        match (byte, is_quoted) {
            (b'"', _) => is_quoted = !is_quoted,
            (b'\\', true) => _ = bytes.next(),
            (b',', false) => values += 1,
            (b'[' | b'{', false) => (values, depth) = (values + 1, depth + 1),
            (b']' | b'}', false) if depth <= 1 => break,
            (b']' | b'}', false) => depth -= 1,
            _ => {}
        }
        JSON_VALUES.check(values)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_json_value_counts_and_not_its_strings() {
        let many = "0,".repeat(JSON_VALUES.most as usize);
        let check = |text: String| check_json(text.as_bytes());
        assert_eq!(check(format!("[[{many}")), Err(Exceeded(&JSON_VALUES)));
        assert_eq!(check(format!(r#"["\"{many}"]"#)), Ok(()));
        assert_eq!(check(format!("{{}}\n[{many}")), Ok(()));
    }

    #[test]
    fn a_refusal_names_the_limit() {
        assert_eq!(LINE_LENGTH.check(LINE_LENGTH.most), Ok(()));
        let refusal = LINE_LENGTH.check(LINE_LENGTH.most + 1).unwrap_err();
        assert_eq!(
            refusal.to_string(),
            "over the \"line length\" limit of 4 MiB"
        );
    }
}
