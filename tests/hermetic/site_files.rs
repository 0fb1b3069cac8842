//! Site files and `spark-defaults.conf`, by Hadoop's and Java's rules.

use proptest::prelude::*;
use yarn_operator::hadoop::addresses::{self, Address};
use yarn_operator::hadoop::properties;
use yarn_operator::hadoop::site::{Site, SiteError};

use crate::quoting::{awkward_text, seeded};
use crate::support::{assert_says, files, site_xml};

fn read(yarn_site: &str) -> Result<Site, SiteError> {
    Site::read(&files(&[("yarn-site.xml", yarn_site), ("more.xml", &site_xml(&[("included", "yes")]))]))
}

#[test]
fn the_last_definition_wins_unless_an_earlier_one_is_final() {
    let site = read(
        r#"<configuration>
             <property><name> a </name><value>1</value></property> <property><name>a</name><value>2</value></property>
             <property><name>b</name><value>1</value><final>true</final></property> <property name="b" value="2"/>
             <property name="c" value="1"/> <property><name>c</name><value></value></property>
             <property><name>d</name><value><![CDATA[x]]><!-- and -->&amp;y</value></property>
           </configuration>"#,
    );
    assert_eq!(["a", "b", "c", "d"].map(|key| site.as_ref().unwrap().get(key).unwrap()), ["2", "1", "1", "x&y"]);
}

#[test]
fn variables_expand_and_never_reach_this_processs_environment() {
    let pairs = [
        ("a", "${b}-${c${d}}"),
        ("b", "1"),
        ("cx", "2"),
        ("d", "x"),
        ("e", "${env.PATH}"),
        ("f", "${env.PATH:-none}"),
        ("loop", "${loop}!"),
    ];
    let site = read(&site_xml(&pairs)).unwrap();
    assert_eq!(["a", "e", "f"].map(|key| site.get(key).unwrap()), ["1-2", "${env.PATH}", "none"]);
    assert!(site.get("loop").unwrap().starts_with("${loop}"));
}

