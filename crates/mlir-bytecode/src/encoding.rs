//! Where the references lie in the binary body of each kind of attribute and type.
//!
//! A body starts with a code for its kind, and a pattern describes the rest:
//!
//! | Pattern | Meaning |
//! |---|---|
//! | `A`, `T`, `S` | the index of an attribute, a type or a string |
//! | `O` | an attribute index that is flagged if present |
//! | `P` | a byte, then an attribute index unless the byte is zero |
//! | `v`, `b` | a number, a byte |
//! | `[...]` | a count, then that many of what is enclosed |
//! | `+` | string indices up to the end |
//! | `*` | no references up to the end |

use crate::cursor::Cursor;
use crate::error::{Cause, Error, Result};
use crate::module::{AttributeId, Reference, Span, StringId, Target, TypeId};

/// The dialects whose binary encodings are known. Any dialect may also use text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Builtin,
    Stablehlo,
    Mhlo,
    Chlo,
    Sdy,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sort {
    Attribute,
    Type,
}

impl Sort {
    pub fn name(self) -> &'static str {
        match self {
            Self::Attribute => "attribute",
            Self::Type => "type",
        }
    }
}

macro_rules! kinds {
    ($module:ident { $($code:literal $name:ident $pattern:literal,)* }) => {
        pub(crate) mod $module {
            $(pub const $name: u64 = $code;)*

            pub(super) fn pattern(code: u64) -> Option<&'static str> {
                match code {
                    $($name => Some($pattern),)*
                    _ => None,
                }
            }
        }
    };
}

kinds!(builtin_attribute {
    0 ARRAY "[A]",
    1 DICTIONARY "[AA]",
    2 STRING "S",
    3 TYPED_STRING "ST",
    4 SYMBOL "A",
    5 NESTED_SYMBOL "A[A]",
    6 TYPE "T",
    7 UNIT "",
    8 INTEGER "T*",
    9 FLOAT "T*",
    10 CALL_SITE "AA",
    11 FILE_POSITION "Avv",
    12 FUSED "[A]",
    13 FUSED_WITH_METADATA "[A]A",
    14 NAMED_LOCATION "AA",
    15 UNKNOWN_LOCATION "",
    16 DENSE_RESOURCE "Tv",
    17 DENSE_ARRAY "T*",
    18 DENSE_ELEMENTS "T*",
    19 DENSE_STRINGS "Tv+",
    20 SPARSE "TAA",
    21 DISTINCT "A",
    22 FILE_RANGE "A[v]",
    23 AFFINE_MAP "*",
    24 INTEGER_SET "*",
    25 STRIDED_LAYOUT "v[v]",
});

// The codes between and after these are floats, which have no payload.
kinds!(builtin_type {
    0 INTEGER "v",
    1 INDEX "",
    2 FUNCTION "[T][T]",
    9 COMPLEX "T",
    10 MEMREF "[v]TA",
    11 MEMREF_IN_SPACE "A[v]TA",
    12 NONE "",
    13 TENSOR "[v]T",
    14 ENCODED_TENSOR "A[v]T",
    15 TUPLE "[T]",
    16 UNRANKED_MEMREF "T",
    17 UNRANKED_MEMREF_IN_SPACE "AT",
    18 UNRANKED_TENSOR "T",
    19 VECTOR "[v]T",
    20 SCALABLE_VECTOR "[b][v]T",
    33 TOKEN "",
});

kinds!(stablehlo_attribute {
    1 CHANNEL_HANDLE "*",
    2 COMPARISON_DIRECTION "*",
    3 COMPARISON_TYPE "*",
    4 CONV "*",
    5 DOT "*",
    6 FFT_TYPE "*",
    7 GATHER "*",
    8 PRECISION "*",
    9 RNG_ALGORITHM "*",
    10 RNG_DISTRIBUTION "*",
    11 SCATTER "*",
    12 TRANSPOSE "*",
    13 BOUNDS "*",
    14 OUTPUT_OPERAND_ALIAS "*",
    15 DOT_ALGORITHM "TTT*",
    16 ACCURACY_MODE "*",
    17 ACCURACY "vvvA",
    18 REPLICA_GROUPS "A[A]",
    19 SUB_AXIS "*",
    20 AXIS_REFERENCE "SP",
    21 MESH_AXIS "Sv",
    22 MESH "AP",
});

kinds!(hlo_type {
    0 TOKEN "",
    1 FUTURE "[T]",
});

kinds!(sdy_attribute {
    0 MANUAL_AXES "[A]",
    1 MESH_AXIS "Sv",
    2 MESH "[A][v]",
    3 SUB_AXIS "vv",
    4 AXIS_REFERENCE "SO",
    5 DIMENSION_SHARDING "[A]bv",
    6 SHARDING "A[A][A]",
    7 SHARDINGS "[A]",
    8 DIMENSION_MAPPING "[v]",
    9 TENSOR_MAPPING "[A]",
    10 SHARDING_RULE "[v][A][A]*",
    11 AXIS_LIST "[A]",
    12 AXIS_LISTS "[A]",
    13 ALL_TO_ALL "[A]vv",
    14 ALL_TO_ALLS "[A]",
    15 UNREDUCED_SHARDING "A[A][A][A]",
    16 UNREDUCED_SHARDINGS "[A]",
    17 REDUCIBLE_SHARDING "A[A][A][A]v",
});

