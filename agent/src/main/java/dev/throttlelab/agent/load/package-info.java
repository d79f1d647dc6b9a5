/**
 * The driver: pacing, connections and histograms. Arrival times come from the seed alone, never
 * from responses, and each event loop owns its connections and histograms.
 */
@NullMarked
package dev.throttlelab.agent.load;

import org.jspecify.annotations.NullMarked;
