//! An initialized server: what it offers, and which message goes where.

use std::path::PathBuf;

use anyhow::{Context, Result};
use gen_lsp_types::{
    self as lsp, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, InitializeResult, LspNotificationMethod, LspRequestMethod,
    ServerCapabilities, ServerInfo, TextDocumentContentChangeEvent, TextDocumentSyncKind,
    TextDocumentSyncOptions,
};
use lsp_server::{ErrorCode, Notification, Request};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::columns::Columns;
use super::documents::Documents;
use super::progress::Progress;
use super::requests::Question;
use super::{Configure, parse, refuse};
use crate::cancel::CancelToken;
use crate::report::tell;
use crate::serve::index::Index;

pub struct Server {
    index: Index,
    documents: Documents,
    progress: Progress,
}

/// The little that is read of the client's long description of itself. The rest may be as it likes.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Client {
    root_uri: Option<Url>,
    workspace_folders: Option<Vec<lsp::WorkspaceFolder>>,
    #[serde(default)]
    capabilities: Value,
}

impl Server {
    pub fn start(client: Client, configure: Configure<'_>) -> Result<(Server, InitializeResult)> {
        let root = client.root()?;
        let options = configure(&root)?;
        let columns = Columns::agreed_with(&client.capabilities);
        let documents = Documents::new(root, columns, options.index.unsaved.clone())?;
        let progress = Progress::new(client.capabilities["window"]["workDoneProgress"] == true);
        let shown = progress.clone();
        let index = Index::start(options, move |update| shown.show(update))?;
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        let server_info = Some(ServerInfo { name: "callscope".to_owned(), version });
        let result = InitializeResult { capabilities: capabilities(columns), server_info };
        Ok((Server { index, documents, progress }, result))
    }

    pub fn answer(&mut self, request: Request, cancel: &CancelToken) -> Result<Value> {
        use LspRequestMethod as Method;
        let call = Call { server: self, params: request.params, cancel };
        match Method::from(request.method.as_str()) {
            Method::TextDocumentPrepareCallHierarchy => call.to(Question::prepare_call_hierarchy),
            Method::CallHierarchyIncomingCalls => call.to(Question::incoming_calls),
            Method::CallHierarchyOutgoingCalls => call.to(Question::outgoing_calls),
            Method::TextDocumentPrepareTypeHierarchy => call.to(Question::prepare_type_hierarchy),
            Method::TypeHierarchySupertypes => call.to(Question::supertypes),
            Method::TypeHierarchySubtypes => call.to(Question::subtypes),
            Method::TextDocumentDefinition => call.to(Question::definition),
            Method::TextDocumentReferences => call.to(Question::references),
            Method::TextDocumentImplementation => call.to(Question::implementations),
            Method::WorkspaceSymbol => call.to(Question::workspace_symbols),
            other => refuse(ErrorCode::MethodNotFound, &format!("no method `{other}`")),
        }
    }

    /// A notification gets no answer, so a malformed one is told of on stderr.
    pub fn take_note(&mut self, Notification { method, params }: Notification) {
        if let Err(error) = self.apply(method.as_str().into(), params) {
            tell(&format!("{method}: {error}"));
        }
    }

    fn apply(&mut self, method: LspNotificationMethod<'_>, params: Value) -> Result<()> {
        match method {
            LspNotificationMethod::Initialized => self.progress.allow(),
            LspNotificationMethod::TextDocumentDidOpen => {
                let DidOpenTextDocumentParams { text_document } = parse(params)?;
                self.documents.set(&text_document.uri, Some(text_document.text));
            }
            LspNotificationMethod::TextDocumentDidChange => {
                use TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument as Whole;
                let DidChangeTextDocumentParams { text_document, mut content_changes } =
                    parse(params)?;
                let Some(Whole(whole)) = content_changes.pop() else {
                    return refuse(ErrorCode::InvalidParams, "a change must hold the whole text");
                };
                self.documents.set(&text_document.text_document_identifier.uri, Some(whole.text));
            }
            LspNotificationMethod::TextDocumentDidClose => {
                let DidCloseTextDocumentParams { text_document } = parse(params)?;
                self.documents.set(&text_document.uri, None);
            }
            _ => {}
        }
        Ok(())
    }
}

/// A request on its way to the function that answers it.
struct Call<'a> {
    server: &'a mut Server,
    params: Value,
    cancel: &'a CancelToken,
}

impl<'a> Call<'a> {
    fn to<Params: DeserializeOwned, Answer: Serialize>(
        self,
        answer: fn(Question<'a>, Params) -> Result<Answer>,
    ) -> Result<Value> {
        let (Server { index, documents, .. }, cancel) = (self.server, self.cancel);
        let params = parse(self.params)?;
        let analysis = index.current(documents.take_edited(), cancel)?;
        let answer = answer(Question { analysis, index, documents, cancel }, params)?;
        cancel.check()?;
        Ok(serde_json::to_value(answer)?)
    }
}

impl Client {
    /// Its first folder, or if it has none open, the working folder.
    fn root(&self) -> Result<PathBuf> {
        let first = self.workspace_folders.iter().flatten().map(|it| &it.uri).next();
        match first.or(self.root_uri.as_ref()) {
            Some(uri) => uri.to_file_path().ok().with_context(|| format!("{uri} is no folder")),
            None => Ok(std::env::current_dir()?),
        }
    }
}

fn capabilities(columns: Columns) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Full),
        ..TextDocumentSyncOptions::default()
    };
    ServerCapabilities {
        position_encoding: Some(columns.encoding()),
        text_document_sync: Some(sync.into()),
        call_hierarchy_provider: Some(true.into()),
        type_hierarchy_provider: Some(true.into()),
        definition_provider: Some(true.into()),
        references_provider: Some(true.into()),
        implementation_provider: Some(true.into()),
        workspace_symbol_provider: Some(true.into()),
        ..ServerCapabilities::default()
    }
}
