//! The labels of each namespace, which tenants select by.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use super::{Operator, lock};

pub type Labels = BTreeMap<String, String>;

#[derive(Default)]
pub struct Namespaces(Mutex<HashMap<String, Arc<Labels>>>);

impl Namespaces {
    pub fn labels(&self, namespace: &str) -> Option<Arc<Labels>> {
        lock(&self.0).get(namespace).cloned()
    }
}

impl Operator {
    pub(super) fn put_namespace(&self, name: &str, labels: Option<Labels>) {
        let Some(labels) = labels.map(Arc::new) else { return drop(lock(&self.namespaces.0).remove(name)) };
        let old = lock(&self.namespaces.0).insert(name.to_owned(), labels.clone());
        if old != Some(labels) {
            self.wake_where(|app| app.metadata.namespace.as_deref() == Some(name));
        }
    }
}
