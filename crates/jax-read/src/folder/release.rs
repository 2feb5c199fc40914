//! Which release wrote an entry. It does not say, but each release has defaults of its own.

use whymiss_jax_key::options::is_override;
use whymiss_jax_key::rules::Rules;
use whymiss_jax_options::restored;
use whymiss_release::Release;
use whymiss_xla_proto::{self as proto, CompileOptions, FieldChange, Schema};

/// An entry's options, with the jaxlibs whose defaults are nearest to them.
pub struct StoredOptions {
    /// As JAX gave them to the back end.
    pub options: CompileOptions,
    /// Oldest first.
    jaxlibs: Vec<Release>,
}

impl StoredOptions {
    pub fn of(stored: &CompileOptions) -> Self {
        let jaxlibs = stored.likely_releases();
        let options = restored(stored, &schema_of(&jaxlibs)).options;
        Self { options, jaxlibs }
    }

    pub fn schema(&self) -> Schema {
        schema_of(&self.jaxlibs)
    }

    /// Such as "0.6.0", or "0.4.32 to 0.4.34".
    pub fn span(&self) -> String {
        match &self.jaxlibs[..] {
            [first, .., last] => format!("{first} to {last}"),
            _ => self.schema().jaxlib().to_string(),
        }
    }

    pub fn may_share_release(&self, other: &Self) -> bool {
        self.jaxlibs.iter().any(|it| other.jaxlibs.contains(it))
    }

    /// Whether every release that fits clears this field before it hashes the options.
    pub fn clears(&self, field: &str) -> bool {
        let clears = |&jaxlib| Rules::of(jaxlib).clears(field);
        !self.jaxlibs.is_empty() && self.jaxlibs.iter().all(clears)
    }

    /// Across releases, without what merely follows from them.
    pub fn changes(&self, later: &Self) -> Vec<FieldChange> {
        let is_upgrade = !self.may_share_release(later);
        let schema = if is_upgrade { self } else { later }.schema();
        let mut changes = proto::diff(&self.options, &schema, &later.options, &later.schema());
        changes.retain(|it| !is_upgrade || is_override(&it.path));
        changes
    }
}

fn schema_of(jaxlibs: &[Release]) -> Schema {
    let newest = jaxlibs.last().copied();
    newest.map_or_else(Schema::newest, Schema::of)
}
