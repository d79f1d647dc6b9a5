package dev.throttlelab.agent.wire;

import com.fasterxml.jackson.databind.JsonNode;

/** A control call for another of our agents, which the controller cannot reach itself. */
public record Relay(Endpoint agent, String path, JsonNode body) {}
