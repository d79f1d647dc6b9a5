package dev.throttlelab.analysis.profile;

import dev.throttlelab.store.result.Profile;

/** One start of a service, with its CPU time per request. */
public record ProfiledStart(Profile profile, double cpuMs) {}
