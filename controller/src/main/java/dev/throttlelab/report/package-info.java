/**
 * Turns summaries, comparisons and histories into text, JSON, CSV, Markdown, JUnit XML, histogram logs and HTML. It
 * computes no statistics, and its output is the same in every locale.
 */
@NullMarked
package dev.throttlelab.report;

import org.jspecify.annotations.NullMarked;
