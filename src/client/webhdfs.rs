//! The few file operations that a submission needs, on whichever NameNode is active.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use reqwest::Method;
use serde::de::DeserializeOwned;
use url::Url;

use super::http::{Call, if_found};
use super::{Http, LocalFile};
use crate::hadoop::addresses::Address;
use crate::hadoop::path::{Done, FileStatus, Home, Listing, OneStatus, Page};
use crate::hadoop::reply::{Fault, Reply};
use crate::hadoop::token::{HDFS_KIND, Token, TokenReply};

const NAME_NODE_DEADLINE: Duration = Duration::from_secs(10);
const TRANSFER_DEADLINE: Duration = Duration::from_secs(60);

pub struct WebHdfs {
    http: Http,
    addresses: Vec<Address>,
    /// The NameNode that last answered.
    preferred: AtomicUsize,
}

/// Who may read a new file, and enter the folders that are made for it.
#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    Owner,
    Anyone,
}

enum Content<'a> {
    Bytes(&'a [u8]),
    File(&'a LocalFile),
}

struct Operation<'a> {
    method: Method,
    name: &'static str,
    user: &'a str,
    path: &'a str,
    parameters: &'a [(&'a str, &'a str)],
}

impl WebHdfs {
    pub fn new(http: Http, addresses: Vec<Address>) -> Self {
        Self { http, addresses, preferred: AtomicUsize::new(0) }
    }

    pub async fn status(&self, user: &str, path: &str) -> Result<Option<FileStatus>, Fault> {
        let found = self
            .json::<OneStatus>(Operation { method: Method::GET, name: "GETFILESTATUS", user, path, parameters: &[] })
            .await;
        Ok(if_found(found)?.map(|found| found.status))
    }

    /// Asks the first NameNode alone, so that a standby says so.
    pub async fn probe(&self, user: &str) -> Result<(), Fault> {
        let operation = Operation { method: Method::GET, name: "GETFILESTATUS", user, path: "/", parameters: &[] };
        let Some(address) = self.addresses.first() else { return Ok(()) };
        self.call(address, &operation).read::<OneStatus>().await.map(drop)
    }

    /// The home folder of whoever HDFS takes the caller for; `None` if a gateway does not pass this on.
    pub async fn home(&self, user: &str) -> Result<Option<String>, Fault> {
        match self
            .json::<Home>(Operation { method: Method::GET, name: "GETHOMEDIRECTORY", user, path: "/", parameters: &[] })
            .await
        {
            Err(fault @ (Fault::Refused { .. } | Fault::NotFound(_))) if !fault.is_about_identity() => Ok(None),
            home => home.map(|home| Some(home.path)),
        }
    }

    /// By default WebHDFS would give a token for itself, which only the caller may renew.
    pub async fn token(&self, user: &str, renewer: &str, service: &str) -> Result<Token, Fault> {
        let parameters = &[("renewer", renewer), ("kind", HDFS_KIND), ("service", service)];
        self.json::<TokenReply>(Operation {
            method: Method::GET,
            name: "GETDELEGATIONTOKEN",
            user,
            path: "/",
            parameters,
        })
        .await?
        .into_token()
    }

    pub async fn list(&self, user: &str, path: &str) -> Result<Vec<FileStatus>, Fault> {
        let found = self
            .json::<Listing>(Operation { method: Method::GET, name: "LISTSTATUS", user, path, parameters: &[] })
            .await;
        Ok(if_found(found)?.map(|listing| listing.statuses.entries).unwrap_or_default())
    }

    /// The first entries, by default 1,000, however many the folder has.
    pub async fn first_page(&self, user: &str, path: &str) -> Result<Vec<FileStatus>, Fault> {
        let operation = Operation { method: Method::GET, name: "LISTSTATUS_BATCH", user, path, parameters: &[] };
        Ok(self.json::<Page>(operation).await?.page.partial_listing.statuses.entries)
    }

    /// Deletes a file, or a folder with all that is in it. One that is not there is no error.
    pub async fn delete(&self, user: &str, path: &str) -> Result<(), Fault> {
        let parameters = &[("recursive", "true")];
        self.json::<Done>(Operation { method: Method::DELETE, name: "DELETE", user, path, parameters }).await.map(drop)
    }

    pub async fn read(&self, user: &str, path: &str) -> Result<Vec<u8>, Fault> {
        Ok(self.open(user, path).await?.any_type().send().await?.expect(&[200])?.body)
    }

