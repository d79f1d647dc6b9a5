/**
 * Writes the first plan for {@code init}. An importer turns an image, a command, Compose files or Kubernetes manifests
 * into a {@code PlanDraft}, {@code RuntimeAxis} adds the setting worth trying, and {@code PlanWriter} prints commented YAML.
 */
@NullMarked
package dev.throttlelab.starter;

import org.jspecify.annotations.NullMarked;
