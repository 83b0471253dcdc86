//! The shared cache in an S3-compatible store.
//!
//! Requests go to the configured endpoint and nowhere else: no redirect is followed, no proxy is used, and credentials
//! come only from the environment, never from an instance's metadata service.

use std::time::Duration;
use std::{env, io};

use http_body_util::BodyExt;
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
};
use object_store::path::Path;
use object_store::{ClientOptions, ObjectStoreExt, RetryConfig};
use pollster::block_on;
use prismc_build::Remote;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

/// For connecting, and for the start of an answer.
const PATIENCE: Duration = Duration::from_secs(5);
const TRANSFER_TIME: Duration = Duration::from_secs(120);
const MAX_ENTRY_BYTES: u64 = 2 << 30;

pub struct Bucket {
    store: AmazonS3,
    prefix: String,
}

/// Blocks, since each request has a thread of its own.
#[derive(Clone, Debug)]
struct Transport(Agent);

impl Bucket {
    /// Makes no request.
    pub fn open(url: &str) -> Result<Self, String> {
        let malformed = || "the remote cache must be s3://BUCKET/PREFIX or http(s)://HOST/BUCKET/PREFIX".to_owned();
        let variable = |names: &[&str]| names.iter().find_map(|name| env::var(name).ok().filter(|it| !it.is_empty()));
        let (endpoint, path) = match url.split_once("://").filter(|_| !url.contains(['@', '?', '#'])) {
            Some(("s3", path)) => (variable(&["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"]), path),
            Some((scheme @ ("http" | "https"), rest)) => {
                let (host, path) = rest.split_once('/').ok_or_else(malformed)?;
                (Some(format!("{scheme}://{host}")), path)
            }
            _ => return Err(malformed()),
        };
        let (bucket, prefix) = path.split_once('/').unwrap_or((path, ""));
        let region = variable(&["AWS_REGION", "AWS_DEFAULT_REGION"]).unwrap_or("us-east-1".to_owned());
        let endpoint = endpoint.unwrap_or_else(|| format!("https://s3.{region}.amazonaws.com"));
        let address = format!("{}/{bucket}", endpoint.trim_end_matches('/'));
        if bucket.is_empty()
            || !address.parse::<ureq::http::Uri>().is_ok_and(|it| it.host().is_some_and(|it| !it.is_empty()))
        {
            return Err(malformed());
        }
        let (key, secret) = (variable(&["AWS_ACCESS_KEY_ID"]), variable(&["AWS_SECRET_ACCESS_KEY"]));
        if key.is_some() != secret.is_some() {
            return Err("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither".to_owned());
        }
        // Even empty keys keep the builder from looking for others.
        let builder = AmazonS3Builder::new()
            .with_skip_signature(key.is_none())
            .with_access_key_id(key.unwrap_or_default())
            .with_secret_access_key(secret.unwrap_or_default())
            .with_endpoint(endpoint)
            .with_region(region)
            .with_bucket_name(bucket)
            .with_retry(RetryConfig { max_retries: 0, ..RetryConfig::default() })
            .with_http_connector(Transport::new());
        let builder = variable(&["AWS_SESSION_TOKEN"]).into_iter().fold(builder, AmazonS3Builder::with_token);
        Ok(Self { store: builder.build().map_err(|cause| cause.to_string())?, prefix: prefix.to_owned() })
    }

    fn path(&self, name: &str) -> Path {
        format!("{}/{name}", self.prefix).into()
    }
}

impl Remote for Bucket {
    fn get(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        match block_on(async { self.store.get(&self.path(name)).await?.bytes().await }) {
            Ok(bytes) => Ok(Some(bytes.into())),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(cause) => Err(io::Error::other(cause)),
        }
    }

    fn put(&self, name: &str, bytes: Vec<u8>) -> io::Result<()> {
        block_on(self.store.put(&self.path(name), bytes.into())).map(drop).map_err(io::Error::other)
    }
}

impl Transport {
    fn new() -> Self {
        const CONNECTIONS: usize = 16;
        #[expect(deprecated, reason = "the provider with post-quantum key exchange is a large C library")]
        let tls =
            TlsConfig::builder().unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .tls_config(tls.root_certs(RootCerts::PlatformVerifier).build())
            .timeout_resolve(Some(PATIENCE))
            .timeout_connect(Some(PATIENCE))
            .timeout_recv_response(Some(PATIENCE))
            .timeout_recv_body(Some(TRANSFER_TIME))
            .timeout_send_body(Some(TRANSFER_TIME))
            .max_idle_connections(CONNECTIONS)
            .max_idle_connections_per_host(CONNECTIONS);
        Self(config.build().into())
    }
}

impl HttpConnector for Transport {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.clone()))
    }
}

#[async_trait::async_trait]
impl HttpService for Transport {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let failure = |cause| HttpError::new(HttpErrorKind::Unknown, cause);
        let (head, body) = request.into_parts();
        let body = body.collect().await?.to_bytes();
        let response = match body.is_empty() {
            true => self.0.run(ureq::http::Request::from_parts(head, ())),
            false => self.0.run(ureq::http::Request::from_parts(head, &body[..])),
        };
        let (head, body) = response.map_err(failure)?.into_parts();
        let bytes = body.into_with_config().limit(MAX_ENTRY_BYTES).read_to_vec().map_err(failure)?;
        Ok(HttpResponse::from_parts(head, bytes.into()))
    }
}
