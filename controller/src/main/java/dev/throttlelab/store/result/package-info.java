/**
 * What a run and its trials measured, as immutable records. These are the stored form: a field may be added, but none
 * may be renamed, removed or given another meaning without a new format and a step in {@code store.upgrade}.
 */
@NullMarked
package dev.throttlelab.store.result;

import org.jspecify.annotations.NullMarked;
