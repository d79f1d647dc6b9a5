/** What the reports of a run, a comparison and a history say. Each section is written once, for every layout. */
@NullMarked
package dev.throttlelab.report.section;

import org.jspecify.annotations.NullMarked;
