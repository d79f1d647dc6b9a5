package dev.throttlelab.plan.parse.units;

import dev.throttlelab.plan.BadPlanException;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Numbers as people write them: always decimal, with a point or a comma, whatever the system's locale. */
public final class NumberParser {
    /** Matches one unsigned number, for use inside other patterns. */
    static final String UNSIGNED = "[0-9.,][0-9.,_]{0,40}(?:e[-+]?[0-9]{1,2})?";

    private static final Pattern DECIMAL =
            Pattern.compile("[-+]?(?:[0-9]{1,30}(?:[.,][0-9]{0,30})?|[.,][0-9]{1,30})(?:e[-+]?[0-9]{1,2})?");
    private static final Pattern COMMA_GROUPS = Pattern.compile("[1-9][0-9]{0,2},[0-9]{3}");
    private static final Pattern POINT_GROUPS = Pattern.compile("[1-9][0-9]{0,2}\\.000");

    private NumberParser() {}

    public static BigDecimal decimal(String text) {
        String number = Spelling.normalize(text).replace("_", "");
        if (COMMA_GROUPS.matcher(number).matches()) {
            throw ambiguous(number);
        }
        if (!DECIMAL.matcher(number).matches()) {
            throw new BadPlanException(
                    Spelling.quote(text) + " is not a number; write one such as 1000 or 0.5, and several as [1, 2]");
        }
        return new BigDecimal(number.replace(',', '.'));
    }

    /** Reads a count. Thousands are common here, so {@code 1.000} is as ambiguous as {@code 1,000}. */
    static BigDecimal count(String text) {
        if (POINT_GROUPS.matcher(text.strip()).matches()) {
            throw ambiguous(text.strip());
        }
        return decimal(text);
    }

    public static long whole(String text, long min, long max) {
        BigDecimal number = count(text);
        if (!isWhole(number)
                || number.compareTo(BigDecimal.valueOf(min)) < 0
                || number.compareTo(BigDecimal.valueOf(max)) > 0) {
            throw new BadPlanException(
                    Spelling.quote(text) + " is not allowed; write a whole number from " + min + " to " + max);
        }
        return number.longValueExact();
    }

    static boolean isWhole(BigDecimal number) {
        return number.stripTrailingZeros().scale() <= 0;
    }

    public static String print(BigDecimal number) {
        return number.stripTrailingZeros().toPlainString();
    }

    private static BadPlanException ambiguous(String number) {
        return new BadPlanException(Spelling.quote(number) + " could be " + number.replaceAll("[.,]", "") + " or "
                + print(new BigDecimal(number.replace(',', '.'))) + "; write one of those");
    }
}
