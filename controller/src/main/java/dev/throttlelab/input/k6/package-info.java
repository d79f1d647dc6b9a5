/** Asks k6 what a user's script is made of and what load it plans. Nothing here reads JavaScript. */
@NullMarked
package dev.throttlelab.input.k6;

import org.jspecify.annotations.NullMarked;
