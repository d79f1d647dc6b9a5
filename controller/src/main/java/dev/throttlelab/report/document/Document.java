package dev.throttlelab.report.document;

import java.util.List;

/**
 * A whole report.
 *
 * @param kind such as {@code report} or {@code comparison}
 * @param byline short facts that follow the title
 */
public record Document(String kind, String title, List<String> byline, List<Block> blocks) {}
