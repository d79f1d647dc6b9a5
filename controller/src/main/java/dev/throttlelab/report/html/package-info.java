/**
 * Self-contained HTML pages for a run, a comparison and a history. A page is a tree of blocks, each with a template
 * that escapes its text; a chart is a block that carries data for the page's scripts to draw. Words and tables need no
 * script.
 */
@NullMarked
package dev.throttlelab.report.html;

import org.jspecify.annotations.NullMarked;