    pub(super) async fn open(&self, user: &str, path: &str) -> Result<Call<'_>, Fault> {
        self.transfer(Operation { method: Method::GET, name: "OPEN", user, path, parameters: &[] }).await
    }

    /// Makes `path` exist, readable by `user` alone. Its name must follow from its content: a file
    /// that is there is kept, because a new time on it would break the runs that refer to it.
    pub async fn ensure(&self, user: &str, path: &str, bytes: &[u8]) -> Result<FileStatus, Fault> {
        self.place(user, path, Content::Bytes(bytes), Readers::Owner).await
    }

    /// As `ensure`, for a file of any size.
    pub async fn ensure_file(&self, user: &str, path: &str, file: &LocalFile, readers: Readers) -> Result<(), Fault> {
        self.place(user, path, Content::File(file), readers).await.map(drop)
    }

    pub async fn make_folder(&self, user: &str, path: &str, readers: Readers) -> Result<(), Fault> {
        let parameters = &[("permission", if readers == Readers::Owner { "700" } else { "755" })];
        self.json::<Done>(Operation { method: Method::PUT, name: "MKDIRS", user, path, parameters }).await.map(drop)
    }

    async fn place(&self, user: &str, path: &str, content: Content<'_>, readers: Readers) -> Result<FileStatus, Fault> {
        if let Some(status) = self.status(user, path).await? {
            return Ok(status);
        }
        let put = |name, path, parameters| Operation { method: Method::PUT, name, user, path, parameters };
        let folder = path.rsplit_once('/').map_or("/", |(folder, _)| folder);
        self.make_folder(user, folder, readers).await?;
        let file_mode = [("permission", if readers == Readers::Owner { "600" } else { "644" })];

        // Under another name until it is whole, so that no one takes a part for the file.
        let nanos = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let partial = format!("{path}.{:x}-{nanos:x}.partial", std::process::id());
        let upload = self.transfer(put("CREATE", &partial, &file_mode)).await?;
        let reply = match content {
            Content::Bytes(bytes) => upload.bytes(bytes.to_vec()).send().await,
            Content::File(file) => upload.upload(file).await,
        };
        if let Err(fault) = reply.and_then(|reply| reply.expect(&[201])) {
            // The operator sweeps its own folders, and nothing sweeps a user's.
            if matches!(content, Content::File(_)) {
                let _ = self.delete(user, &partial).await;
            }
            return Err(fault);
        }
        let destination = [("destination", path)];
        if !self.json::<Done>(put("RENAME", &partial, &destination)).await?.boolean {
            self.delete(user, &partial).await?;
        }
        self.status(user, path).await?.ok_or_else(|| Fault::Unavailable(format!("{path} vanished after its upload")))
    }

    async fn json<T: DeserializeOwned>(&self, operation: Operation<'_>) -> Result<T, Fault> {
        self.on_active(&operation, Reply::json).await
    }

    /// The second step of an upload or a download, at the DataNode that the NameNode picks.
    async fn transfer(&self, operation: Operation<'_>) -> Result<Call<'_>, Fault> {
        let target = |reply: Reply| {
            let location = reply.expect(&[307])?.location.and_then(|location| Url::parse(&location).ok());
            location.ok_or_else(|| Fault::Unavailable("WebHDFS named no DataNode".to_owned()))
        };
        let url = self.on_active(&operation, target).await?;
        if url.scheme() != "https" && self.addresses.iter().any(|address| address.scheme() == "https") {
            return Err(Fault::Unavailable(
                "WebHDFS redirects from HTTPS to HTTP; set dfs.http.policy to HTTPS_ONLY".to_owned(),
            ));
        }
        Ok(self.http.follow(operation.method, url).within(TRANSFER_DEADLINE))
    }

    fn call(&self, address: &Address, operation: &Operation) -> Call<'_> {
        let url = address.api(&["webhdfs", "v1"]).url(operation.path.split('/').skip(1));
        let call = self.http.call(operation.method.clone(), url, Some(operation.user)).query("op", operation.name);
        operation.parameters.iter().fold(call, |call, (name, value)| call.query(name, value)).within(NAME_NODE_DEADLINE)
    }

    async fn on_active<T>(
        &self,
        operation: &Operation<'_>,
        read: impl Fn(Reply) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let (first, mut troubles) = (self.preferred.load(Ordering::Relaxed), Vec::new());
        for (index, address) in self.addresses.iter().enumerate().cycle().skip(first).take(self.addresses.len()) {
            match self.call(address, operation).send().await.and_then(&read) {
                Err(fault @ (Fault::Standby(_) | Fault::Unavailable(_))) => troubles.push(fault.at(address)),
                verdict => {
                    self.preferred.store(index, Ordering::Relaxed);
                    return verdict;
                }
            }
        }
        troubles.sort();
        Err(Fault::Unavailable(if troubles.is_empty() {
            "hdfs-site.xml names no NameNode for it".to_owned()
        } else {
            troubles.join("; ")
        }))
    }
}
