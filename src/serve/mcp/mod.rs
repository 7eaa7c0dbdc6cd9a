//! The Model Context Protocol: a few [`tools`] for coding agents.

mod question;
mod tools;
mod transport;

use std::sync::Arc;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest,
    CustomResult, ErrorCode, Implementation, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use super::Options;
use super::index::Index;
use crate::cancel::CancelToken;
use crate::report::MAX_COMPACT_BYTES;
use tools::TOOLS;

const INSTRUCTIONS: &str = include_str!("../../../assets/mcp-instructions.txt");

/// Answers until standard input ends.
pub fn run(options: Options) -> Result<()> {
    let server = Server { index: Arc::new(Index::start(options, |_| {})?) };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    runtime.block_on(async {
        match server.serve(transport::Stdio::open()).await {
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            running => _ = running?.waiting().await?,
        }
        Ok(())
    })
}

struct Server {
    index: Arc<Index>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("callscope", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(tools::Entry::describe).collect()))
    }

    async fn call_tool(
        &self,
        CallToolRequestParams { name, arguments, .. }: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|it| it.name == name) else {
            return Err(ErrorData::invalid_params(format!("no tool is called `{name}`"), None));
        };
        let (index, cancel) = (self.index.clone(), CancelToken::default());
        let _stops_the_work = cancel.cancel_on_drop();
        let work = tokio::task::spawn_blocking(move || {
            (tool.call)(arguments.unwrap_or_default(), &index, &cancel)
        });
        // A failure is a result and no error of the protocol, so that the agent gets to read it.
        let result = match context.ct.run_until_cancelled(work).await {
            Some(Ok(Ok(text))) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Some(Ok(Err(error))) => {
                // It may repeat an argument, which may be of any length.
                let message = format!("{error:#}");
                let message = &message[..message.floor_char_boundary(MAX_COMPACT_BYTES)];
                CallToolResult::error(vec![ContentBlock::text(message)])
            }
            Some(Err(panic)) => return Err(ErrorData::internal_error(panic.to_string(), None)),
            None => return Err(ErrorData::internal_error("cancelled", None)),
        };
        Ok(result.into())
    }

    /// A request whose parameters do not fit its method arrives here too.
    async fn on_custom_request(
        &self,
        CustomRequest { method, .. }: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        Err(match method.as_str() {
            "tools/call" => ErrorData::invalid_params(
                "give a tool's `name`, and an object of `arguments`",
                None,
            ),
            _ => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, format!("no method `{method}`"), None),
        })
    }
}
