//! The fix for refusals whose own words do not name it.

const PROXY_USER: &str = "Let the operator's user act for the tenant: set hadoop.proxyuser.<operator>.hosts and .users or .groups \
                          in core-site.xml on the ResourceManagers and NameNodes, and refresh them.";

/// What a refusal about identity says, and what to do.
const IDENTITY: [(&str, &str); 5] = [
    ("is not allowed to impersonate", PROXY_USER),
    ("Unauthorized connection for super-user", PROXY_USER),
    (
        "Clock skew",
        "The clocks of the operator's node, the KDC and the cluster differ by minutes: synchronise them with NTP.",
    ),
    ("static user", "The web port ignores Kerberos: set hadoop.http.authentication.type to kerberos there."),
    (
        "GSSException",
        "The server cannot read the ticket: address it by the host name in its HTTP/<host> principal, and check its keytab.",
    ),
];

pub fn is_about_identity(message: &str) -> bool {
    IDENTITY.iter().any(|(words, _)| message.contains(words))
}

pub fn add(status: u16, message: String) -> String {
    let advice = match (status, IDENTITY.iter().find(|(words, _)| message.contains(words))) {
        (_, Some((_, advice))) => advice,
        (401, _) => "The server wants credentials that it did not get: check the YarnCluster's spec.auth.",
        (405, _) => "On Dataproc, add POST and PUT to yarn.resourcemanager.webapp.methods-allowed.",
        _ if message.contains("via REST is disabled") => "Set yarn.webapp.enable-rest-app-submissions to true.",
        _ => return message,
    };
    format!("{}. {advice}", message.trim_end_matches('.'))
}
