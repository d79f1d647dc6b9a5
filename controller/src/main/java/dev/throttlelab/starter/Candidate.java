package dev.throttlelab.starter;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.StackService;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.text.TerminalText;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A service of a stack, with what tells whether it should take the load. Its text may hold secrets, and is never written.
 *
 * @param aliases other names that {@code --service} takes for it, which several may share
 * @param healthCheck as a command line; empty if there is none
 * @param hinted ports that its settings suggest, the likeliest first
 * @param outside whether the files open it to traffic from outside the stack
 * @param needed whether another service depends on it
 */
record Candidate(
        StackService service,
        Set<String> aliases,
        String image,
        String healthCheck,
        List<Integer> hinted,
        boolean outside,
        boolean needed) {
    private static final String PROXIES =
            "(.*-)?(nginx(-unprivileged)?|openresty|caddy|traefik|haproxy|envoy|httpd|varnish|kong)";
    private static final String TOOLS =
            "adminer|pgadmin4?|phpmyadmin|mongo-express|redis-commander|redisinsight|kafka-ui"
                    + "|mailhog|mailpit|maildev|grafana|prometheus|kibana|jaeger|all-in-one|zipkin|cadvisor|minio|.*[-_]exporter";

    /** Each narrows the choice, unless it would leave nothing. */
    private static final List<Predicate<Candidate>> SIGNS = List.of(
            candidate -> !HttpPorts.shortName(candidate.image).matches(TOOLS),
            Candidate::outside,
            candidate -> !candidate.service.published().isEmpty(),
            candidate -> !candidate.service.ports().isEmpty() || !candidate.hinted.isEmpty(),
            candidate -> HttpPorts.shortName(candidate.image).matches(PROXIES),
            candidate -> !candidate.needed);

    String name() {
        return service.name();
    }

    /** The one that {@code --service} names, or else the one that takes outside traffic. It never guesses between equals. */
    static Candidate choose(List<Candidate> all, @Nullable String wanted) {
        if (all.isEmpty()) {
            throw refusal("the files have no service that keeps running");
        }
        List<Candidate> named = wanted == null ? all : named(all, wanted);
        List<Candidate> left = named.stream()
                .filter(one -> !HttpPorts.speaksNoHttp(one.image, one.service.ports(), one.healthCheck))
                .toList();
        if (left.isEmpty()) {
            throw refusal(names(named) + (named.size() == 1 ? " does" : " do")
                    + " not answer HTTP, and so cannot take the load. Load the service in front:"
                    + " every service of the files is measured with it");
        }
        // A name that stands for several workloads is the user's to settle.
        boolean settles = wanted == null
                || left.stream()
                                .map(one -> one.name().replaceFirst("/.*", ""))
                                .distinct()
                                .count()
                        == 1;
        for (Predicate<Candidate> sign : settles ? SIGNS : List.<Predicate<Candidate>>of()) {
            left = left.stream().anyMatch(sign) ? left.stream().filter(sign).toList() : left;
        }
        if (left.size() > 1) {
            throw refusal((wanted == null
                            ? left.size() + " services could take the load"
                            : Spelling.quote(wanted) + " stands for " + left.size() + " services")
                    + "; say which with --service: " + names(left));
        }
        return left.get(0);
    }

    private static List<Candidate> named(List<Candidate> all, String wanted) {
        List<Candidate> exact =
                all.stream().filter(one -> one.name().equals(wanted)).toList();
        List<Candidate> named = exact.isEmpty()
                ? all.stream().filter(one -> one.aliases.contains(wanted)).toList()
                : exact;
        if (named.isEmpty()) {
            throw refusal("the files have no service " + Spelling.quote(wanted) + " that keeps running; "
                    + Spelling.suggest(wanted, all.stream().map(Candidate::name).toList()));
        }
        return named;
    }

    private static String names(List<Candidate> candidates) {
        return candidates.stream().map(Candidate::name).collect(Collectors.joining(", "));
    }

    private static BadPlanException refusal(String problem) {
        return new BadPlanException(TerminalText.line(problem));
    }
}
