//! A model of the API server, holding one resource.

use std::rc::Rc;

use yarn_operator::api::YarnApplication;

#[derive(Default)]
pub struct Api {
    /// Every version so far, for stale caches to serve. The index is the resourceVersion.
    pub versions: Vec<Rc<YarnApplication>>,
    pub is_gone: bool,
}

impl Api {
    pub fn current(&self) -> &Rc<YarnApplication> {
        self.versions.last().unwrap()
    }

    pub fn store(&mut self, mut app: YarnApplication) {
        app.metadata.resource_version = Some(self.versions.len().to_string());
        self.is_gone = app.metadata.deletion_timestamp.is_some() && app.metadata.finalizers.is_none();
        self.versions.push(Rc::new(app));
    }

    pub fn change(&mut self, change: impl FnOnce(&mut YarnApplication)) {
        let mut app = YarnApplication::clone(self.current());
        change(&mut app);
        self.store(app);
    }

    /// `None` is a conflict.
    pub fn change_if_current(
        &mut self,
        based_on: &Rc<YarnApplication>,
        change: impl FnOnce(&mut YarnApplication),
    ) -> Option<Rc<YarnApplication>> {
        (!self.is_gone && Rc::ptr_eq(based_on, self.current())).then(|| {
            self.change(change);
            self.current().clone()
        })
    }
}
