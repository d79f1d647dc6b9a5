/**
 * The model of a report: a tree of blocks that knows nothing of runs or of output formats. Its strings are raw, and
 * each layout escapes them.
 */
@NullMarked
package dev.throttlelab.report.document;

import org.jspecify.annotations.NullMarked;
