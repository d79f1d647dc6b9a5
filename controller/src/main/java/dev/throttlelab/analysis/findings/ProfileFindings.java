package dev.throttlelab.analysis.findings;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.ServiceSummary;
import dev.throttlelab.analysis.profile.ProfileSummary;
import dev.throttlelab.analysis.tail.Blame;
import dev.throttlelab.analysis.tail.TailCause;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.ProfileCode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Names the code that spent a cell's quotas, and the code behind a tail of own work. */
public final class ProfileFindings {
    private static final int MAX_OTHER_CELLS = 3;

    private ProfileFindings() {}

    /** Adds what stands out in any cell and is not yet named. Under the tightest limit every period freezes, and nothing can. */
    static void addSpenders(List<CellSummary> cells, List<Diagnostic> findings) {
        Predicate<Diagnostic> isNew = finding -> finding.code() == ProfileCode.SPENT_QUOTA
                && findings.stream()
                        .filter(said -> said.code() == finding.code())
                        .noneMatch(said -> said.arguments()
                                .subList(1, 3)
                                .equals(finding.arguments().subList(1, 3)));
        cells.stream()
                .sorted(Comparator.comparingDouble(Findings::p99).reversed())
                .flatMap(cell -> ofTail(cell).stream())
                .filter(isNew)
                .limit(MAX_OTHER_CELLS)
                .forEachOrdered(findings::add);
    }

    /** What stands out in the first targets of a watch. */
    public static List<Diagnostic> ofFleet(List<CellSummary> cells) {
        return cells.stream()
                .flatMap(cell -> Optional.ofNullable(cell.profile()).map(ProfileSummary::spentQuota).stream()
                        .map(named -> about(ProfileCode.SPENT_QUOTA, cell, cell.id(), named)))
                .limit(MAX_OTHER_CELLS)
                .toList();
    }

    /** What stands out before each service's freezes. If a quota causes the tail and nothing does, that is said too. */
    static List<Diagnostic> ofTail(CellSummary cell) {
        List<Diagnostic> findings = new ArrayList<>();
        for (ServiceSummary service : cell.services()) {
            ProfileSummary profile = service.profile();
            if (profile == null || service.blame() == Blame.CLEARED) {
                continue;
            }
            if (profile.spentQuota() != null) {
                findings.add(
                        about(ProfileCode.SPENT_QUOTA, cell, nameAmongSeveral(cell, service), profile.spentQuota()));
            } else if (causes(cell, service, TailCause.QUOTA)) {
                findings.add(ProfileCode.NOTHING_SPENT_QUOTA.with(
                        Findings.at(cell), nameAmongSeveral(cell, service), profile.samplesBeforeFreezes()));
            }
            if (profile.slowestWork() != null && causes(cell, service, TailCause.OWN_WORK)) {
                findings.add(
                        about(ProfileCode.SLOWEST_WORK, cell, nameAmongSeveral(cell, service), profile.slowestWork()));
            }
        }
        return findings;
    }

    /** The code to make cheaper where a service's own work causes the tail, as a sentence has it. */
    static @Nullable String slowestWork(ServiceSummary service) {
        return Optional.ofNullable(service.profile())
                .map(ProfileSummary::slowestWork)
                .map(work -> work.isRuntime() ? "the " + work.function() : "`" + work.function() + "`")
                .orElse(null);
    }

    private static boolean causes(CellSummary cell, ServiceSummary service, TailCause cause) {
        TailSummary tail = cell.tail();
        return tail != null
                && tail.cause() == cause
                && service.name()
                        .equals(
                                cell.isStack()
                                        ? tail.service()
                                        : cell.services().get(0).name());
    }

    private static Diagnostic about(
            ProfileCode code, CellSummary cell, @Nullable String service, ProfileSummary.Named named) {
        return code.with(
                Findings.at(cell),
                service,
                named.function(),
                named.caller(),
                named.isRuntime(),
                !named.isRuntime(),
                named.shareOfAll(),
                named.share());
    }

    private static @Nullable String nameAmongSeveral(CellSummary cell, ServiceSummary service) {
        return cell.services().size() > 1 ? service.name() : null;
    }
}
