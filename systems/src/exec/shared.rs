//! A slice that several threads write, each to elements of its own.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;

pub struct Shared<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> Clone for Shared<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Shared<'_, T> {}

// SAFETY: it stands for a `&mut [T]` that callers promise to divide between threads.
unsafe impl<T: Send> Sync for Shared<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Send> Send for Shared<'_, T> {}

impl<'a, T> Shared<'a, T> {
    pub fn new(slice: &'a mut [T]) -> Self {
        Self { start: slice.as_mut_ptr(), len: slice.len(), borrow: PhantomData }
    }

    /// # Safety
    /// As for [`get_unchecked`](Self::get_unchecked), and an element must start `bytes` in.
    #[inline(always)]
    pub unsafe fn at_bytes(self, bytes: usize) -> &'a mut T {
        debug_assert!(bytes / size_of::<T>() < self.len);
        // SAFETY: the caller vouches for it.
        unsafe { &mut *self.start.byte_add(bytes) }
    }

    /// Where an element would be.
    #[inline(always)]
    pub fn address(self, index: usize) -> *const T {
        self.start.wrapping_add(index)
    }

    pub fn len(self) -> usize {
        self.len
    }

    /// # Safety
    /// As for [`read`](Self::read), and `index` must be in bounds.
    #[inline(always)]
    pub unsafe fn read_unchecked(self, index: usize) -> &'a T
    where
        T: Sync,
    {
        debug_assert!(index < self.len);
        // SAFETY: the caller vouches for it.
        unsafe { &*self.start.add(index) }
    }

    /// # Safety
    /// Nothing else may use these elements while the result lives.
    #[inline]
    pub unsafe fn slice(self, range: Range<usize>) -> &'a mut [T] {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the range is in bounds, and the caller vouches that it is not in use.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(range.start), range.len()) }
    }

    /// # Safety
    /// Nothing else may use this element while the result lives.
    #[inline]
    pub unsafe fn get(self, index: usize) -> &'a mut T {
        assert!(index < self.len);
        // SAFETY: the index is in bounds, and the caller vouches for the rest.
        unsafe { self.get_unchecked(index) }
    }

    /// # Safety
    /// Nothing may write this element while the result lives.
    #[inline]
    pub unsafe fn read(self, index: usize) -> &'a T
    where
        T: Sync,
    {
        assert!(index < self.len);
        // SAFETY: the index is in bounds, and the caller vouches for the rest.
        unsafe { &*self.start.add(index) }
    }

    /// # Safety
    /// As for [`get`](Self::get), and `index` must be in bounds.
    #[inline(always)]
    pub unsafe fn get_unchecked(self, index: usize) -> &'a mut T {
        debug_assert!(index < self.len);
        // SAFETY: the caller vouches for it.
        unsafe { &mut *self.start.add(index) }
    }
}
