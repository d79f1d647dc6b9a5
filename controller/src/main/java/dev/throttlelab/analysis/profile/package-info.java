/**
 * What stack samples show: the code that spent the quota, and the functions whose cost changed between two versions. A
 * function's samples are all those that have it anywhere on the stack.
 */
@NullMarked
package dev.throttlelab.analysis.profile;

import org.jspecify.annotations.NullMarked;
