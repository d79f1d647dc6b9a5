/**
 * Lays a document out as text, Markdown or HTML. An HTML page is one file that needs no network; scripts draw its
 * charts, and everything else reads without them.
 */
@NullMarked
package dev.throttlelab.report.layout;

import org.jspecify.annotations.NullMarked;
