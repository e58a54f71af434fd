//! Keeps a task's profile up with its login.
//!
//! A task can end with no worker at hand, so the login is written back with each checkpoint in which it has changed.

use std::sync::Mutex;

use super::lock;
use crate::store::profiles::LoginChange;
use crate::store::{self, Lease, Result, Store};
use crate::task::StorageState;

pub struct ProfileWriter {
    /// The login as the task last took it from the profile or gave it back. `None` if there was no such profile yet.
    base: Mutex<Option<StorageState>>,
}

impl ProfileWriter {
    pub fn new(base: Option<StorageState>) -> Self {
        Self { base: base.into() }
    }

    pub fn change_to(&self, login: StorageState) -> LoginChange {
        LoginChange { base: lock(&self.base).clone(), login }
    }

    pub async fn write(&self, store: &Store, lease: &Lease, login: &StorageState) -> Result<()> {
        if *login != *lock(&self.base).as_ref().unwrap_or(&StorageState::default()) {
            let change = self.change_to(login.clone());
            store::profiles::write_back(store, lease, &change).await?;
            *lock(&self.base) = Some(change.login);
        }
        Ok(())
    }
}
