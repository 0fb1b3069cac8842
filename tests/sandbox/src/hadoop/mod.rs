//! ZooKeeper, HDFS, two ResourceManagers and two NodeManagers, each a plain `java -cp`.

mod conf;
mod hdfs;
mod yarn;

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use reqwest::blocking::Client;

use crate::processes::output;
use crate::{Processes, Signal, Tools, ports, until};

/// The user that the daemons run as, whoever runs the sandbox.
const ADMIN: &str = "hadoop";

/// The user that jobs run as.
pub const TENANT: &str = "etl";

const RESOURCE_MANAGERS: [&str; 2] = ["rm1", "rm2"];

/// The second has the exclusive label `gpu`. No node has the label `nowhere`.
pub const NODES: [&str; 2] = ["nm1", "nm2"];

const OPENS: [&str; 5] = [
    "java.base/java.lang",
    "java.base/java.util",
    "java.base/java.net",
    "java.base/sun.net.dns",
    "java.naming/com.sun.jndi.dns",
];

#[derive(Clone, Copy, Debug, Default)]
pub struct Topology {
    pub timeline: bool,
}

pub struct Hadoop {
    processes: Processes,
    tools: Tools,
    http: Client,
}

impl Hadoop {
    /// How many ended applications the ResourceManagers keep.
    pub const KEPT_APPLICATIONS: usize = 300;

    pub fn attach(processes: &Processes, tools: &Tools) -> Result<Self> {
        Ok(Self { processes: processes.clone(), tools: tools.clone(), http: crate::http().build()? })
    }

    pub fn up(&self, topology: Topology) -> Result<()> {
        self.configure(topology)?;
        self.start("zookeeper")?;
        output(self.daemon("namenode")?.arg("-format"))?;
        let first: Vec<_> = ["namenode", "datanode"]
            .into_iter()
            .chain(topology.timeline.then_some("timeline"))
            .chain(RESOURCE_MANAGERS)
            .collect();
        first.iter().try_for_each(|name| self.start(name))?;
        until("HDFS", || self.processes.expect_running(&first).and_then(|()| self.put("/ready", b"yes".to_vec())))?;
        self.make_homes()?;
        NODES.into_iter().try_for_each(|name| self.start(name))?;
        self.wait_for_nodes()?;
        self.label_nodes()
    }

    /// Ends every daemon and deletes their data, so that `up` gives a new cluster.
    pub fn down(&self) -> Result<()> {
        for name in NODES.into_iter().chain(RESOURCE_MANAGERS).chain(["timeline", "datanode", "namenode", "zookeeper"])
        {
            self.processes.end(name, Signal::KILL)?;
        }
        Ok(std::fs::remove_dir_all(self.home())?)
    }

    pub fn start(&self, name: &str) -> Result<()> {
        self.processes.spawn(name, &mut self.daemon(name)?)
    }

    fn daemon(&self, name: &str) -> Result<Command> {
        let main = match name {
            "zookeeper" => "org.apache.zookeeper.server.ZooKeeperServerMain",
            "namenode" => "org.apache.hadoop.hdfs.server.namenode.NameNode",
            "datanode" => "org.apache.hadoop.hdfs.server.datanode.DataNode",
            "timeline" => "org.apache.hadoop.yarn.server.applicationhistoryservice.ApplicationHistoryServer",
            _ if NODES.contains(&name) => "org.apache.hadoop.yarn.server.nodemanager.NodeManager",
            _ => "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager",
        };
        let mut command = self.java(
            ADMIN,
            &[self.home().join(name), self.home().join("server"), self.conf(), self.tools.hadoop().join("*")],
        )?;
        command
            .args(["-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"])
            .args(OPENS.map(|package| format!("--add-opens={package}=ALL-UNNAMED")));
        command.arg(main).args((name == "zookeeper").then(|| self.home().join("zoo.cfg")));
        Ok(command)
    }

    /// A JVM that is a client of this cluster.
    pub fn java(&self, user: &str, class_path: &[PathBuf]) -> Result<Command> {
        let mut command = self.command(self.tools.java_home().join("bin/java"), user)?;
        command.arg("-Djava.net.preferIPv4Stack=true").arg(format!("-Djava.io.tmpdir={}", self.home().display()));
        command.arg("-cp").arg(env::join_paths(class_path)?);
        Ok(command)
    }

    /// It has no locale, as a daemon often has not, and containers inherit that.
    pub fn command(&self, program: PathBuf, user: &str) -> Result<Command> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let mut command = self.processes.command(program);
        command
            .env("PATH", env::join_paths([self.tools.python_bin()].into_iter().chain(env::split_paths(&inherited)))?);
        command
            .env("JAVA_HOME", self.tools.java_home())
            .env("HADOOP_HOME", self.home())
            .env("HADOOP_CONF_DIR", self.conf());
        command
            .env("HADOOP_USER_NAME", user)
            .env("SPARK_LOCAL_IP", "127.0.0.1")
            .env_remove("LANG")
            .env_remove("LC_ALL");
        Ok(command)
    }

    fn home(&self) -> PathBuf {
        self.processes.root.join("hadoop")
    }

    /// The client's configuration folder.
    pub fn conf(&self) -> PathBuf {
        self.home().join("conf")
    }

    pub fn port(&self, name: &str) -> Result<u16> {
        ports::port(&self.processes.root, name)
    }

    fn address(&self, name: &str) -> Result<String> {
        Ok(format!("localhost:{}", self.port(name)?))
    }

    fn wait_for_nodes(&self) -> Result<()> {
        until("both NodeManagers", || {
            self.processes.expect_running(&NODES)?;
            let active = &self.get("metrics", &[])?["clusterMetrics"]["activeNodes"];
            ensure!(*active == NODES.len(), "{active} are active");
            Ok(())
        })
    }
}
