//! How the flags of two runs differ, name by name, and by which route each reaches the key.

use std::collections::BTreeMap;

use whymiss_jax_key::flag_reasons::{fields_set_by, leaked_fields};
use whymiss_jax_key::flags::{GivenFlag, Origin};

use crate::prelude::*;

const MAX_SHOWN: usize = 6;

pub struct FlagCase<'c, 'a> {
    pub case: &'c mut Case<'a>,
    pub changes: Vec<FlagChange<'a>>,
    /// Whether the digests of the flags differ, although no change below accounts for that.
    pub is_unexplained: bool,
}

/// Every use of one flag name in each run.
pub struct FlagChange<'a> {
    pub uses: [Vec<&'a GivenFlag>; 2],
    pub route: Route,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// The hashed text of a variable differs.
    Text,
    /// A hashed command-line argument differs.
    Argument,
    /// The same texts come in another order, which changes a compile option.
    Order,
    /// They come in another order, and nothing in the key shows it.
    UnhashedOrder,
    /// The flag is excluded, but changes a compile option.
    Leak,
    Excluded,
}

impl<'c, 'a> FlagCase<'c, 'a> {
    pub fn new(case: &'c mut Case<'a>) -> Self {
        let digests_differ = case.settle(entry::FLAGS);
        let mut by_name: BTreeMap<String, [Vec<&GivenFlag>; 2]> = BTreeMap::new();
        for (side, flags) in case.both(|it| &it.flags).into_iter().flatten().enumerate() {
            for flag in flags {
                by_name.entry(flag.plain_name()).or_default()[side].push(flag);
            }
        }
        let changed = by_name.into_values().filter(|[a, b]| texts(a) != texts(b));
        let change = |uses| FlagChange {
            route: route(case, &uses),
            uses,
        };
        let changes: Vec<_> = changed.map(change).collect();
        let explains =
            |it: &FlagChange| matches!(it.route, Route::Text | Route::Argument | Route::Order);
        let is_unexplained = digests_differ && !changes.iter().any(explains);
        Self {
            case,
            changes,
            is_unexplained,
        }
    }

    /// Notes the excluded flags that differ, or else the order of the flags.
    pub fn note_ignored(&mut self) {
        let excluded = self.changes.iter().filter(|it| it.route == Route::Excluded);
        let ignored = excluded.map(|it| ValueChange::new("excluded flag", it.values()));
        self.case.ignored.extend(ignored);
        let given = self.case.both(|it| &it.flags);
        let given = given.map(|both| both.map(|flags| joined(&Vec::from_iter(flags))));
        if let Some(values) = given.filter(|[a, b]| a != b && self.case.ignored.is_empty()) {
            self.case.ignore("order of the flags", values);
        }
    }

    /// One finding for the changes that a cause `claims`. `summary` is given the flags' names.
    pub fn claim(
        &mut self,
        cause: &'static Cause,
        claims: fn(&FlagChange) -> bool,
        summary: fn(String) -> String,
    ) -> Option<Finding> {
        let own: Vec<_> = self.changes.extract_if(.., |it| claims(it)).collect();
        own.first()?;
        let names = words::list(own.iter().map(|it| any(&it.uses).name()), 3);
        let finding = cause.finding(summary(names)).entry(entry::FLAGS);
        let finding = finding.each(own.iter().take(MAX_SHOWN), |all, it| it.shown_in(all));
        let case = &mut *self.case;
        let set_by = |it: &FlagChange| case.parts().map(|side| fields_set_by(any(&it.uses), side));
        let set = own.iter().flat_map(set_by).concat();
        if case.fields.is_none() && !set.is_empty() && case.settle(entry::OPTIONS) {
            return Some(finding.consequence(
                "compile_options differs, since XLA copies flags into it; its digest cannot show \
                 whether that is all",
            ));
        }
        let fields = case.take_fields(|field| set.contains(&field.name.as_str()));
        Some(with_consequences(finding, &fields))
    }
}

impl FlagChange<'_> {
    pub fn keeps_its_meaning(&self) -> bool {
        meaning(&self.uses[0]) == meaning(&self.uses[1])
    }

    pub fn shown_in(&self, finding: Finding) -> Finding {
        match &any(&self.uses).origin {
            Origin::Log => finding.setting("flag", self.values()),
            origin => finding.setting(&origin.to_string(), self.values()),
        }
    }

    fn values(&self) -> [Option<String>; 2] {
        self.uses.each_ref().map(|it| joined(it))
    }
}

fn route(case: &Case, uses: &[Vec<&GivenFlag>; 2]) -> Route {
    let (flag, parts) = (any(uses), case.parts());
    let is_hashed = |side: usize| uses[side].iter().any(|it| it.is_hashed(parts[side].rules));
    let moves_options = |fields: Vec<&str>| match &case.fields {
        Some(changed) => changed.iter().any(|it| fields.contains(&it.name.as_str())),
        None => !fields.is_empty() && case.is_open(entry::OPTIONS),
    };
    let [mut a, mut b] = uses.each_ref().map(|it| texts(it));
    if !parts[1].rules.has(Rule::GroupsFlags) {
        a.sort_unstable();
        b.sort_unstable();
    }
    match is_hashed(0) || is_hashed(1) {
        false if moves_options(leaked_fields(flag, parts[1])) => Route::Leak,
        false => Route::Excluded,
        true if a == b && moves_options(fields_set_by(flag, parts[1])) => Route::Order,
        true if a == b => Route::UnhashedOrder,
        true if flag.origin.is_argument() => Route::Argument,
        true => Route::Text,
    }
}

pub fn any<'a>([a, b]: &[Vec<&'a GivenFlag>; 2]) -> &'a GivenFlag {
    b.first().unwrap_or_else(|| &a[0])
}

pub fn texts<'a>(flags: &[&'a GivenFlag]) -> Vec<&'a str> {
    flags.iter().map(|flag| flag.text.as_str()).collect()
}

fn joined(flags: &[&GivenFlag]) -> Option<String> {
    (!flags.is_empty()).then(|| texts(flags).join(" "))
}

/// The value that wins, in one spelling.
fn meaning(flags: &[&GivenFlag]) -> Option<String> {
    let value = flags.last()?.value().unwrap_or("true");
    let value = value.trim_matches(['"', '\'']);
    Some(match (&*value.to_lowercase(), value.parse::<f64>()) {
        ("true", _) => "1".into(),
        ("false", _) => "0".into(),
        (_, Ok(number)) if value.len() < 16 => number.to_string(),
        _ => value.to_owned(),
    })
}
