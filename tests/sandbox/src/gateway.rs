//! A stand-in for Apache Knox in front of the real daemons: its paths, its basic authentication,
//! and its way of keeping DataNodes behind itself.

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

use crate::Hadoop;
use crate::proxy::{Server, forwarder};

pub const USER: &str = "operator";
pub const PASSWORD: &str = "open sesame";
const AUTHORIZATION: &str = "Basic b3BlcmF0b3I6b3BlbiBzZXNhbWU=";

struct Gateway {
    client: reqwest::Client,
    resource_manager: String,
    name_node: String,
    data_node: String,
    honours_do_as: bool,
}

/// Serves `/gateway/default/resourcemanager` and `/gateway/default/webhdfs`.
pub fn start(hadoop: &Hadoop, honours_do_as: bool) -> Result<Server> {
    let (resource_manager, name_node) = (hadoop.web_address(hadoop.active()?)?, hadoop.webhdfs()?);
    let data_node = format!("http://localhost:{}", hadoop.port("datanode.http.address")?);
    let gateway = Arc::new(Gateway { client: forwarder()?, resource_manager, name_node, data_node, honours_do_as });
    Server::start(
        Router::new()
            .fallback(async move |method, uri, headers, body| gateway.forward(method, uri, headers, body).await),
    )
}

impl Gateway {
    async fn forward(&self, method: Method, uri: Uri, mut headers: HeaderMap, body: Bytes) -> Response {
        if headers.remove(header::AUTHORIZATION).is_none_or(|given| given != AUTHORIZATION) {
            return StatusCode::UNAUTHORIZED.into_response();
        }
        let own = format!(
            "http://{}/gateway/default/",
            headers.remove(header::HOST).as_ref().and_then(|host| host.to_str().ok()).unwrap_or_default()
        );
        let routes = [
            ("resourcemanager/", format!("{}/ws/", self.resource_manager)),
            ("webhdfs/data/", format!("{}/", self.data_node)),
            ("webhdfs/", format!("{}/webhdfs/", self.name_node)),
        ];
        let path = uri.path().strip_prefix("/gateway/default/").unwrap_or_default();
        let Some(target) =
            routes.iter().find_map(|(start, server)| Some(format!("{server}{}", path.strip_prefix(start)?)))
        else {
            return StatusCode::NOT_FOUND.into_response();
        };
        let (do_as, others): (Vec<_>, Vec<_>) =
            uri.query().unwrap_or_default().split('&').partition(|pair| pair.starts_with("doAs="));
        let user = do_as.first().filter(|_| self.honours_do_as).map_or(USER, |pair| &pair["doAs=".len()..]);
        let mut query = others.join("&");
        if !path.starts_with("webhdfs/data/") {
            query = format!("user.name={user}&{query}");
        }
        let Ok(mut reply) =
            self.client.request(method, format!("{target}?{query}")).headers(headers).body(body).send().await
        else {
            return StatusCode::BAD_GATEWAY.into_response();
        };
        let location = reply.headers().get(header::LOCATION).and_then(|location| location.to_str().ok());
        if let Some(Ok(location)) = location
            .map(|location| location.replace(&format!("{}/", self.data_node), &format!("{own}webhdfs/data/")).parse())
        {
            reply.headers_mut().insert(header::LOCATION, location);
        }
        axum::http::Response::from(reply).map(Body::new)
    }
}
