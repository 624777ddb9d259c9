//! Reads and writes the caller's memory. The crate's contract covers every pointer here.

use std::mem::MaybeUninit;

use crate::status::{Failure, L2D_BAD_SIZE, L2D_INVALID, L2D_TOO_SMALL, Outcome};

/// A `repr(C)` struct that starts with its own size, as a `usize`, and may grow at its end.
pub(crate) trait Growable: Copy {
    /// The sizes that it had in earlier releases.
    const EARLIER_SIZES: &[usize] = &[];
}

/// Checks a size against that of `T` and its `earlier` ones.
pub(crate) fn check_size<T>(name: &str, size: usize, earlier: &[usize]) -> Outcome {
    let known = size_of::<T>();
    if size == known || earlier.contains(&size) {
        return Ok(());
    }
    let cause = "it was not initialised, or the header is newer than the library";
    Err(Failure::new(L2D_BAD_SIZE, format_args!("`{name}` has size {size}, not {known}: {cause}")))
}

/// The size of the caller's struct.
pub(crate) unsafe fn size_at<T: Growable>(name: &str, pointer: *const T) -> Outcome<usize> {
    if pointer.is_null() {
        return Err(Failure::null(name));
    }
    // SAFETY: every version of the struct starts with its size.
    let size = unsafe { pointer.cast::<usize>().read() };
    check_size::<T>(name, size, T::EARLIER_SIZES).map(|()| size)
}

/// Reads a struct that has never grown.
pub(crate) unsafe fn read<T: Growable>(name: &str, pointer: *const T) -> Outcome<T> {
    const { assert!(T::EARLIER_SIZES.is_empty(), "use `read_over`") };
    // SAFETY: it is read only once it is known to be there, and whole.
    unsafe { size_at(name, pointer).map(|_| pointer.read()) }
}

/// Reads the fields that the caller's struct has, and takes the others from `base`.
pub(crate) unsafe fn read_over<T: Growable>(name: &str, from: *const T, mut base: T) -> Outcome<T> {
    // SAFETY: both have that many bytes, which end between two fields.
    unsafe { (&raw mut base).cast::<u8>().copy_from(from.cast(), size_at(name, from)?) };
    Ok(base)
}

pub(crate) unsafe fn read_optional<T: Growable>(name: &str, from: *const T) -> Outcome<Option<T>> {
    // SAFETY: as for `read`.
    (!from.is_null()).then(|| unsafe { read(name, from) }).transpose()
}

/// Fills a struct that the caller has initialised.
pub(crate) unsafe fn write<T: Growable>(name: &str, pointer: *mut T, value: T) -> Outcome {
    // SAFETY: it has the size that it says.
    unsafe { initialise(name, pointer, size_at(name, pointer)?, value) }
}

/// Fills `size` bytes that may be uninitialised.
pub(crate) unsafe fn initialise<T: Growable>(
    name: &str,
    pointer: *mut T,
    size: usize,
    value: T,
) -> Outcome {
    if pointer.is_null() {
        return Err(Failure::null(name));
    }
    check_size::<T>(name, size, T::EARLIER_SIZES)?;
    // SAFETY: there is room for that many bytes, which start with the size.
    unsafe {
        pointer.cast::<u8>().copy_from((&raw const value).cast(), size);
        pointer.cast::<usize>().write(size);
    }
    Ok(())
}

fn check_array<T>(name: &str, pointer: *const T, count: usize) -> Outcome {
    if pointer.is_null() && count > 0 {
        Err(Failure::null(name))
    } else if count > isize::MAX as usize / size_of::<T>() {
        Err(Failure::new(L2D_INVALID, format_args!("`{name}` cannot hold {count} items")))
    } else {
        Ok(())
    }
}

pub(crate) unsafe fn slice<'a, T>(name: &str, items: *const T, count: usize) -> Outcome<&'a [T]> {
    check_array(name, items, count)?;
    // SAFETY: it is not null, and the caller vouches for the count.
    Ok(if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(items, count) } })
}

pub(crate) unsafe fn buffer<'a, T>(
    name: &str,
    items: *mut T,
    count: usize,
) -> Outcome<&'a mut [MaybeUninit<T>]> {
    check_array(name, items, count)?;
    if count == 0 {
        return Ok(&mut []);
    }
    // SAFETY: it is not null, and the caller vouches for the count.
    Ok(unsafe { std::slice::from_raw_parts_mut(items.cast(), count) })
}

pub(crate) fn put<T>(name: &str, place: Option<&mut MaybeUninit<T>>, value: T) -> Outcome {
    place.ok_or_else(|| Failure::null(name))?.write(value);
    Ok(())
}

pub(crate) fn put_if_wanted<T>(place: Option<&mut MaybeUninit<T>>, value: T) {
    if let Some(place) = place {
        place.write(value);
    }
}

/// Writes as many `items` as fit, and how many there are. A null `out` asks only for the count.
pub(crate) unsafe fn list<T>(
    items: impl IntoIterator<Item = T>,
    out: *mut T,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Outcome {
    // SAFETY: the same contract.
    unsafe { list_of_size(items, (out, size_of::<T>()), capacity, count) }
}

/// As [`list`], for a caller whose items are only the first `size` bytes of ours.
pub(crate) unsafe fn list_of_size<T>(
    items: impl IntoIterator<Item = T>,
    (out, size): (*mut T, usize),
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Outcome {
    let count = count.ok_or_else(|| Failure::null("count"))?;
    check_array("out", out, capacity)?;
    let (mut items, mut total) = (items.into_iter().fuse(), 0);
    for item in items.by_ref().take(capacity) {
        // SAFETY: the caller vouches for room for `capacity` of that size, which is no more than ours.
        unsafe { out.cast::<u8>().add(total * size).copy_from((&raw const item).cast(), size) };
        total += 1;
    }
    total += items.count();
    count.write(total);
    if total > capacity && !out.is_null() {
        let message = format!("there are {total} items, and room for {capacity}");
        return Err(Failure::new(L2D_TOO_SMALL, message));
    }
    Ok(())
}
