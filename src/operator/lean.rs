//! A resource as a watch delivers it, decoded only as far as is needed to tell whether it is news.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::Resource;
use serde::de::{DeserializeOwned, DeserializeSeed, Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// It takes any object, so one that does not fit its type cannot stop the watch.
#[derive(Clone, Debug)]
pub struct Lean<K> {
    metadata: ObjectMeta,
    /// The object as JSON, with empty metadata. As a tree, a page of a list would scatter the heap.
    text: Vec<u8>,
    kind: PhantomData<fn() -> K>,
}

#[derive(Deserialize)]
struct Metadata {
    /// Often larger than all the rest, and of no use here.
    #[serde(default, rename = "managedFields")]
    _managed_fields: IgnoredAny,
    #[serde(flatten)]
    kept: ObjectMeta,
}

impl<K: Resource + DeserializeOwned> Lean<K> {
    /// The error comes with the metadata, so that the resource can be named.
    pub fn decode(self) -> Result<K, (Box<ObjectMeta>, serde_json::Error)> {
        match serde_json::from_slice::<K>(&self.text) {
            Ok(mut resource) => {
                *resource.meta_mut() = self.metadata;
                Ok(resource)
            }
            Err(error) => Err((self.metadata.into(), error)),
        }
    }
}

impl<'de, K> Deserialize<'de> for Lean<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = br#"{"metadata":{}"#.to_vec();
        deserializer.deserialize_map(Self { metadata: ObjectMeta::default(), text, kind: PhantomData })
    }
}

impl<'de, K> Visitor<'de> for Lean<K> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a resource")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some(name) = fields.next_key::<String>()? {
            if name == "metadata" {
                self.metadata = fields.next_value::<Metadata>()?.kept;
            } else {
                self.text.push(b',');
                serde_json::to_writer(&mut self.text, &name).map_err(A::Error::custom)?;
                self.text.push(b':');
                fields.next_value_seed(AppendTo(&mut self.text))?;
            }
        }
        self.text.push(b'}');
        Ok(self)
    }
}

struct AppendTo<'a>(&'a mut Vec<u8>);

impl<'de> DeserializeSeed<'de> for AppendTo<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        serde_transcode::transcode(value, &mut serde_json::Serializer::new(self.0)).map_err(D::Error::custom)
    }
}

impl<K: Resource<DynamicType = ()>> Resource for Lean<K> {
    type DynamicType = ();
    type Scope = K::Scope;

    fn kind((): &()) -> Cow<'_, str> {
        K::kind(&())
    }

    fn group((): &()) -> Cow<'_, str> {
        K::group(&())
    }

    fn version((): &()) -> Cow<'_, str> {
        K::version(&())
    }

    fn plural((): &()) -> Cow<'_, str> {
        K::plural(&())
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