#[test]
fn an_include_reads_only_the_files_beside_it() {
    let including = |inner: &str| {
        read(&format!(r#"<configuration xmlns:xi="http://www.w3.org/2001/XInclude">{inner}</configuration>"#))
    };
    assert_eq!(including(r#"<xi:include href="/etc/hadoop/more.xml"/>"#).unwrap().get("included").unwrap(), "yes");
    assert_eq!(
        including(
            r#"<xi:include href="gone.xml"><xi:fallback><property name="a" value="1"/></xi:fallback></xi:include>"#
        )
        .unwrap()
        .get("a")
        .unwrap(),
        "1"
    );
    assert_says(&including(r#"<xi:include href="/etc/passwd"/>"#).unwrap_err().0, "put passwd beside it");
    assert_says(&including(r#"<xi:include href="yarn-site.xml"/>"#).unwrap_err().0, "never end");
}

#[test]
fn an_address_that_cannot_be_used_names_its_setting() {
    let managers = |pairs: &[(&str, &str)]| {
        addresses::resource_managers(&read(&site_xml(pairs)).unwrap())
            .map(|all| all.iter().map(Address::to_string).collect::<Vec<_>>())
    };
    let ha = [
        ("yarn.resourcemanager.ha.enabled", " TRUE "),
        ("yarn.resourcemanager.ha.rm-ids", "a, b"),
        ("yarn.resourcemanager.hostname.a", "one"),
    ];
    assert_says(&managers(&ha).unwrap_err().0, "yarn.resourcemanager.hostname.b");
    assert_says(&managers(&ha[..1]).unwrap_err().0, "yarn.resourcemanager.ha.rm-ids");
    assert_says(&managers(&[("yarn.resourcemanager.hostname", "${missing}")]).unwrap_err().0, "${missing}");
    assert_eq!(
        managers(&[
            ("yarn.resourcemanager.webapp.address", "0.0.0.0:80"),
            ("yarn.resourcemanager.address", "[::1]:8032")
        ])
        .unwrap(),
        ["http://[::1]:80"]
    );
}

#[test]
fn spark_defaults_read_the_same_however_they_were_saved() {
    let clean =
        "# a comment\nspark.a 1\nspark.b=x y\nspark.c : p\\\n   q\n! another\nspark.d\\:e \\u00e9\\t\\\\\nspark.f\n";
    let expected = [("spark.a", "1"), ("spark.b", "x y"), ("spark.c", "pq"), ("spark.d:e", "é\t\\"), ("spark.f", "")];
    let forms = [
        clean.to_owned(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\u{feff}{clean}"),
        clean.replace("1\n", "1 \t\n\n  "),
    ];
    for text in forms {
        assert_eq!(
            properties::parse(&text)
                .unwrap()
                .iter()
                .map(|(key, value)| (key.as_str(), value.as_str()))
                .collect::<Vec<_>>(),
            expected,
            "{text:?}"
        );
    }
    assert_says(&properties::parse("\nspark.dir C:\\users").unwrap_err().to_string(), "line 2");
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn properties_are_written_in_ascii_and_read_back(key in awkward_text(), value in awkward_text()) {
        let written = properties::Properties::from([(key, format!("<{value}>"))]);
        prop_assert!(properties::write(&written).is_ascii());
        prop_assert_eq!(properties::parse(&properties::write(&written)).unwrap(), written);
    }

    #[test]
    fn any_value_gives_a_web_address_or_an_error(value in r"([a$:/\[\]{}0é-]|\$\{|0\.0\.0\.0|hdfs://|\$\{fs\.defaultFS\}){0,8}") {
        let site = read(&site_xml(&[("yarn.resourcemanager.webapp.address", &value), ("fs.defaultFS", &value)])).unwrap();
        for address in [addresses::resource_managers(&site), addresses::name_nodes(&site)].into_iter().flatten().flatten() {
            prop_assert!(address.to_string().starts_with("http://") && !address.to_string().contains("//0.0.0.0:"), "{address}");
        }
    }
}

#[test]
fn no_file_can_exhaust_the_stack_or_memory() {
    let nested = format!("<configuration>{}{}</configuration>", "<a>".repeat(100_000), "</a>".repeat(100_000));
    let entities: String =
        (1..10).map(|level| format!("<!ENTITY e{level} \"{}\">", format!("&e{};", level - 1).repeat(10))).collect();
    let expanding = format!("<!DOCTYPE c [<!ENTITY e0 \"x\">{entities}]><configuration>&e9;</configuration>");
    assert_eq!(read(&nested).unwrap(), Site::default());
    for text in [" ".repeat(2 << 20), expanding] {
        assert_says(&read(&text).unwrap_err().0, "yarn-site.xml is ");
    }
}

#[test]
fn other_nameservices_and_key_servers_are_found() {
    let pairs = [
        ("fs.defaultFS", "hdfs://a"),
        ("dfs.nameservices", "a,b,c"),
        ("dfs.ha.namenodes.a", "1"),
        ("dfs.ha.namenodes.b", "1"),
        ("dfs.namenode.rpc-address.b.1", "b1:8020"),
        ("dfs.namenode.rpc-address.c", "c1:8020"),
        ("hadoop.security.key.provider.path", "kms://https@k1;k2:16000/kms"),
    ];
    let site = read(&site_xml(&pairs)).unwrap();
    let web = |authority: &String| addresses::name_nodes_of(&site, authority).unwrap()[0].to_string();
    assert_eq!(addresses::other_hdfs(&site).iter().map(web).collect::<Vec<_>>(), ["http://b1:9870", "http://c1:9870"]);
    assert_eq!(
        addresses::key_servers(&site).unwrap().1.iter().map(Address::to_string).collect::<Vec<_>>(),
        ["https://k1:16000/kms", "https://k2:16000/kms"]
    );
}

#[test]
fn a_gateways_path_may_stop_anywhere_in_the_apis_own() {
    let api = |path: &str, root: &[&str]| {
        Address::parse(&format!("https://knox{path}")).unwrap().api(root).url([]).path().to_owned()
    };
    for path in ["", "/", "/ws", "/ws/v1/cluster/"] {
        assert_eq!(api(path, &["ws", "v1", "cluster"]), "/ws/v1/cluster");
    }
    for path in ["/g/t/resourcemanager", "/g/t/resourcemanager/v1/cluster"] {
        assert_eq!(api(path, &["ws", "v1", "cluster"]), "/g/t/resourcemanager/v1/cluster");
    }
    for path in ["/g/t", "/g/t/webhdfs/", "/g/t/webhdfs/v1"] {
        assert_eq!(api(path, &["webhdfs", "v1"]), "/g/t/webhdfs/v1");
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_damaged_file_is_read_or_refused_and_never_a_panic(edits in prop::collection::vec((any::<prop::sample::Index>(), 0..9usize, awkward_text()), 1..4)) {
        let mut bytes = include_bytes!("../fixtures/site-files/variables/yarn-site.xml").to_vec();
        for (at, length, text) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), text.bytes());
        }
        match Site::read(&[("yarn-site.xml".to_owned(), bytes.clone())].into()).and_then(|site| addresses::resource_managers(&site)) {
            Ok(found) => prop_assert_eq!(found.len(), 1),
            Err(error) => prop_assert!(!error.0.is_empty()),
        }
        if let Ok(read) = properties::parse(&String::from_utf8_lossy(&bytes)) {
            prop_assert_eq!(properties::parse(&properties::write(&read)).unwrap(), read);
        }
    }
}
