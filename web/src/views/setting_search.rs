//! What the search of a what-if finds, for a name or for `name=value`.

use crate::prelude::*;

/// An edit that one click makes.
pub struct Offer {
    pub text: String,
    pub label: String,
    pub edit: Edit,
}

/// The usual settings and those that were edited.
pub fn usual(controls: &[Control], touched: &[Setting]) -> Vec<Control> {
    let is_usual = |it: &&Control| it.prominent || touched.contains(&it.setting);
    let listed = controls.iter().filter(is_usual).cloned();
    let others = touched.iter().filter_map(|it| unlisted(controls, it));
    listed.chain(others).collect()
}

pub fn search(controls: &[Control], edits: &[Edit], text: &str) -> (Vec<Control>, Vec<Offer>) {
    let (name, typed) = match text.split_once('=') {
        Some((name, value)) => (name.trim(), Some(value.trim())),
        None => (text, None),
    };
    let wanted = name.to_lowercase();
    let is_capitals = |byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_');
    let new = unlisted(controls, &Setting::Variable(name.into()))
        .filter(|_| !name.is_empty() && name.bytes().all(is_capitals));
    let is_named = |it: &&Control| it.setting.name().to_lowercase().contains(&wanted);
    let named = controls.iter().filter(is_named).cloned();
    let (mut fields, mut offers) = (new.into_iter().chain(named).collect_vec(), Vec::new());
    if let Some(typed) = typed {
        let text = |it: &Control| format!("{}={typed}", it.setting.name());
        let offer = |it| offer(text(&it), "Set".into(), it.setting, typed.into());
        offers.extend(fields.drain(..).map(offer));
    }
    let is_variable = |it: &&Control| matches!(it.setting, Setting::Variable(_));
    for holder in controls.iter().filter(is_variable) {
        let edited = edits.iter().find(|it| it.setting == holder.setting);
        let now = edited.map_or(&holder.value, |it| &it.value);
        let now = Vec::from_iter(now.iter().flat_map(|it| it.split_whitespace()));
        let is_wanted = |flag: &&str| flag.starts_with("--") && flag.contains(&wanted);
        let had = Vec::from_iter(now.iter().map(|it| flag_name(it)).filter(is_wanted));
        if typed.is_none() && !had.is_empty() && !fields.contains(holder) {
            fields.push(holder.clone());
        }
        let known = holder.flags.iter().map(String::as_str).filter(is_wanted);
        let flags = had.iter().copied().filter(|_| typed.is_some());
        let flags = flags.chain(known.filter(|it| !had.contains(it)));
        offers.extend(flags.map(|it| with_flag(&holder.setting, &now, it, typed)));
    }
    (fields, offers)
}

fn with_flag(holder: &Setting, now: &[&str], flag: &str, value: Option<&str>) -> Offer {
    let given = format!("{flag}={}", value.unwrap_or_default());
    let others = now.iter().copied().filter(|it| flag_name(it) != flag);
    let all = Vec::from_iter(others.chain([&*given]));
    let label = match all.len() > now.len() {
        true => format!("Add to {}", holder.name()),
        false => format!("Change in {}", holder.name()),
    };
    let text = given.trim_end_matches('=').into();
    offer(text, label, holder.clone(), all.join(" "))
}

fn offer(text: String, label: String, setting: Setting, value: String) -> Offer {
    let value = Some(value);
    let edit = Edit { setting, value };
    Offer { text, label, edit }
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
