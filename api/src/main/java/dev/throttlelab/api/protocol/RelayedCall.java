package dev.throttlelab.api.protocol;

import com.fasterxml.jackson.databind.JsonNode;

/** A control call for another of our agents, which the controller cannot reach itself. */
public record RelayedCall(Endpoint agent, String path, JsonNode body) {}
