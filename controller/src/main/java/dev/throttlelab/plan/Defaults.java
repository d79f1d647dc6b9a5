package dev.throttlelab.plan;

import static java.util.Objects.requireNonNull;

/** Completes what a plan wrote for a cell with all that it left unsaid. */
final class Defaults {
    private Defaults() {}

    static Settings complete(Settings written, Kind kind, Reading reading) {
        Settings cell = written.copy();
        boolean neighbor = isOn(cell, Keys.NEIGHBOR, false);
        Address address = cell.find(Keys.URL);
        boolean tls = isOn(cell, Keys.TLS, address != null && address.isHttps());
        cell.fillFrom(
                Keys.PLAN.defaults(),
                name -> Key.isOfCell(name)
                        && requireNonNull(Keys.PLAN.key(name)).kinds().contains(kind));
        if (neighbor) {
            String text = "threads:" + cell.text(Keys.NEIGHBOR_THREADS.name()) + " nice:"
                    + cell.text(Keys.NEIGHBOR_NICE.name());
            cell.put(Keys.NEIGHBOR.name(), new Value<>(true, text, cell.origin(Keys.NEIGHBOR), false));
        } else {
            cell.removeUnder(Keys.NEIGHBOR.name());
        }
        if (tls) {
            cell.put(
                    Keys.TLS.name(),
                    new Value<>(
                            true,
                            "true",
                            cell.origin(Keys.TLS, Keys.TLS_CA, Keys.TLS_INSECURE, Keys.TLS_SERVER_NAME),
                            false));
        } else {
            cell.removeUnder(Keys.TLS.name());
        }
        if (kind == Kind.LAB) {
            LabSettings.resolve(cell, reading);
        } else if (address == null && cell.value(Keys.REQUESTS.name()) == null) {
            cell.putIfAbsent(Keys.PATH.name(), new Value<>("/", "/", Origin.DEFAULT, false));
        }
        return cell;
    }

    /** A section with a switch is on when it says so, or says nothing but sets one of its keys. */
    private static boolean isOn(Settings cell, Key<Boolean> section, boolean otherwise) {
        return cell.value(section.name()) != null
                ? Boolean.TRUE.equals(cell.find(section))
                : otherwise || !cell.namesUnder(section.name()).isEmpty();
    }
}
