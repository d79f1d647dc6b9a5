/**
 * What throttlelab has to say about a trial, a cell or a run, as data: a code and its arguments. Every sentence is in
 * {@code Code}, so rewording one changes no stored run.
 */
@NullMarked
package dev.throttlelab.diagnostic;

import org.jspecify.annotations.NullMarked;
