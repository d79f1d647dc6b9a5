package dev.throttlelab.api.protocol;

import java.util.Map;

/** A lab and its settings, in canonical text. */
public record LabOrder(String kind, Map<String, String> settings) {}
