//! Reads and writes the caller's memory. The crate's contract covers every pointer here.

use std::mem::MaybeUninit;

use crate::status::{Failure, L2D_BAD_SIZE, L2D_INVALID, L2D_TOO_SMALL, Outcome};

/// A `repr(C)` struct that starts with its own size, as a `usize`, and may grow at its end.
pub(crate) trait Growable: Copy {}

/// Each struct has had one size so far. Once one grows, its earlier sizes must be let through
/// here, and only that many bytes be copied, over the defaults.
pub(crate) fn check_size<T>(name: &str, size: usize) -> Outcome {
    let known = size_of::<T>();
    if size == known {
        return Ok(());
    }
    let cause = "it was not initialised, or the header is newer than the library";
    Err(Failure::new(L2D_BAD_SIZE, format_args!("`{name}` has size {size}, not {known}: {cause}")))
}

unsafe fn check<T: Growable>(name: &str, pointer: *const T) -> Outcome {
    if pointer.is_null() {
        return Err(Failure::null(name));
    }
    // SAFETY: every version of the struct starts with its size.
    check_size::<T>(name, unsafe { pointer.cast::<usize>().read() })
}

pub(crate) unsafe fn read<T: Growable>(name: &str, pointer: *const T) -> Outcome<T> {
    // SAFETY: it is read only once it is known to be there, and whole.
    unsafe { check(name, pointer).map(|()| pointer.read()) }
}

pub(crate) unsafe fn read_optional<T: Growable>(name: &str, from: *const T) -> Outcome<Option<T>> {
    // SAFETY: as for `read`.
    (!from.is_null()).then(|| unsafe { read(name, from) }).transpose()
}

/// Fills a struct that the caller has initialised.
pub(crate) unsafe fn write<T: Growable>(name: &str, pointer: *mut T, value: T) -> Outcome {
    // SAFETY: it is written only once it is known to be there, and whole.
    unsafe { check(name, pointer).map(|()| pointer.write(value)) }
}

/// Fills `size` bytes that may be uninitialised.
pub(crate) unsafe fn initialise<T>(name: &str, pointer: *mut T, size: usize, value: T) -> Outcome {
    if pointer.is_null() {
        return Err(Failure::null(name));
    }
    // SAFETY: it is written only once there is known to be room.
    check_size::<T>(name, size).map(|()| unsafe { pointer.write(value) })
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
    let count = count.ok_or_else(|| Failure::null("count"))?;
    // SAFETY: the crate's contract.
    let places = unsafe { buffer("out", out, capacity) }?;
    let mut items = items.into_iter().fuse();
    let mut total = 0;
    for (place, item) in places.iter_mut().zip(&mut items) {
        place.write(item);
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
