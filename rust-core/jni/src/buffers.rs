//! Views of the two direct buffers through which rows come in and their results go out.

use std::ops::Range;

use jni::Env;
use jni::objects::{JByteBuffer, JObject};
use jni::refs::Global;

use crate::boundary::Result;

/// The memory of a direct buffer, which stays allocated while it is referenced.
struct Buffer {
    _reference: Global<JObject<'static>>,
    addresses: Range<usize>,
}

impl Buffer {
    fn new(env: &Env, buffer: &JByteBuffer) -> Result<Self> {
        let start = env.get_direct_buffer_address(buffer)?.expose_provenance();
        let addresses = start..start + env.get_direct_buffer_capacity(buffer)?;
        let object: &JObject = buffer.as_ref();
        Ok(Self { _reference: env.new_global_ref(object)?, addresses })
    }

    #[inline]
    fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.addresses.start)
    }
}

/// The buffers of one call.
pub struct Buffers {
    row: Buffer,
    reply: Buffer,
}

impl Buffers {
    /// Fails unless both are direct, and panics if they overlap.
    pub fn new(env: &Env, row: &JByteBuffer, reply: &JByteBuffer) -> Result<Self> {
        let (row, reply) = (Buffer::new(env, row)?, Buffer::new(env, reply)?);
        let (a, b) = (&row.addresses, &reply.addresses);
        assert!(a.end <= b.start || b.end <= a.start, "the row and the reply overlap");
        Ok(Self { row, reply })
    }

    /// The row and the reply, for the length of one native call.
    #[inline]
    #[allow(unsafe_code)]
    pub fn views(&mut self) -> (&[u8], &mut [u8]) {
        let Self { row, reply } = self;
        // SAFETY: The JVM gave these non-null addresses and sizes, and keeps the memory in place
        // while the references live. The two do not overlap. `Scorer` shows them to one thread
        // only, and that thread is in this native call.
        unsafe {
            (
                std::slice::from_raw_parts(row.start(), row.addresses.len()),
                std::slice::from_raw_parts_mut(reply.start(), reply.addresses.len()),
            )
        }
    }
}
