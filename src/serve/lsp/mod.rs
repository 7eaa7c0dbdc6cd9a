//! The Language Server Protocol: hierarchies, definitions and references for editors.
//!
//! One thread reads the messages, and another answers them in order. So a request sees exactly the
//! edits that came before it, and a cancellation can overtake the request that it is for.

mod columns;
mod documents;
mod progress;
mod requests;
mod server;
mod symbols;
mod transport;

use std::collections::HashMap;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow};
use lsp_server::{ErrorCode, Message, Request, RequestId, Response};
use serde_json::Value;

use super::Options;
use crate::cancel::{CancelToken, Cancelled};
use server::Server;

/// The options for the tree at a root, which the client names.
type Configure<'a> = &'a dyn Fn(&Path) -> Result<Options>;

enum Stage {
    Uninitialized,
    Running(Box<Server>),
    ShutDown,
}

/// A request that fails with a code of the protocol's own.
#[derive(Debug)]
struct Refusal(ErrorCode, String);

/// Answers until the client says `exit`, or standard input ends.
pub fn run(configure: Configure<'_>) -> Result<ExitCode> {
    let (pending, (sender, messages)) = (Pending::default(), mpsc::channel());
    let cancellable = pending.clone();
    std::thread::spawn(move || read_all(&sender, &cancellable));

    let mut stage = Stage::Uninitialized;
    for message in messages {
        match (message, &mut stage) {
            (Message::Request(request), _) => {
                let (id, cancel) = (request.id.clone(), pending.token(&request.id));
                let answer = AssertUnwindSafe(|| stage.answer(request, configure, &cancel));
                let failed = |_| refuse(ErrorCode::InternalError, "callscope met a bug");
                let response = respond(id.clone(), catch_unwind(answer).unwrap_or_else(failed));
                pending.lock().remove(&id);
                transport::send(response);
            }
            (Message::Notification(it), _) if it.method == "exit" => break,
            (Message::Notification(it), Stage::Running(server)) => server.take_note(it),
            _ => {}
        }
    }
    Ok(if matches!(stage, Stage::ShutDown) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Stage {
    fn answer(
        &mut self,
        request: Request,
        configure: Configure<'_>,
        cancel: &CancelToken,
    ) -> Result<Value> {
        cancel.check()?;
        match (&mut *self, request.method.as_str()) {
            (Stage::Uninitialized, "initialize") => {
                let (server, result) = Server::start(parse(request.params)?, configure)?;
                *self = Stage::Running(Box::new(server));
                Ok(serde_json::to_value(result)?)
            }
            (Stage::Uninitialized, _) => {
                refuse(ErrorCode::ServerNotInitialized, "initialize first")
            }
            (Stage::Running(_), "initialize") => {
                refuse(ErrorCode::InvalidRequest, "the server is initialized already")
            }
            (Stage::Running(_), "shutdown") => {
                *self = Stage::ShutDown;
                Ok(Value::Null)
            }
            (Stage::Running(server), _) => server.answer(request, cancel),
            (Stage::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server is shut down"),
        }
    }
}

fn read_all(messages: &Sender<Message>, pending: &Pending) -> io::Result<()> {
    let mut input = io::stdin().lock();
    while let Some(message) = transport::receive(&mut input)? {
        match &message {
            Message::Request(request) => _ = pending.token(&request.id),
            Message::Notification(it) if it.method == "$/cancelRequest" => {
                let id = serde_json::from_value::<RequestId>(it.params["id"].clone());
                id.ok().and_then(|id| pending.lock().get(&id).map(CancelToken::cancel));
            }
            _ => {}
        }
        _ = messages.send(message);
    }
    Ok(())
}

/// The requests that have been read and not answered.
#[derive(Clone, Default)]
struct Pending(Arc<Mutex<HashMap<RequestId, CancelToken>>>);

impl Pending {
    fn token(&self, id: &RequestId) -> CancelToken {
        self.lock().entry(id.clone()).or_default().clone()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<RequestId, CancelToken>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn respond(id: RequestId, result: Result<Value>) -> Response {
    let error = match result {
        Ok(value) => return Response { id, response_result: Ok(value) },
        Err(error) => error,
    };
    let code = match error.downcast_ref() {
        Some(&Refusal(code, _)) => code,
        None if error.is::<Cancelled>() => ErrorCode::RequestCanceled,
        None => ErrorCode::RequestFailed,
    };
    Response::new_err(id, code as i32, format!("{error:#}"))
}

fn parse<Params: serde::de::DeserializeOwned>(params: Value) -> Result<Params> {
    serde_json::from_value(params).or_else(|it| refuse(ErrorCode::InvalidParams, &it.to_string()))
}

fn refuse<T>(code: ErrorCode, message: &str) -> Result<T> {
    Err(anyhow!(Refusal(code, message.to_owned())))
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.1)
    }
}
