package dev.throttlelab.report.html;

import java.util.List;
import java.util.Map;

/**
 * A whole document.
 *
 * @param kind what sort of page this is, such as {@code report}
 * @param byline short facts under the title
 */
record Page(String kind, String title, List<String> byline, List<HtmlBlock> blocks) {
    String html() {
        return Assets.fill(
                "page",
                Map.of(
                        "page", this,
                        "policy", Assets.POLICY,
                        "styles", Assets.STYLES,
                        "library", Assets.LIBRARY,
                        "licence", Assets.LICENCE,
                        "scripts", Assets.SCRIPTS));
    }
}
