package dev.throttlelab.agent.wire;

import java.util.Map;

/** A lab and its settings, in canonical text. */
public record LabOrder(String kind, Map<String, String> settings) {}
