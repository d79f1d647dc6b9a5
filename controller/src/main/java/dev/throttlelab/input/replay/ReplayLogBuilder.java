package dev.throttlelab.input.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.load.ReplayLog;
import dev.throttlelab.api.load.ReplayPiece;
import dev.throttlelab.api.load.ReplayPiece.Entry;
import dev.throttlelab.input.TextFiles;
import dev.throttlelab.input.accesslog.AccessLogReader;
import dev.throttlelab.input.accesslog.LogOptions;
import dev.throttlelab.input.accesslog.LogSummary;
import dev.throttlelab.input.accesslog.LoggedRequest;
import dev.throttlelab.plan.BadPlanException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.Checksum;
import org.apache.commons.lang3.Range;

/** Turns a file of requests into a {@link ReplayLog}. */
public final class ReplayLogBuilder {
    /** A log within these two limits fits in 512 MB, in the controller and in a driver. */
    private static final int MAX_REQUESTS = 12_000_000;

    private static final long MAX_PACKED_BYTES = 256L << 20;

    private static final int SAMPLE_SIZE = 20_000;
    private static final long SECOND = 1_000_000;

    /** The years 2000 to 2099, in a date cell that has lost its format. */
    private static final Range<Long> SPREADSHEET_DAYS = Range.of(36_526L, 73_050L);

    private final List<String> methods;
    private final int maxRequests;
    private final ArrivalSorter sorter = new ArrivalSorter();
    private final LogStart start = new LogStart();
    private final List<PathGroups.Sample> sample = new ArrayList<>();
    private final List<ReplayPiece> pieces = new ArrayList<>();
    private final List<Entry> unpacked = new ArrayList<>();
    private long count;
    private long otherMethods;
    private long upgrades;
    private long firstMicros;
    private long lastMicros = Long.MIN_VALUE;
    private boolean wholeSeconds = true;

    ReplayLogBuilder(List<String> methods, int maxRequests) {
        this.methods = methods;
        this.maxRequests = maxRequests;
    }

    /** Reads the requests that have one of these methods. Throws {@link BadPlanException} if that cannot be done. */
    public static ReplayLog read(Path file, LogOptions options, List<String> methods) {
        if (!Files.isRegularFile(file)) {
            throw new BadPlanException("there is no file " + file + "; check the path");
        }
        try {
            String id = id(file, options, methods);
            return new ReplayLogBuilder(methods, MAX_REQUESTS).build(id, file, options);
        } catch (BadPlanException e) {
            throw new BadPlanException(file + " " + e.getMessage());
        } catch (IOException e) {
            throw TextFiles.unreadable(file, e);
        }
    }

    ReplayLog build(String id, Path file, LogOptions options) throws IOException {
        LogSummary summary = AccessLogReader.read(file, options, this::add);
        if (count == 0) {
            throw new BadPlanException("has no " + String.join(" or ", methods)
                    + " request to replay; name its methods, as in replay: {file: access.log, methods: [GET, POST]}");
        }
        LogStart.Cut cut = start.cut();
        firstMicros = cut.firstMicros();
        count -= cut.skipped();
        if (!wholeSeconds && SPREADSHEET_DAYS.contains(firstMicros / SECOND) && lastMicros - firstMicros < SECOND) {
            throw new BadPlanException("has times such as " + firstMicros / 1e6
                    + ", which look like a spreadsheet's numbers of days; save them as ISO 8601 or as seconds");
        }
        PathGroups groups = new PathGroups(sample);
        sorter.drain(entry -> {
            if (entry.micros() < firstMicros) {
                return;
            }
            int group = sample.isEmpty() ? 0 : groups.groupOf(methods.get(entry.group()), entry.target());
            unpacked.add(new Entry(entry.micros() - firstMicros, group, entry.status(), entry.target()));
            if (unpacked.size() == ReplayLog.PIECE_SIZE) {
                pack();
            }
        });
        pack();
        ReplayLog.Notes notes = new ReplayLog.Notes(
                summary.unreadable(),
                summary.firstUnreadable(),
                otherMethods,
                upgrades,
                cut.skipped(),
                summary.subtracted(),
                summary.unitUnknown(),
                summary.firstBadDuration(),
                summary.fields());
        return new ReplayLog(
                new ReplayLog.Header(id, count, firstMicros, spanMicros(), wholeSeconds, groups.groups(), notes),
                pieces);
    }

    private void add(LoggedRequest request) {
        int method = methods.indexOf(request.method());
        if (method < 0) {
            otherMethods++;
            return;
        }
        if (request.isSession()) {
            upgrades++;
            return;
        }
        if (count == maxRequests || sorter.packedBytes() > MAX_PACKED_BYTES) {
            throw new BadPlanException("is past the limit of "
                    + (count == maxRequests
                            ? String.format(Locale.ROOT, "%,d requests", maxRequests)
                            : (MAX_PACKED_BYTES >> 20) + "MiB of compressed requests")
                    + "; cut it down to the time that you want to replay");
        }
        long micros = arrivalMicros(request);
        start.add(micros, request.durationMicros());
        lastMicros = Math.max(lastMicros, micros);
        wholeSeconds &= request.wholeSecond();
        sorter.add(new Entry(micros, method, request.status(), requireNonNullElse(request.target(), "")));
        offerToSample(request);
        count++;
    }

    /**
     * A stamp of a whole second leaves a second in which the request may have arrived. Less a duration, that lies across
     * two seconds of the clock, and a draw picks one of them by its share.
     */
    private long arrivalMicros(LoggedRequest request) {
        if (!request.wholeSecond()) {
            return request.arrivalMicros();
        }
        long drawn = request.arrivalMicros() + Math.floorMod(IndexedRandom.bits(1, count), SECOND);
        return drawn - Math.floorMod(drawn, SECOND);
    }

    /** Reservoir sampling, so that every request is as likely to be in the sample. */
    private void offerToSample(LoggedRequest request) {
        String target = request.target();
        long slot = count < SAMPLE_SIZE ? count : Long.remainderUnsigned(IndexedRandom.bits(2, count), count + 1);
        if (target != null && slot < SAMPLE_SIZE) {
            PathGroups.Sample drawn = PathGroups.Sample.of(request.method(), target);
            if (slot == sample.size()) {
                sample.add(drawn);
            } else {
                sample.set((int) slot, drawn);
            }
        }
    }

    private void pack() {
        if (!unpacked.isEmpty()) {
            pieces.add(ReplayPiece.pack(unpacked));
            unpacked.clear();
        }
    }

    /** To the end of the last second, or one mean gap past the last request, so that a repeat keeps the rate. */
    private long spanMicros() {
        long between = lastMicros - firstMicros;
        return between + (wholeSeconds || between == 0 ? SECOND : Math.max(1, between / (count - 1)));
    }

    /** Two checksums, since the launcher's JIT computes those in hardware, and SHA-256 more slowly than it parses. */
    private static String id(Path file, LogOptions options, List<String> methods) throws IOException {
        Checksum first = new CRC32();
        Checksum second = new CRC32C();
        first.update((options.durationUnit() + " " + options.stamp() + " " + methods).getBytes(UTF_8));
        first.update(requireNonNullElse(options.format(), "").getBytes(UTF_8));
        try (InputStream in =
                new CheckedInputStream(new CheckedInputStream(Files.newInputStream(file), first), second)) {
            in.transferTo(OutputStream.nullOutputStream());
        }
        return HexFormat.of().toHexDigits(first.getValue() << 32 | second.getValue());
    }
}
