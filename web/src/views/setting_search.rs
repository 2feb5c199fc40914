//! What the search of a what-if finds, for a name or for `name=value`.

use whymiss_report::{Control, Edit, Setting};

#[derive(Default)]
pub struct Found {
    pub fields: Vec<Control>,
    pub offers: Vec<Offer>,
}

/// An edit that one click makes.
pub struct Offer {
    pub text: String,
    pub label: String,
    pub edit: Edit,
}

/// The usual settings and those that were edited.
pub fn usual(controls: &[Control], touched: &[Setting]) -> Found {
    let listed = controls
        .iter()
        .filter(|it| it.prominent || touched.contains(&it.setting));
    let others = touched.iter().filter_map(|it| unlisted(controls, it));
    Found {
        fields: listed.cloned().chain(others).collect(),
        offers: Vec::new(),
    }
}

pub fn search(controls: &[Control], edits: &[Edit], text: &str) -> Found {
    let (name, typed) = match text.split_once('=') {
        Some((name, value)) => (name.trim(), Some(value.trim())),
        None => (text, None),
    };
    let wanted = name.to_lowercase();
    let is_capitals = |byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_');
    let new = unlisted(controls, &Setting::Variable(name.into()))
        .filter(|_| !name.is_empty() && name.bytes().all(is_capitals));
    let named = controls
        .iter()
        .filter(|it| it.setting.name().to_lowercase().contains(&wanted));
    let mut found = Found {
        fields: new.into_iter().chain(named.cloned()).collect(),
        offers: Vec::new(),
    };
    if let Some(typed) = typed {
        let set = found.fields.drain(..).map(|it| Offer {
            text: format!("{}={typed}", it.setting.name()),
            label: "Set".into(),
            edit: Edit {
                setting: it.setting,
                value: Some(typed.into()),
            },
        });
        found.offers.extend(set);
    }
    for holder in controls
        .iter()
        .filter(|it| matches!(it.setting, Setting::Variable(_)))
    {
        let edited = edits.iter().find(|it| it.setting == holder.setting);
        let now = edited.map_or(&holder.value, |it| &it.value);
        let now = Vec::from_iter(now.iter().flat_map(|it| it.split_whitespace()));
        let is_wanted = |flag: &&str| flag.starts_with("--") && flag.contains(&wanted);
        let had = Vec::from_iter(now.iter().map(|it| flag_name(it)).filter(is_wanted));
        if typed.is_none() && !had.is_empty() && !found.fields.contains(holder) {
            found.fields.push(holder.clone());
        }
        let known = holder.flags.iter().map(String::as_str).filter(is_wanted);
        let flags = had.iter().copied().filter(|_| typed.is_some());
        let flags = flags.chain(known.filter(|it| !had.contains(it)));
        found
            .offers
            .extend(flags.map(|it| with_flag(holder, &now, it, typed)));
    }
    found
}

fn with_flag(holder: &Control, now: &[&str], flag: &str, value: Option<&str>) -> Offer {
    let given = format!("{flag}={}", value.unwrap_or_default());
    let others = now.iter().copied().filter(|it| flag_name(it) != flag);
    let all = Vec::from_iter(others.chain([&*given]));
    let verb = if all.len() > now.len() {
        "Add to"
    } else {
        "Change in"
    };
    Offer {
        text: given.trim_end_matches('=').into(),
        label: format!("{verb} {}", holder.setting.name()),
        edit: Edit {
            setting: holder.setting.clone(),
            value: Some(all.join(" ")),
        },
    }
}

fn flag_name(flag: &str) -> &str {
    flag.split('=').next().unwrap_or(flag)
}

fn unlisted(controls: &[Control], setting: &Setting) -> Option<Control> {
    let is_listed = controls.iter().any(|it| it.setting == *setting);
    (!is_listed).then(|| Control {
        setting: setting.clone(),
        value: None,
        choices: Vec::new(),
        flags: Vec::new(),
        prominent: false,
    })
}
