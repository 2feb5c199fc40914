use super::findings::{Findings, Of};
use super::{prelude::*, reply::Reply};
use crate::state::selection::rows;

pub fn view(overview: &Rc<Overview>, route: &Route, edit_count: usize) -> Html {
    let says_nothing =
        overview.findings.is_empty() && overview.verdict.is_none() && overview.headline.is_none();
    // Compiles and seconds or, where the evidence has only keys, whose they are.
    let headline = match (&overview.headline, &rows(overview).collect_vec()[..]) {
        (Some(headline), _) => headline.into(),
        (None, [] | [LookupRow { module: None, .. }]) => "Findings".into(),
        (None, [row]) => html! { <code>{row.module.as_deref()}</code> },
        (None, many) => format::count(many.len(), "program").into(),
    };
    let edits = format::count(edit_count, "edit");
    html! {
        <section class="answer panel" aria-label="Verdict">
            <div class="bar">
                <h2>{overview.verdict.map(verdict_badge)}<span class="subject">{headline}</span></h2>
                if says_nothing { {note("No findings. To see why a key changed, add the other run.")} }
                <Reply />
            </div>
            if edit_count > 0 {
                <div class="bar predicted">
                    {badge("accent", "What-if")}
                    {note(format!("The hash tree shows a rerun with {edits}. This answer is as recorded."))}
                    {button("Take the edits back", sends(Action::ResetEdits))}
                </div>
            }
            <Findings of={Of::All(overview.clone())} {route} />
        </section>
    }
}
