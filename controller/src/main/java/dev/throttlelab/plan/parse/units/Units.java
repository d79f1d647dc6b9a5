package dev.throttlelab.plan.parse.units;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.CpuLimit;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads quantities in any of their usual spellings and prints them in one. A method that takes text throws
 * {@link BadPlanException} with the cause and the likely fix; the overload that takes a value gives canonical text.
 */
public final class Units {
    /** The most CPUs in a limit. A larger number is nearly always millicores without their m. */
    public static final int MAX_CPUS = 256;

    private static final long SECOND = 1_000_000_000L;
    private static final Pattern QUANTITY = Pattern.compile("(" + NumberParser.UNSIGNED + ") *([^0-9.,]*)");
    private static final Pattern SIZE_UNIT = Pattern.compile("|b|bytes?|([kmgt])i?b?");
    private static final Pattern RATE_UNIT = Pattern.compile("(?:r|req|reqs|requests)? ?(?:/|per |p) ?(\\p{L}+)");
    private static final List<String> SIZES = List.of("B", "KiB", "MiB", "GiB", "TiB");

    private Units() {}

    /** Reads {@code 30ms}, {@code 30 ms}, {@code 0.03s} or {@code 1m30s}. Only zero needs no unit. */
    public static Duration duration(String text) {
        String plain = Spelling.normalize(text);
        if (plain.equals("0")) {
            return Duration.ZERO;
        }
        Matcher part = QUANTITY.matcher(plain);
        BigDecimal nanos = BigDecimal.ZERO;
        long larger = Long.MAX_VALUE;
        int at = 0;
        do {
            Long unit = part.region(at, plain.length()).lookingAt()
                    ? nanosPer(part.group(2).strip())
                    : null;
            if (unit == null || unit >= larger) {
                throw new BadPlanException(Spelling.quote(text)
                        + (plain.matches(NumberParser.UNSIGNED)
                                ? " has no unit; write " + plain + "s or " + plain + "ms"
                                : " is not a duration; write one such as 30ms, 20s or 1m30s"));
            }
            nanos = nanos.add(NumberParser.decimal(part.group(1)).multiply(BigDecimal.valueOf(unit)));
            larger = unit;
            at = part.end();
        } while (at < plain.length());
        return Duration.ofNanos(rounded(nanos, text));
    }

    /** Such as {@code 500us}, {@code 100ms}, {@code 90s} or {@code 30m}; exact. */
    public static String duration(Duration duration) {
        long nanos = duration.toNanos();
        if (nanos >= 600 * SECOND && nanos % (60 * SECOND) == 0) {
            return duration.toMinutesPart() == 0 ? duration.toHours() + "h" : duration.toMinutes() + "m";
        }
        int scale = nanos == 0 || nanos >= SECOND ? 3 : nanos >= 1_000_000 ? 2 : nanos >= 1000 ? 1 : 0;
        return NumberParser.print(BigDecimal.valueOf(nanos, 3 * scale))
                + List.of("ns", "us", "ms", "s").get(scale);
    }

    /** Reads bytes. As in Docker every prefix is binary: {@code 512m}, {@code 512MB} and {@code 512Mi} are the same. */
    public static long size(String text) {
        String example = "a size; write one such as 512MiB or 2GiB";
        Matcher size = quantity(text, example);
        Matcher unit = SIZE_UNIT.matcher(size.group(2));
        if (!unit.matches()) {
            throw isNot(text, example);
        }
        int power = unit.group(1) == null ? 0 : "kmgt".indexOf(unit.group(1)) + 1;
        return rounded(NumberParser.decimal(size.group(1)).multiply(BigDecimal.valueOf(1L << (10 * power))), text);
    }