impl Family {
    pub fn of(dialect: &[u8]) -> Self {
        match dialect {
            b"builtin" => Self::Builtin,
            b"stablehlo" => Self::Stablehlo,
            b"mhlo" => Self::Mhlo,
            b"chlo" => Self::Chlo,
            b"sdy" => Self::Sdy,
            _ => Self::Other,
        }
    }

    /// StableHLO's code for an attribute that this dialect encodes just as StableHLO does.
    pub fn stablehlo_code(self, code: u64) -> Option<u64> {
        use stablehlo_attribute as hlo;
        match (self, code) {
            (Self::Stablehlo, _) | (Self::Mhlo, 1..=13) => Some(code),
            (Self::Mhlo, 16) => Some(hlo::OUTPUT_OPERAND_ALIAS),
            (Self::Mhlo, 17..=21) => Some(code - 1),
            (Self::Chlo, 0) => Some(hlo::COMPARISON_DIRECTION),
            (Self::Chlo, 1) => Some(hlo::COMPARISON_TYPE),
            _ => None,
        }
    }

    fn pattern(self, sort: Sort, code: u64) -> Option<&'static str> {
        match (sort, self, code) {
            (Sort::Attribute, Self::Builtin, _) => builtin_attribute::pattern(code),
            (Sort::Attribute, Self::Sdy, _) => sdy_attribute::pattern(code),
            (Sort::Attribute, Self::Mhlo, 0 | 14 | 15) => Some("*"),
            (Sort::Attribute, Self::Mhlo, 22) => Some("A[v]"),
            (Sort::Attribute, Self::Mhlo, 23) => Some("[v]O"),
            (Sort::Attribute, Self::Mhlo, 24) => Some("b[A]"),
            (Sort::Attribute, ..) => stablehlo_attribute::pattern(self.stablehlo_code(code)?),
            (Sort::Type, Self::Builtin, _) => builtin_type::pattern(code),
            (Sort::Type, Self::Stablehlo | Self::Mhlo, _) => hlo_type::pattern(code),
            (Sort::Type, ..) => None,
        }
    }
}

/// Finds the references in bodies, and checks them against the sizes of the tables.
pub(crate) struct Scanner<'r> {
    pub attributes: usize,
    pub types: usize,
    pub strings: usize,
    pub found: &'r mut Vec<Reference>,
}

impl Scanner<'_> {
    #[inline(always)]
    pub fn scan(
        &mut self,
        mut body: Cursor<'_>,
        sort: Sort,
        family: Family,
        dialect: &[u8],
    ) -> Result<Span> {
        let (start, first) = (body.offset(), self.found.len());
        let code = body.number()?;
        // An unknown kind is safe to copy only if it has no room for references.
        let pattern = family.pattern(sort, code).or(body.is_empty().then_some(""));
        let Some(pattern) = pattern else {
            let dialect = String::from_utf8_lossy(dialect).into_owned();
            return Err(Error::new(
                Cause::UnknownEncoding {
                    dialect,
                    what: sort.name(),
                    code,
                },
                start,
            ));
        };
        self.follow(pattern.as_bytes(), &mut body, start)?;
        body.finish()?;
        Ok(Span::new(first, self.found.len()))
    }

    #[inline(always)]
    fn follow(&mut self, mut pattern: &[u8], body: &mut Cursor<'_>, start: usize) -> Result<()> {
        while let Some(&step) = pattern.split_off_first() {
            match step {
                b'[' => {
                    let length = pattern.iter().take_while(|&&step| step != b']').count();
                    for _ in 0..body.count()? {
                        for &step in &pattern[..length] {
                            self.field(step, body, start)?;
                        }
                    }
                    pattern = &pattern[length + 1..];
                }
                b'+' => {
                    while !body.is_empty() {
                        self.field(b'S', body, start)?;
                    }
                }
                b'P' if body.byte()? == 0 => {}
                b'*' => drop(body.bytes(body.rest().len() as u64)?),
                _ => self.field(step, body, start)?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn field(&mut self, step: u8, body: &mut Cursor<'_>, start: usize) -> Result<()> {
        let before = body.offset();
        let target = match step {
            b'A' | b'P' => {
                Target::Attribute(AttributeId(body.index(self.attributes, "attribute")?))
            }
            b'T' => Target::Type(TypeId(body.index(self.types, "type")?)),
            b'S' => Target::String(StringId(body.index(self.strings, "string")?)),
            b'O' => match body.optional_index(self.attributes, "attribute")? {
                Some(index) => Target::OptionalAttribute(AttributeId(index)),
                None => return Ok(()),
            },
            b'b' => return body.byte().map(drop),
            _ => return body.number().map(drop),
        };
        whymiss_limits::MODULE_PARTS
            .check(self.found.len())
            .map_err(|limit| body.error(limit))?;
        self.found.push(Reference {
            bytes: Span::new(before - start, body.offset() - start),
            target,
        });
        Ok(())
    }
}
