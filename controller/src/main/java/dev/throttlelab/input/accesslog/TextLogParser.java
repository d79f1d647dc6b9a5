package dev.throttlelab.input.accesslog;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a line by the user's format, or else by whichever default format of a server it is in. */
final class TextLogParser {
    /** Syslog, {@code kubectl logs} and Compose put a few words before a line. */
    private static final int MAX_PREFIX_WORDS = 8;

    private static final String ENVOY_START =
            "[%START_TIME%] \"%REQ(:METHOD)% %REQ(:PATH)% %PROTOCOL%\" %RESPONSE_CODE% %RESPONSE_FLAGS% ";
    private static final String ENVOY_END = "%BYTES_RECEIVED% %BYTES_SENT% %DURATION% %UPSTREAM_SERVICE_TIME% "
            + "\"%FORWARDED_FOR%\" \"%USER_AGENT%\" \"%REQUEST_ID%\" \"%AUTHORITY%\" \"%UPSTREAM_HOST%\"...";
    private static final String AWS_END = "$elb $client $backend $request_processing_time $target_processing_time "
            + "$response_processing_time $elb_status_code $target_status $received $sent \"$request\" ...";

    private static final List<LogFormat> DEFAULTS = List.of(
            LogFormat.builtIn(
                    "ingress-nginx's format",
                    "$remote_addr - $remote_user [$time_local] \"$request\" $status $body_bytes_sent \"$http_referer\" "
                            + "\"$http_user_agent\" $request_length $request_time [$proxy_upstream_name] ..."),
            LogFormat.builtIn(
                    "Traefik's format",
                    "$client - $remote_user [$StartUTC] \"$request\" $status $size \"$http_referer\" "
                            + "\"$http_user_agent\" $count \"$router\" \"$server\" ${Duration_ms}ms"),
            LogFormat.builtIn("Envoy's format", ENVOY_START + ENVOY_END),
            LogFormat.builtIn(
                    "Istio's format",
                    ENVOY_START + "%RESPONSE_CODE_DETAILS% %CONNECTION_TERMINATION_DETAILS% "
                            + "\"%UPSTREAM_TRANSPORT_FAILURE_REASON%\" " + ENVOY_END),
            LogFormat.builtIn(
                    "HAProxy's format",
                    "%ci [%tr] %ft %b/%s %TR/%Tw/%Tc/%Tr/%Ta %ST %B %CC %CS %tsc %ac/%fc/%bc/%sc/%rc %sq/%bq "
                            + "%hr %hs %{+Q}r..."),
            LogFormat.builtIn("the format of AWS's Application Load Balancer", "$type $time app/" + AWS_END),
            LogFormat.builtIn("the format of AWS's Classic Load Balancer", "$start_time " + AWS_END));

    /** nginx's and Apache's defaults, with whatever was added to them. */
    private static final LogFormat COMMON = LogFormat.builtIn(
            "the common or combined format", "$http_client[$time_local]$extra\"$request\" $status $extra");

    private final List<LogFormat> formats;
    private final boolean isPasted;
    private final ExtraFields extra = new ExtraFields();
    private final FieldValues values;

    /** Most lines are like the last, whose format is therefore tried first. */
    private @Nullable LogFormat last;

    private int lastExtraCount = -1;

    TextLogParser(@Nullable LogFormat pasted, FieldValues values) {
        this.values = values;
        isPasted = pasted != null;
        formats = pasted == null ? DEFAULTS : List.of(pasted);
    }

    /** Returns whether the line is in a format. Its fields are then in the values. */
    boolean parse(String line) {
        if (last != null ? read(last, line) : !isPasted && readCommon(line) && extra.count() == lastExtraCount) {
            return true;
        }
        for (LogFormat format : formats) {
            if (read(format, line)) {
                last = format;
                return true;
            }
        }
        if (isPasted || !readCommon(line)) {
            return false;
        }
        last = null;
        lastExtraCount = extra.count();
        return true;
    }

    private boolean read(LogFormat format, String line) {
        int from = 0;
        for (int words = 0; words <= MAX_PREFIX_WORDS; words++) {
            if (format.read(line, from, values)) {
                return true;
            }
            from = line.indexOf(' ', from) + 1;
            if (from == 0) {
                break;
            }
        }
        return false;
    }

    /** A prefix may have brackets of its own, as in {@code nginx[7]:}. */
    private boolean readCommon(String line) {
        int quote = line.indexOf('"');
        int from = 0;
        while (from >= 0 && from < quote) {
            if (COMMON.read(line, from, values)) {
                return extra.read(values);
            }
            int bracket = line.indexOf('[', from);
            from = bracket < 0 ? -1 : bracket + 1;
        }
        quote = line.indexOf("] \"");
        return quote >= 0 && COMMON.read(line, Math.max(0, line.lastIndexOf('[', quote)), values) && extra.read(values);
    }
}
