//! `ttlSecondsAfterFinished`. A tool that keeps a resource in sync creates it again once it is
//! deleted, and no controller can tell that from a new request: the job would run without end.

use k8s_openapi::jiff::SignedDuration;
use kube::ResourceExt;

use super::Effect;
use super::turn::Turn;

const HOOKS: [&str; 2] = ["argocd.argoproj.io/hook", "helm.sh/hook"];

/// Labels and annotations, with the tool that each gives away.
const TRACKERS: [(&str, &str); 6] = [
    ("argocd.argoproj.io/tracking-id", "Argo CD"),
    ("argocd.argoproj.io/instance", "Argo CD"),
    ("kustomize.toolkit.fluxcd.io/name", "Flux"),
    ("helm.toolkit.fluxcd.io/name", "Flux"),
    ("meta.helm.sh/release-name", "Helm"),
    // What Argo CD tracks by before release 3.
    ("app.kubernetes.io/instance", "Argo CD or Helm"),
];

impl Turn<'_> {
    pub(super) fn expire(&mut self) -> Option<Effect> {
        let ttl = SignedDuration::from_secs(self.app.spec.ttl_seconds_after_finished?.into());
        if self.is_deleted() || !self.phase().is_final() || self.why_retained().is_some() {
            return None;
        }
        let finished = self.finished_at()?;
        self.is_due(finished, ttl).then_some(Effect::Delete)
    }

    /// A retry that is called off finishes the resource later than its last run ended.
    fn finished_at(&self) -> Option<k8s_openapi::jiff::Timestamp> {
        let ended = self.run.end.as_ref()?.time.0;
        let finished = crate::api::ConditionType::Finished.find(&self.app.status.as_ref()?.conditions);
        Some(
            finished
                .filter(|condition| condition.status == "True")
                .map_or(self.now, |condition| condition.last_transition_time.0.max(ended)),
        )
    }

    pub(super) fn why_retained(&self) -> Option<String> {
        let (labels, annotations) = (self.app.labels(), self.app.annotations());
        if self.app.spec.ttl_seconds_after_finished.is_none()
            || HOOKS.iter().any(|hook| annotations.contains_key(*hook))
        {
            return None;
        }
        let (key, tool) =
            TRACKERS.iter().find(|(key, _)| labels.contains_key(*key) || annotations.contains_key(*key))?;
        Some(format!(
            "ttlSecondsAfterFinished is not applied: {tool} tracks this resource ({key}) and would create it again, \
             which would rerun the job. Remove it from its source instead."
        ))
    }
}
