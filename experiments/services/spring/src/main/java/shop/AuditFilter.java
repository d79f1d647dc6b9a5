package shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.HexFormat;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import org.springframework.util.DigestUtils;
import org.springframework.web.filter.OncePerRequestFilter;

/** The work that AUDIT_PERCENT adds to each request, for a profile to find. */
@Component
class AuditFilter extends OncePerRequestFilter {
    /** About 1% of the CPU time of the plan's average request. */
    private static final int ROUNDS_PER_PERCENT = 85;

    private final long rounds;

    AuditFilter(@Value("${AUDIT_PERCENT:0}") double percent) {
        rounds = Math.round(percent * ROUNDS_PER_PERCENT);
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        if (rounds > 0) {
            auditRequest(request, response);
        }
        chain.doFilter(request, response);
    }

    /** Stamps the answer with a digest of its request. */
    private void auditRequest(HttpServletRequest request, HttpServletResponse response) {
        byte[] digest = (request.getMethod() + " " + request.getRequestURI()).getBytes(UTF_8);
        for (int round = 0; round < rounds; round++) {
            digest = DigestUtils.md5Digest(digest);
        }
        response.setHeader("Audit", HexFormat.of().formatHex(digest));
    }
}
