//! Shows in the editor how the first index is getting on.

use std::sync::{Arc, Mutex, PoisonError};

use gen_lsp_types::{
    ProgressNotification, ProgressParams, ProgressToken, Request, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressCreateRequest, WorkDoneProgressEnd,
    WorkDoneProgressReport,
};
use serde::Serialize;

use super::transport::{notify, send};
use crate::workspace::{self, Update};

#[derive(Clone)]
pub struct Progress(Arc<Mutex<State>>);

#[derive(PartialEq, Eq)]
enum State {
    /// A server may send nothing before the client has said `initialized`.
    NotYetAllowed,
    Shown,
    Over,
}

impl Progress {
    pub fn new(can_be_shown: bool) -> Progress {
        Progress(Arc::new(Mutex::new(if can_be_shown {
            State::NotYetAllowed
        } else {
            State::Over
        })))
    }

    pub fn allow(&self) {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if *state == State::NotYetAllowed {
            *state = State::Shown;
            let params = WorkDoneProgressCreateParams { token: token() };
            send(lsp_server::Request::new(
                0.into(),
                WorkDoneProgressCreateRequest::METHOD.into(),
                params,
            ));
            let title = "Indexing".to_owned();
            report(WorkDoneProgressBegin { title, percentage: Some(0), ..Default::default() });
        }
    }

    pub fn show(&self, update: &Update) {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match update {
            Update::Progress(progress) if *state == State::Shown => {
                // Reading and linking each take about half of the time.
                let (stage, percentage) = match *progress {
                    workspace::Progress::Walking { .. } => ("looking for files", 0),
                    workspace::Progress::Reading { files_read, files_to_read } => {
                        ("reading", (50 * files_read / files_to_read) as u32)
                    }
                    workspace::Progress::Linking { .. } => ("linking calls", 50),
                };
                let (message, percentage) = (Some(stage.to_owned()), Some(percentage));
                report(WorkDoneProgressReport { message, percentage, cancellable: None });
            }
            Update::Ready(_) | Update::Failed(_) => {
                let earlier = std::mem::replace(&mut *state, State::Over);
                if earlier == State::Shown {
                    report(WorkDoneProgressEnd::default());
                }
            }
            _ => {}
        }
    }
}

fn report(value: impl Serialize) {
    let value = serde_json::to_value(value).expect("it is plain data");
    notify::<ProgressNotification>(ProgressParams { token: token(), value });
}

fn token() -> ProgressToken {
    ProgressToken::String("callscope/index".to_owned())
}