    /** Such as {@code 512MiB}; exact. */
    public static String size(long bytes) {
        int power = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, SIZES.size() - 1);
        return (bytes >> (10 * power)) + SIZES.get(power);
    }

    /** Reads {@code 10}, {@code 10/s} or {@code 600/m} as requests per second. */
    public static double rate(String text) {
        String example = "a rate; write one such as 10, 10/s or 600/m";
        Matcher rate = quantity(text, example);
        Matcher unit = RATE_UNIT.matcher(rate.group(2).isEmpty() ? "/s" : rate.group(2));
        Long nanos = unit.matches() ? nanosPer(unit.group(1)) : null;
        if (nanos == null) {
            throw isNot(text, example);
        }
        return NumberParser.count(rate.group(1))
                .movePointRight(9)
                .divide(BigDecimal.valueOf(nanos), MathContext.DECIMAL128)
                .doubleValue();
    }

    /** Requests per second as a plain number. */
    public static String rate(double perSecond) {
        return NumberParser.print(BigDecimal.valueOf(perSecond));
    }

    /** Reads {@code 5%} as 0.05. Only zero needs no percent sign. */
    public static double share(String text) {
        String example = "a percentage; write one such as 5%";
        Matcher share = quantity(text, example);
        BigDecimal number = NumberParser.decimal(share.group(1));
        if (share.group(2).isEmpty() && number.signum() != 0) {
            throw new BadPlanException(
                    Spelling.quote(text) + " has no percent sign; write " + NumberParser.print(number) + "%"
                            + (number.compareTo(BigDecimal.ONE) < 0 ? " or " + share(number.doubleValue()) : ""));
        }
        if (!share.group(2).isEmpty() && !share.group(2).equals("%")) {
            throw isNot(text, example);
        }
        return number.movePointLeft(2).doubleValue();
    }

    /** Such as {@code 5%} for 0.05. */
    public static String share(double share) {
        return NumberParser.print(BigDecimal.valueOf(share).movePointRight(2)) + "%";
    }

    /** Reads {@code 0.5} or {@code 500m}. */
    public static CpuLimit cpus(String text) {
        String example = "an amount of CPU; write one such as 0.5 or 500m";
        Matcher cpus = quantity(text, example);
        boolean milli = cpus.group(2).equals("m");
        if (!milli && !cpus.group(2).matches("|v?cpus?|cores?")) {
            throw isNot(text, example);
        }
        BigDecimal millicores = NumberParser.decimal(cpus.group(1)).movePointRight(milli ? 0 : 3);
        if (millicores.compareTo(BigDecimal.valueOf(MAX_CPUS * 1000L)) > 0) {
            throw new BadPlanException(Spelling.quote(text) + " is more than " + MAX_CPUS + " CPUs; "
                    + (milli ? "write less" : "for millicores write " + cpus.group(1) + "m"));
        }
        if (millicores.signum() == 0) {
            throw new BadPlanException("nothing runs on 0 CPUs; for no limit write none");
        }
        if (!NumberParser.isWhole(millicores)) {
            throw new BadPlanException(Spelling.quote(text) + " is finer than a millicore; write "
                    + (milli ? "whole millicores, or leave out the m" : "at most three decimals"));
        }
        return new CpuLimit(millicores.longValueExact());
    }

    private static Matcher quantity(String text, String example) {
        Matcher quantity = QUANTITY.matcher(Spelling.normalize(text));
        if (!quantity.matches()) {
            throw isNot(text, example);
        }
        return quantity;
    }

    private static long rounded(BigDecimal number, String text) {
        if (number.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
            throw new BadPlanException(Spelling.quote(text) + " is far too large; check its unit");
        }
        return number.setScale(0, RoundingMode.HALF_UP).longValueExact();
    }

    private static BadPlanException isNot(String text, String example) {
        return new BadPlanException(Spelling.quote(text) + " is not " + example);
    }

    private static @Nullable Long nanosPer(String unit) {
        return switch (unit) {
            case "ns", "nanosecond", "nanoseconds" -> 1L;
            case "us", "μs", "usec", "microsecond", "microseconds" -> 1000L;
            case "ms", "msec", "millis", "millisecond", "milliseconds" -> 1_000_000L;
            case "s", "sec", "secs", "second", "seconds" -> SECOND;
            case "m", "min", "mins", "minute", "minutes" -> 60 * SECOND;
            case "h", "hr", "hrs", "hour", "hours" -> 3600 * SECOND;
            case "d", "day", "days" -> 86_400 * SECOND;
            default -> null;
        };
    }
}
