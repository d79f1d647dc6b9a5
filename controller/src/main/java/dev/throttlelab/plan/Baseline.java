package dev.throttlelab.plan;

/** The value of one axis with which its other values are compared, as a full key and its text in a cell's settings. */
public record Baseline(String key, String value) {}
